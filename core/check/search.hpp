// When the shortest counterexample is spurious, a longer one may be real. This tries the model's other paths
// to the violation, shortest first (A*), and drops each at the first step that no input can take.
#pragma once

#include <cstddef>
#include <optional>

#include "core/check/counterexample.hpp"

namespace hector {

// A confirmed counterexample, if one is found within `effort`. A step costs 1 and a query some dozens, so the
// outcome does not depend on the machine. `property` is the trial's position in the model's list.
std::optional<Counterexample> search_for_run(const Model& model, std::size_t property, const Trial& trial,
                                             std::size_t effort);

}  // namespace hector
