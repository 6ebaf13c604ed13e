// Constant propagation (Kildall): each variable is one known constant, or unknown. Values join.
#pragma once

#include "core/sharing/module.hpp"

namespace hector {

ModuleInfo constants_module();

}  // namespace hector
