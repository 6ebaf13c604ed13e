program: bill.hec
properties: [assertions]
modules:
  trivector: {}
refine: false
