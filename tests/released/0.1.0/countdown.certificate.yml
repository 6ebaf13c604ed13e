# A proof by Hector. To check it: hector certify PROGRAM THIS-FILE
format: 1
questions:
  - property: "assertions"
  - always: "n >= 0"
proofs:
  - watches: ["assertions", "always n >= 0"]
    proves: ["assertions", "always n >= 0"]
    invariants:
      - kind: run
        sites:
          - {method: "main", location: "loop", source: "countdown.hec:8"}
        monitor: 0
        holds:
          - "n >= 0"
          - "step == 1"
