#include "core/model/observer.hpp"

namespace hector {

Monitor monitor_of(const Property& property, bool deterministic) {
  Monitor monitor = make_monitor(property.formula);
  if (deterministic) return determinise(monitor);
  return monitor;
}

Observer::Observer(const Program& program, const std::vector<const Property*>& properties, bool deterministic)
    : program_(program) {
  std::vector<Monitor> monitors;
  std::vector<std::uint32_t> offsets;
  for (const Property* property : properties) {
    names_.push_back(property->name);
    monitors.push_back(monitor_of(*property, deterministic));
    offsets.push_back(static_cast<std::uint32_t>(propositions_.size()));
    for (const Proposition& proposition : property->propositions) propositions_.push_back(&proposition);
  }
  monitor_ = combine(monitors, offsets);
}

Expr Observer::guard(const Monitor::Move& move, LocationId location, bool outermost) const {
  Logic& logic = *program_.logic;
  std::vector<Expr> ways;
  for (const Monitor::Cube& cube : move.guard) {
    Expr all = logic.boolean(true);
    for (const auto [proposition, positive] : cube) {
      const Expr formula = propositions_[proposition]->at(program_, location, outermost);
      all = all && (positive ? formula : !formula);
    }
    if (all.is(Op::True)) return all;
    if (!all.is(Op::False)) ways.push_back(all);
  }
  return disjunction(logic, ways);
}

}  // namespace hector
