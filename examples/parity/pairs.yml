program: pairs.hec
modules:
  constants: {}
  parity: {}
  trivector:
    predicates: [pairs >= 0, left >= 0, left > 0]
refine: false
