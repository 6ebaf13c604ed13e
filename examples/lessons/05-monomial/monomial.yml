program: scaled.hec
properties: [assertions]
modules:
  monomial:
    predicates:
      main: [raw > 0, scaled > 0]
refine: false
