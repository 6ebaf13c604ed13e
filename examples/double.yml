modules:
  trivector:
    predicates:
      twice:
        - r == 0
        - n == old(n)
        - n == old(n) - 1
        - r == 2 * old(n) - 2
        - r == 2 * old(n)
