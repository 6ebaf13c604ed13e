version: 1
program: "countdown.hec"
entry: main
properties:
  - assertions
  - always: "n >= 0"
  - never: "n < 0"
  - until:
      - "n >= 0"
      - "n < 0"
  - ltl: "G(n == 0 -> X n == 0)"
modules:
  constants: {}
  trivector:
    predicates:
      "*":
        - "n >= 0"
      main:
        - "n > 0"
        - "n == 0"
modules_off:
  shape:
    split_on_values: true
timeout: 30
