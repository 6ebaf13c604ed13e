#include "modules/constants/environments.hpp"

#include <bit>

#include "logic/ids.hpp"

namespace hector::constants {
namespace {

using Id = Environments::Id;

// A leaf is AllZero, `unknown`, or this bit with the position of a number.
constexpr std::uint32_t leaf_bit = 1U << 31U;
constexpr Id unknown{UINT32_MAX};

unsigned height_of(std::size_t size) { return static_cast<unsigned>(std::bit_width(size - 1)); }
bool goes_right(std::uint32_t slot, unsigned height) { return ((slot >> (height - 1)) & 1U) != 0; }

}  // namespace

Environments::Environments() { pair(Id::AllZero, Id::AllZero); }

Expr Environments::get(Id environment, std::size_t size, const Symbol& variable, Logic& logic) const {
  for (unsigned height = height_of(size); height > 0; --height) {
    environment = goes_right(variable.slot, height) ? halves(environment).second : halves(environment).first;
  }
  if (environment == Id::AllZero) return logic.zero(variable.sort);
  return environment == unknown ? Expr() : numbers_[index(environment) & ~leaf_bit];
}

Id Environments::set(Id environment, std::size_t size, const Symbol& variable, Expr constant) {
  Id leaf = unknown;
  if (!constant.empty()) {
    leaf = constant == constant.logic().zero(variable.sort) ? Id::AllZero
                                                            : Id{numbers_.intern(constant) | leaf_bit};
  }
  return replace(environment, height_of(size), variable.slot, leaf);
}

Id Environments::replace(Id tree, unsigned height, std::uint32_t slot, Id leaf) {
  if (height == 0) return leaf;
  const auto [left, right] = halves(tree);
  return goes_right(slot, height) ? pair(left, replace(right, height - 1, slot, leaf))
                                  : pair(replace(left, height - 1, slot, leaf), right);
}

Id Environments::join(Id a, Id b) {
  if (a == b) return a;
  if (((index(a) | index(b)) & leaf_bit) != 0) return unknown;
  const Id left = join(halves(a).first, halves(b).first);
  return pair(left, join(halves(a).second, halves(b).second));
}

}  // namespace hector::constants
