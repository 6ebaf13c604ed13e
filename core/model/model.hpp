// The finite abstract model: the product of the control flow, the monitor and every module's values.
//
// A call does not copy its callee. The states of a method for one entry value form a context, which all the
// calls with that value share: the procedure summary of Sharir and Pnueli. A Return transition goes from
// the calling state, across the callee, to the state after the call, and names the exit that it came through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/sharing/bus.hpp"
#include "logic/interning.hpp"
#include "logic/monitor.hpp"

namespace hector {

enum class StateId : std::uint32_t { None = UINT32_MAX };
enum class ContextId : std::uint32_t { Outermost };
enum class ExchangesId : std::uint32_t { None };

struct State {
  LocationId location;
  MonitorState monitor;  // After reading this state.
  ContextId context;
};

struct Transition {
  enum class Kind : std::uint8_t { Start, Step, Call, Return };

  Kind kind = Kind::Start;
  bool definite = true;  // The monitor's guard was true, not only possible.
  // None records a step, or a move of the monitor, that a shared formula helped to rule out.
  StateId target = StateId::None;
  EdgeId edge{};  // For a Return, the call.
  ExchangesId exchanges = ExchangesId::None;
  // For a Return: the callee's last state, and its Return edge.
  StateId exit = StateId::None;
  EdgeId exit_edge{};
};

struct Model {
  std::shared_ptr<const Program> program;
  std::vector<NamedModule> modules;
  Monitor monitor;
  std::vector<std::string> properties;  // The names of those that the monitor watches.
  // Every state has all its transitions. Only a closed model can prove anything.
  bool closed = false;

  IdVector<StateId, State> states;  // All reachable.
  std::vector<Transition> initial;
  IdVector<ContextId, StateId> entries;  // None for the outermost context, and for one that nothing calls.
  std::shared_ptr<const Interner<Exchanges, ExchangesId>> exchanges;

  std::vector<Value> all_values;                // State by state.
  std::vector<Transition> all_transitions;      // State by state.
  std::vector<std::uint32_t> first_transition;  // By state, and one more.

  Bus::TupleView values(StateId state) const;
  std::span<const Transition> transitions(StateId state) const;
  const Exchanges& shared_on(const Transition& transition) const {
    return (*exchanges)[transition.exchanges];
  }
  Description describe(StateId state, std::size_t module) const;
  // The position in `properties` of the one that this state violates.
  std::optional<std::size_t> violation(StateId state) const {
    return monitor.states[states[state].monitor].violates;
  }
};

}  // namespace hector
