program: gate.hec
properties: [assertions]
modules:
  trivector:
    predicates:
      main: [open == 1, count >= 0]
refine: false
