program: door.hec
properties:
  - ltl: G(inMethod(open) -> !inMethod(move) W inMethod(close))
modules:
  constants: {}
