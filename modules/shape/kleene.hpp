// Three-valued evaluation of any formula on one structure, as it stands. By the embedding theorem a definite
// answer holds in every heap that the structure stands for. assumption.hpp gets further by case analysis.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "logic/interning.hpp"
#include "modules/shape/domain.hpp"

namespace hector::shape {

// What a reference may be.
struct Referents {
  Nodes nodes = 0;
  bool hidden = false;  // An object that no node stands for.

  // The node, if it is certainly that one object or null; otherwise `nowhere`.
  Node definite(const Structure& s) const {
    return !hidden && is_one(nodes & ~s.summary) && is_one(nodes) ? first_of(nodes) : nowhere;
  }
};

// What an integer is, if it is a number node or a field that has an order.
struct Quantity {
  Nodes nodes;
  const Order* order;  // Null for a number, which is in all of them.
};

class Kleene {
 public:
  explicit Kleene(const Domain& domain) : domain_(domain) {}

  Truth holds(const Structure& s, Expr formula);
  Referents referents(const Structure& s, Expr term);
  std::optional<Quantity> quantity(const Structure& s, Expr term);

  // Whether the quantifier's body holds, or its domain does not, for the innermost bound variable.
  Truth holds_for_bound(const Structure& s, Expr forall);
  const Closure* closure_in(Expr atom);
  // The user's predicate that `formula` is, about a live innermost bound node.
  const Definition* definition_of(const Structure& s, Expr formula) const;

  // The bound variables, innermost last.
  std::vector<Referents> bound;
  // Off while a definition is checked against its own formula.
  bool reads_definitions = true;

 private:
  Truth connective(const Structure& s, Expr formula);
  Truth every(const Structure& s, Expr formula);
  Truth compare(const Structure& s, Expr formula);
  Truth reach(const Structure& s, Expr formula);
  Truth chain(const Structure& s, Expr formula);
  Truth untracked_chain(const Structure& s, Expr formula, Referents source, Referents target);
  Truth leaked(const Structure& s) const;

  const Domain& domain_;
  std::unordered_map<Expr, const Closure*, Hash> closures_;
};

}  // namespace hector::shape
