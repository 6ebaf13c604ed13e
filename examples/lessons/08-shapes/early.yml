program: early.hec
properties: [memory]
modules:
  shape: {}
