modules:
  trivector:
    predicates:
      main: ["j == 2 * i", "j == 2 * i - 2", "i == 0", "i <= n", "i < n"]
