// Cartesian predicate abstraction (Ball, Podelski and Rajamani): each predicate is true, false or unknown on
// its own. A step asks at most two queries a predicate, and has at most one successor.
#pragma once

#include "core/sharing/module.hpp"

namespace hector {

ModuleInfo trivector_module();

}  // namespace hector
