// Canonical abstraction: objects with the same name merge, so that there are finitely many structures.
#pragma once

#include <cstdint>
#include <vector>

#include "modules/shape/domain.hpp"

namespace hector::shape {

// How much goes into a name. Each level adds to the one before, and can multiply the structures.
enum class Precision : std::uint8_t {
  Shape,     // Variables, reachability from them, cycles, sharing, and the user's predicates.
  Equality,  // Which integer variables the object's values equal.
  Full,      // Its order with every number, its neighbour predicates, and each link's closure.
};

struct Blurred {
  Structure structure;
  // Structures with one signature have the same nodes in the same order, and are joined: the partially
  // disjunctive abstraction of Manevich, Sagiv, Ramalingam and Field.
  std::vector<std::uint64_t> signature;
};

// Also forgets the variables that are dead at `location`, and objects that nothing can see any more.
// Empty if that shows the structure to be impossible.
std::optional<Blurred> blur(const Domain& domain, Structure structure, LocationId location,
                            Precision precision);

// `roots` and all that their edges may lead to.
Nodes reachable_from(const Domain& domain, const Structure& structure, Nodes roots);

// Before all but `kept` are dropped: a node may then no longer be shared.
void withdraw_edges(const Domain& domain, Structure& structure, Nodes kept);

}  // namespace hector::shape
