program: ../01-first-check/intsqrt.hec
properties: [assertions]
modules:
  constants: {}
  trivector:
    predicates:
      intsqrt: [n >= 0, fits(x), fits(x+1)]
refine: false
