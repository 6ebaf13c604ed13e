// The meaning of a formula's names, members and bound variables in a C program.
#pragma once

#include <memory>

#include "core/program/program.hpp"
#include "logic/elaborate.hpp"

namespace hector {

// For the parts of `formula`, which must outlive it, where the variables of `scope` exist.
std::shared_ptr<const Typing> typing_of(const Program& program, ScopeId scope, const Syntax& formula);

}  // namespace hector
