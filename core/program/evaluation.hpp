// The meaning of terms and formulae in a concrete state, by walking them.
#pragma once

#include "core/program/state.hpp"
#include "logic/budget.hpp"

namespace hector {

Datum evaluate(const ConcreteState& state, Expr term, const Budget& budget);
// `bound` gives the open variables their objects, #0 last.
bool satisfies(const ConcreteState& state, Expr formula, const Budget& budget,
               const std::vector<ObjectId>& bound = {});

}  // namespace hector
