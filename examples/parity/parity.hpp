// The module of docs/writing-a-module.md: which integer variables are even, and which are odd.
#pragma once

#include "core/sharing/module.hpp"

namespace hector {

ModuleInfo parity_module();

}  // namespace hector
