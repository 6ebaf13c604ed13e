// Focus: splitting a structure into cases in which something is definite. Together the cases stand for
// exactly the same heaps. Existing nodes keep their numbers.
#pragma once

#include <vector>

#include "modules/shape/domain.hpp"

namespace hector::shape {

struct Focused {
  Structure structure;
  Node node;  // Not a summary.
};

// One object of `node` on its own: either it was the only one, or the rest remain in `node`. Not coerced.
std::vector<Focused> materialise(Structure structure, Node node);

// The cases of where the single node `from` points. Coerced.
std::vector<Focused> focus_edge(const Domain& domain, Structure structure, Binary edge, Node from);

// The cases of what lies below a node of a tree. With one link, coerce can always tell.
std::vector<Focused> focus_subtree(const Domain& domain, Focused focused);

}  // namespace hector::shape
