// Slicing: premises that share no symbol with a goal, even through other premises, cannot help to refute
// it. Leaving them out makes queries small, and makes them repeat.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "logic/expr.hpp"
#include "logic/interning.hpp"

namespace hector {

class Slicer {
 public:
  // The positions of the premises that are connected to `goal`. The whole heap counts as one symbol.
  std::vector<std::size_t> connected(std::span<const Expr> premises, Expr goal);

 private:
  const std::vector<std::uint32_t>& symbols(Expr formula);

  std::unordered_map<Expr, std::vector<std::uint32_t>, Hash> symbols_;
  std::vector<std::uint64_t> marks_;  // By symbol: the last call that reached it.
  std::uint64_t call_ = 0;
};

}  // namespace hector
