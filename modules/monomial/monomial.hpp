// Boolean predicate abstraction (Graf and Saïdi): every predicate is true or false. It keeps the correlations
// that `trivector` loses, at the price of a successor for each combination that can occur.
#pragma once

#include "core/sharing/module.hpp"

namespace hector {

ModuleInfo monomial_module();

}  // namespace hector
