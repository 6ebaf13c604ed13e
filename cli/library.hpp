// The command `library`.
#pragma once

#include "cli/arguments.hpp"

namespace hector::cli {

// Throws InputError.
Status list_library(const Arguments& arguments);

}  // namespace hector::cli
