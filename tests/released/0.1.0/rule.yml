# Learned from careful.patch
version: 1
name: make-result
kind: null-dereference
message: the result of make may be null, and is not tested in time
forall: {p: pointer}
formula: G(return(make, p) && p == null -> G !access(p) && (!success() W (test(p) || exit(p))))
