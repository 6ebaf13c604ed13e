// Maps from variables to constants, as hash-consed binary tries. A step changes one variable, so it costs
// time and memory logarithmic in their number, and a join passes over whatever its two sides share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "logic/expr.hpp"
#include "logic/interning.hpp"

namespace hector::constants {

class Environments {
 public:
  enum class Id : std::uint32_t { AllZero };

  Environments();

  // `size` is the number of variables in the environment. An empty Expr stands for "unknown".
  Expr get(Id environment, std::size_t size, const Symbol& variable, Logic& logic) const;
  Id set(Id environment, std::size_t size, const Symbol& variable, Expr constant);
  Id join(Id a, Id b);

  Id pair(Id left, Id right) { return branches_.intern({left, right}); }
  const std::pair<Id, Id>& halves(Id branch) const { return branches_[branch]; }

 private:
  Id replace(Id tree, unsigned height, std::uint32_t slot, Id leaf);

  Interner<std::pair<Id, Id>, Id> branches_;
  Interner<Expr> numbers_;
};

}  // namespace hector::constants
