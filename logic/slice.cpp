#include "logic/slice.hpp"

#include <algorithm>

#include "logic/rewrite.hpp"

namespace hector {

const std::vector<std::uint32_t>& Slicer::symbols(Expr formula) {
  const auto [entry, is_new] = symbols_.try_emplace(formula);
  std::vector<std::uint32_t>& found = entry->second;
  if (!is_new) return found;
  if (formula.has(feature::heap)) found.push_back(0);  // The identifier of `true`, which is no symbol.
  visit(formula, [&](Expr node) {
    if (node.is(Op::Variable) || node.is(Op::Input) || node.is(Op::Fresh) || node.is(Op::Address))
      found.push_back(node.id());
  });
  for (const std::uint32_t symbol : found) marks_.resize(std::max<std::size_t>(marks_.size(), symbol + 1));
  return found;
}

std::vector<std::size_t> Slicer::connected(std::span<const Expr> premises, Expr goal) {
  ++call_;
  const auto mark = [&](Expr formula) {
    for (const std::uint32_t symbol : symbols(formula)) marks_[symbol] = call_;
  };
  const auto is_marked = [&](std::uint32_t symbol) { return marks_[symbol] == call_; };
  mark(goal);
  std::vector<std::size_t> found;
  std::vector<bool> taken(premises.size());
  for (std::size_t before = SIZE_MAX; before != found.size();) {
    before = found.size();
    // Backwards, because each premise of a path tends to depend on the ones before it.
    for (std::size_t i = premises.size(); i-- > 0;) {
      if (taken[i] || std::ranges::none_of(symbols(premises[i]), is_marked)) continue;
      taken[i] = true;
      found.push_back(i);
      mark(premises[i]);
    }
  }
  return found;
}

}  // namespace hector
