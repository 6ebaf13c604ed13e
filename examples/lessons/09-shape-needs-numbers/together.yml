program: log.hec
properties: [assertions]
modules:
  shape: {}
  trivector:
    predicates: [tick > 0]
refine: false
