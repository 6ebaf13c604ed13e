version: 1
modules:
  constants: {}
  trivector:
    predicates:
      main: ["n >= 0", "n > 0"]
sharing: true
refine: false
reduce: false
prefer_strong: true
determinise: true
