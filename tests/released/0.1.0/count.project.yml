version: 1
program: "count.c"
entry: main
c:
  flags: ["-DSIZE=4", "-Iinclude", "-std=c99"]
  data_model: ILP32
  malloc: succeeds
properties:
  - assertions
  - trace_to: "count.c:11"
    via: "count.c:8"
