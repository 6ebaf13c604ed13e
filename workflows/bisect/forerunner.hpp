// A commit may only have moved a bug: out of a call of the library into a helper, say, or from one function
// into its copy. Its parent then has a fault of the same kind in the code that the commit replaced.
#pragma once

#include <optional>

#include "workflows/bisect/bug.hpp"

namespace hector::bisect {

struct Forerunner {
  Bug bug;  // Any fault of the kind in, or beneath, the replaced statements.
  // The commit edited or removed one of them. Otherwise they are only calls whose callee is new.
  bool is_rewritten = false;
};

// `step` leads from the commit that shows the bug to its parent. There is none if the commit replaced nothing
// in the functions of the bug's stacks.
std::optional<Forerunner> forerunner_of(const Bug& bug, history::Correspondence& step);

}  // namespace hector::bisect
