program: log.hec
properties: [assertions]
modules:
  shape: {}
refine: false
