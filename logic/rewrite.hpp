// Walking and rewriting expressions. Shared subexpressions are handled once.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "logic/expr.hpp"

namespace hector {

// Gets a node and its rewritten arguments. Returns the replacement, or an empty Expr to keep the operator.
using Rewriter = std::function<Expr(Expr node, std::span<const Expr> args)>;

// Rewrites from the leaves up, skipping subexpressions with none of `features`.
Expr rewrite(Expr expr, unsigned features, const Rewriter& rewriter);

// Replaces each variable by what `value` gives for it, unless that is empty. The values must be closed.
Expr substitute(Expr expr, const std::function<Expr(Expr variable)>& value);

// Replaces #i by the closed term `values[i]`, for an `expr` with no other open variables.
Expr instantiate(Expr expr, std::span<const Expr> values);

// Calls `visitor` on each distinct subexpression, parents first.
void visit(Expr expr, const std::function<void(Expr)>& visitor);

// The distinct subexpressions with this operator, in order of appearance.
std::vector<Expr> occurrences(Expr expr, Op op);

// The largest subformulae that are not made by a propositional connective.
std::vector<Expr> atoms(Expr formula);

// Formulae whose conjunction is `formula`, looking through negations.
std::vector<Expr> conjuncts(Expr formula);

}  // namespace hector
