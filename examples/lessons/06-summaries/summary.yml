program: double.hec
properties: [assertions]
modules:
  trivector:
    predicates:
      twice: [n == 0, r == 2 * n - 2]
      main: [r == 2 * a]
refine: false
