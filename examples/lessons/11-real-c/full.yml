program: shelf.c
properties: [memory]
