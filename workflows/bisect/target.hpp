// One bug in one program: a property that all its runs violate, and a test for whether a run is one of them.
#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/program/property.hpp"
#include "workflows/bisect/chart.hpp"

namespace hector::bisect {

class Target {
 public:
  enum class Match : std::uint8_t { No, Perhaps, Yes };

  // A part of the bug's way. A run gets there if it comes to any of the locations.
  struct Waypoint {
    Spot spot;
    std::set<LocationId> locations;
  };

  Target(const Chart& chart, const Bug& bug);

  // Why this version cannot have the bug, if the code for it is not there.
  std::optional<std::string> absence() const;
  // That no run stands before a fault of the bug's kind at its site. `whole` is the kind's property. The bug
  // is a fault, and no leak.
  Property narrowed(Property whole) const;
  // For a leak: that no run comes to the site with a live block in the holder. It is often far easier to
  // prove than that nothing leaks.
  std::optional<Property> premise(Property whole) const;
  // One for each frame of the bug's stacks that this version has: its statement, or else its function. A
  // proof says something about the bug only if runs get to all of them.
  std::vector<Waypoint> waypoints() const;
  // That no run gets to the waypoint.
  Property avoidance(Property whole, const Waypoint& waypoint) const;
  // `seen` still has its wrappers.
  Match match(const Bug& seen) const;

 private:
  bool is_passed_through(const Spot* heading) const;
  std::vector<EdgeId> edges_under(const Place& place) const;
  bool must_fail(LocationId location, std::set<LocationId>& seen) const;
  std::set<LocationId> with_last_branches(std::set<LocationId> locations) const;
  Match match(const std::vector<Place>& stack, const Place& wanted) const;
  Property invariant(Property whole, const std::map<LocationId, Expr>& bad) const;

  const Chart& chart_;
  const Program& program_;
  const Bug& bug_;
};

}  // namespace hector::bisect
