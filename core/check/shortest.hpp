// The shortest path in a model to a violation, with every return matched to its call.
#pragma once

#include <cstddef>
#include <optional>

#include "core/check/counterexample.hpp"

namespace hector {

// Through nested calls, the shortest path can be exponentially longer than the model is large.
constexpr std::size_t max_path_length = 20'000'000;

// `property` is a position in the model's list. With `strong`, only definite transitions are taken.
// Throws LimitReached, also for a path past the limit above.
std::optional<Counterexample> shortest_counterexample(const Model& model, std::size_t property, bool strong,
                                                      const Budget& budget);

}  // namespace hector
