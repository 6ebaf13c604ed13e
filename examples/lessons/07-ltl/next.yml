program: door.hec
properties:
  - ltl: G(inMethod(close) -> X inMethod(main))
modules:
  constants: {}
