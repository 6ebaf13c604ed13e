#pragma once

#include <string_view>

#include "core/frontend/compiling.hpp"

namespace hector {

// The models in core/frontend/library, as bitcode.
std::string_view library_bitcode(DataModel model);

// Whether the system's C or C++ library has such a function, and its results are not simply inputs. Treating
// it as arbitrary then allows what cannot happen.
bool is_unmodelled_library_function(std::string_view name);

}  // namespace hector
