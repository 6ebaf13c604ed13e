program: any_n.hec
properties: [assertions]
