// True first-order facts about the closures in a query.
//
// The solver sees each closure as an uninterpreted relation, so only `unsat` means anything. These axioms,
// instantiated on the query's own terms, let it find more of those. They hold on every heap, cyclic or not.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "logic/expr.hpp"

namespace hector {

// The instances grow with the cube of the terms, so later terms are left out.
constexpr std::size_t max_axiom_terms = 7;

std::vector<Expr> closure_axioms(std::span<const Expr> formulae);

}  // namespace hector
