modules:
  monomial:
    predicates:
      main: ["n > 101", "r == 91"]
      f: ["n > 100", "r == 91", "r == n - 10", "r == n + 1", "n > 90"]
