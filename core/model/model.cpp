#include "core/model/model.hpp"

namespace hector {

Bus::TupleView Model::values(StateId state) const {
  return std::span(all_values).subspan(index(state) * modules.size(), modules.size());
}

std::span<const Transition> Model::transitions(StateId state) const {
  const std::uint32_t first = first_transition[index(state)];
  return std::span(all_transitions).subspan(first, first_transition[index(state) + 1] - first);
}

Description Model::describe(StateId state, std::size_t module) const {
  return modules[module].module->describe(values(state)[module], states[state].location);
}

}  // namespace hector
