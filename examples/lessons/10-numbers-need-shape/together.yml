program: bill.hec
properties: [assertions]
modules:
  trivector: {}
  shape: {}
refine: false
