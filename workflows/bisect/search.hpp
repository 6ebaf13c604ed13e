// Which commit to examine next, in a history with merges and with commits that cannot be decided.
//
// Only a replay moves the upper end of the range, and only a proof or absent code the lower. Undecided
// commits only say where it is worth looking.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "workflows/bisect/examination.hpp"
#include "workflows/history/ancestry.hpp"

namespace hector::bisect {

// A proof that does not come takes all the time it is given, so most commits get only a glance.
enum class Effort : std::uint8_t { Glance, Full };

class Search {
 public:
  using Judge = std::function<Standing(std::size_t commit, Effort effort)>;

  // The last commit is affected. Those that are `presumed` are left out unless the range ends at one.
  Search(const history::Parents& parents, std::vector<bool> presumed, Judge judge);

  // Goes on until nothing more would narrow the range.
  void narrow();
  Standing examine(std::size_t commit, Effort effort);
  void forget(Standing standing);
  std::optional<Standing> standing(std::size_t commit) const { return known_[commit]; }

  // The oldest affected commit from which no commit that is known to be clean leads to the last.
  std::size_t earliest() const;
  // The commits that may have brought the bug: `earliest`, and those before it that are not ruled out.
  std::vector<std::size_t> range() const;
  // The oldest ancestor of `earliest` that is known to be affected. Clean commits lie between the two.
  std::optional<std::size_t> earlier_case() const;
  // The range if those only hid the bug.
  std::vector<std::size_t> range_through_earlier_cases() const;

 private:
  std::vector<bool> ancestors_of(std::size_t commit) const;
  std::vector<bool> range_below(std::size_t top) const;
  std::size_t middle_of(const std::vector<bool>& commits) const;
  bool step();

  const history::Parents& parents_;
  std::vector<bool> presumed_;
  Judge judge_;
  std::vector<std::optional<Standing>> known_;
  std::vector<bool> is_exhausted_;
  std::size_t probes_below_ = 0;
  std::size_t probes_between_ = 0;
};

}  // namespace hector::bisect
