program: gate.hec
properties: [assertions]
modules: {}
refine: false
