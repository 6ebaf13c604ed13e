program: repaired.c
properties: [overflow]
