// From arguments to library calls, and from their outcome to output.
#pragma once

#include "cli/arguments.hpp"

namespace hector::cli {

// Throws InputError.
Status run(const Arguments& arguments);

}  // namespace hector::cli
