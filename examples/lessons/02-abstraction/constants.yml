program: gate.hec
properties: [assertions]
modules:
  constants: {}
refine: false
