program: scaled.hec
properties: [assertions]
modules:
  trivector:
    predicates:
      main: [raw > 0, scaled > 0]
refine: false
