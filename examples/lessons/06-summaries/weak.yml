program: double.hec
properties: [assertions]
modules:
  trivector:
    predicates:
      twice: [n == 0]
      main: []
refine: false
