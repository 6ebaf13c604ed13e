// Integer terms as nodes of the order. This is where the numeric modules feed it: `shape` compares and copies
// values, and for all arithmetic it asks the bus how a term stands to the numbers that it knows.
#pragma once

#include "modules/shape/kleene.hpp"

namespace hector::shape {

class Operands {
 public:
  // The inbox speaks of the state at `location`; without one, only what the logic folds is known.
  Operands(const Domain& domain, Kleene& kleene, LocationId location, Inbox* inbox)
      : domain_(domain), kleene_(kleene), location_(location), inbox_(inbox) {}

  // A single node with the term's value. It may be a new number at the end, which the caller truncates.
  Quantity any(Structure& s, Expr term);
  // The same, but never an object's field.
  Node number(Structure& s, Expr term);
  // Makes a comparison hold, or fail. Not coerced unless it had to add nodes.
  void impose(Structure& s, Expr comparison, bool holds);

 private:
  std::optional<Quantity> single(const Structure& s, Expr term);
  void relate(Structure& s, Expr term, Node node, Expr other);
  void relate_to_numbers(Structure& s, Expr term, Node node);

  const Domain& domain_;
  Kleene& kleene_;
  LocationId location_;
  Inbox* inbox_;
};

}  // namespace hector::shape
