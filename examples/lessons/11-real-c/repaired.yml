program: repaired.c
properties: [assertions, memory]
