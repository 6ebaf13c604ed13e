#pragma once

#include "core/sharing/module.hpp"

namespace hector {

// Symbolic execution (King): a value is a path condition and an exact store.
ModuleInfo symbolic_module();

}  // namespace hector
