# A proof by Hector. To check it: hector certify PROGRAM THIS-FILE
format: 1
data_model: ILP32
malloc: succeeds
questions:
  - property: "assertions"
proofs:
  - watches: ["assertions"]
    proves: ["assertions"]
    invariants:
      - kind: run
        sites:
          - {method: "__hector_start", location: "1", calls: "main"}
          - {method: "main", location: "7", source: "count.c:7"}
        monitor: 0
        holds:
          - "i == j"
          - "i >= 0"
          - "j >= 0"
          - "_0 == 0"
