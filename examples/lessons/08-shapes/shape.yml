program: stack.hec
properties: [memory, leaks]
modules:
  shape: {}
