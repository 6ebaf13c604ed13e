program: door.hec
properties:
  - never: inMethod(move) && ajar == 1
  - always: ajar == 0
  - trace_to: move:0
modules:
  constants: {}
