// The predicates of a program's structures, generated from its fields and formulae.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sharing/module.hpp"
#include "modules/shape/structure.hpp"

namespace hector::shape {

// A reference field. `edge(u, v)`: u's field is v. Null and freed objects point to null.
struct Link {
  const Symbol* field;
  Binary edge;
};

// The graph of some links, without the edges to null.
struct Closure {
  std::vector<Binary> edges;
  Binary reaches;      // In zero or more steps.
  Unary cyclic;        // It reaches itself in one or more.
  Unary shared;        // Two edges from nodes of the structure arrive at it.
  bool names = false;  // Objects that differ in these predicates are kept apart.
  std::string name;

  bool is_function() const { return edges.size() == 1; }
};

// An integer field. The number nodes have their own value in every field, and null has 0.
struct Order {
  const Symbol* field;
  Binary at_most;
  Binary equals;
};

// `holds(u)`: u's link is null, or `relation` holds between u and what it points to. One form serves back
// pointers and sortedness, which a summary node's own rows cannot express.
struct Neighbour {
  Unary holds;
  Binary edge;
  Binary relation;
  bool reversed = false;
  bool negated = false;
  bool transitive = false;
  const Symbol* reads;  // The field that `relation` speaks of.
  std::string name;
};

// A predicate that the user defined, or that was taken from an assertion. It is false of freed objects.
struct Definition {
  Unary holds;
  Expr formula;                    // About #0.
  std::optional<MethodId> method;  // If it names local variables; it is unknown elsewhere.

  bool applies_in(MethodId current) const { return !method || method == current; }
};

struct Vocabulary {
  // Throws InputError for bad options.
  Vocabulary(const Task& task, const Options& options);

  const Link* link(const Symbol& field) const;
  const Order* order(const Symbol& field) const;
  // The closure that a Reach or Closure atom speaks of, if it is one of those here.
  const Closure* closure_in(Expr atom) const;

  unsigned unaries = 0;
  unsigned binaries = 0;
  std::vector<Link> links;
  std::vector<Closure> closures;  // First one for each link, in order.
  std::vector<Order> orders;
  std::vector<Neighbour> neighbours;
  std::vector<Definition> definitions;
  std::optional<std::size_t> whole;  // The closure over all the links.

  bool tracks_leaks = false;
  bool ignores_links = false;  // Some reference field is not a link, so any object may be reachable.
  bool keeps_garbage = false;  // A formula can see objects that no live variable reaches.

 private:
  void add_fields(const Program& program, const std::vector<Expr>& formulae,
                  const std::vector<const Symbol*>& ignored);
  void add_closures(const Program& program, const std::vector<Expr>& formulae);
  void add_neighbours(const Program& program);
  Closure& add_closure(std::vector<Binary> edges);
  std::vector<Binary> edges_in(Expr atom) const;
};

}  // namespace hector::shape
