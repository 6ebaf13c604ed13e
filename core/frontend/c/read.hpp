// The front end for C, C++ and LLVM IR.
#pragma once

#include <memory>

#include "core/frontend/compiling.hpp"
#include "core/program/program.hpp"
#include "logic/budget.hpp"

namespace hector {

// Throws InputError, and LimitReached.
std::shared_ptr<const Program> read_c(const std::vector<Unit>& units, const std::optional<Snippet>& entry,
                                      const Compiling& compiling, const Budget& budget);

}  // namespace hector
