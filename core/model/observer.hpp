// The properties' monitor, with its guards as formulae of the program.
#pragma once

#include <cstddef>
#include <vector>

#include "core/program/property.hpp"
#include "logic/monitor.hpp"

namespace hector {

// Throws LimitReached if the automaton is too large.
Monitor monitor_of(const Property& property, bool deterministic);

class Observer {
 public:
  // A violating state of the monitor gives the position of its property in `properties`.
  Observer(const Program& program, const std::vector<const Property*>& properties, bool deterministic);

  const Monitor& monitor() const { return monitor_; }
  const std::vector<std::string>& names() const { return names_; }
  // When the move can be made on arriving at `location`. `outermost` says that the stack has one frame.
  Expr guard(const Monitor::Move& move, LocationId location, bool outermost) const;

 private:
  const Program& program_;
  std::vector<const Proposition*> propositions_;
  std::vector<std::string> names_;
  Monitor monitor_;
};

}  // namespace hector
