// What a structure says: as formulae for the bus, and as a picture for people.
#pragma once

#include <vector>

#include "modules/shape/domain.hpp"

namespace hector::shape {

// Nullness, allocation, aliasing, fields, reachability, order and the user's predicates, as ground literals.
std::vector<Expr> facts_of(const Domain& domain, const Structure& s, const Interest& interest);

Description description_of(const Domain& domain, const Structure& s);

}  // namespace hector::shape
