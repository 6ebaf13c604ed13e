#include "workflows/bisect/forerunner.hpp"

#include <algorithm>

#include "workflows/bisect/carrying.hpp"

namespace hector::bisect {
namespace {

// In the parent.
struct Replaced {
  std::vector<Spot> rewritten;
  std::vector<Spot> calls;  // They read the same, but the function that they call in the child is not there.

  bool empty() const { return rewritten.empty() && calls.empty(); }
};

void add_to(std::vector<Spot>& spots, const std::vector<Spot>& more) {
  for (const Spot& spot : more) {
    if (std::ranges::count(spots, spot) == 0) spots.push_back(spot);
  }
}

Replaced replaced_along(const std::vector<Place>& stack, history::Correspondence& step) {
  Replaced replaced;
  bool is_callee_new = false;
  for (const Place& frame : stack) {
    const Spot& spot = frame.spots.at(0);
    add_to(replaced.rewritten, step.edits(spot));
    add_to(replaced.rewritten, step.strays(spot));
    if (const std::optional<Spot> call = step.statement(spot); call && is_callee_new)
      add_to(replaced.calls, {*call});
    is_callee_new = !step.function(spot);
    if (is_callee_new) add_to(replaced.rewritten, step.newcomers(spot.file));
  }
  return replaced;
}

// The place becomes the replaced statements. It keeps its own if the bug's other end may have moved alone.
void widen(Place& place, const Replaced& replaced, bool keeps_own) {
  std::vector<Spot> spots = replaced.rewritten;
  add_to(spots, replaced.calls);
  if (keeps_own) add_to(spots, place.spots);
  place.spots = std::move(spots);
  place.doubtful.clear();
}

}  // namespace

std::optional<Forerunner> forerunner_of(const Bug& bug, history::Correspondence& step) {
  if (!bug.has_site()) return std::nullopt;
  const Replaced at_site = replaced_along(bug.stack, step);
  const Replaced at_origin = replaced_along(bug.origin, step);
  Bug old = carried({bug, {}}, step).bug;
  old.includes_callees = true;
  old.holder.clear();
  // Almost any statement may lose a block, so the site of a leak counts as moved only if it is gone.
  const bool may_site_have_moved = !at_site.empty() && (bug.kind != Kind::Leak || old.stack[0].spots.empty());
  widen(old.stack[0], at_site, !at_origin.empty());
  if (!old.origin.empty()) widen(old.origin[0], at_origin, may_site_have_moved);
  if (old.stack[0].is_absent() || (!old.origin.empty() && old.origin[0].is_absent())) return std::nullopt;
  return Forerunner{std::move(old), !at_site.rewritten.empty() || !at_origin.rewritten.empty()};
}

}  // namespace hector::bisect
