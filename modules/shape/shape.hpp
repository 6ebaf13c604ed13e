// Shape analysis by three-valued logic, in the manner of TVLA. A value is one blurred structure; values with
// the same canonical names are joined, and the others kept apart. Start reading at structure.hpp.
#pragma once

#include "core/sharing/module.hpp"

namespace hector {

ModuleInfo shape_module();

}  // namespace hector
