// The abstract transformer of one action inside a method: focus, update, coerce.
#pragma once

#include "modules/shape/assumption.hpp"

namespace hector::shape {

// `s` already satisfies the step's guard. The results are not yet blurred.
Structures perform(const Domain& domain, Structure s, const Step& step, Inbox* inbox);

// Sets a pointer variable.
void point(const Domain& domain, Structure& s, Expr variable, Node target);

}  // namespace hector::shape
