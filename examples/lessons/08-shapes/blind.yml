program: stack.hec
properties: [memory]
modules:
  shape:
    ignore_fields: [next]
refine: false
