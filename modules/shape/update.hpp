// The primitive changes to a heap, with the update formulae of the generated predicates. A value that no
// formula gives is made unknown, and the coerce that must follow recovers it where it can.
// Every node that is passed in is single.
#pragma once

#include "modules/shape/domain.hpp"

namespace hector::shape {

// An empty heap in `method`, with every variable null or zero.
Structure empty_heap(const Domain& domain, MethodId method);

Node allocate(const Domain& domain, Structure& structure);
// For an object whose links are all null.
void release(const Domain& domain, Structure& structure, Node object);

// Sets the link of `from`, which definitely points to `old_target`, to null.
void cut(const Domain& domain, Structure& structure, Binary edge, Node from, Node old_target);
// Sets the link of `from`, which is null.
void connect(const Domain& domain, Structure& structure, Binary edge, Node from, Node target);

// A number node of any value, at the end. Remove it with `truncate`.
Node add_number(const Domain& domain, Structure& structure);
// The number gets any value.
void forget(const Domain& domain, Structure& structure, Node number);
// One number gets the value of another, or any value if that is `nowhere`.
void copy_number(const Domain& domain, Structure& structure, Node target, Node source);
// A number gets the value of an object's field.
void load_number(const Domain& domain, Structure& structure, const Order& order, Node target, Node object);
// An object's field gets the value of a number.
void store_number(const Domain& domain, Structure& structure, const Order& order, Node object, Node source);

}  // namespace hector::shape
