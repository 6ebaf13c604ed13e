#include "core/check/counterexample.hpp"

#include <algorithm>

#include "core/check/symbolic_run.hpp"

namespace hector {
namespace {

bool is_violating_run(const Counterexample& counterexample, const Trial& trial) {
  const Interpreter interpreter(trial.program, trial.budget);
  std::vector<Valuation> run;
  const bool follows = replay(trial.program, counterexample, trial.budget, [&](const ConcreteState& state) {
    run.push_back(interpreter.valuation(state, trial.property));
  });
  return follows && !holds_on(trial.property.formula, run);
}

const Monitor::Move& move_between(const Monitor& monitor, const std::vector<MonitorState>& sources,
                                  MonitorState target) {
  for (const MonitorState source : sources) {
    for (const Monitor::Move& move : monitor.states[source].moves) {
      if (move.target == target) return move;
    }
  }
  throw std::logic_error("a path does not follow the monitor");
}

void solve_and_replay(Counterexample& counterexample, const Trial& trial) {
  const Monitor& monitor = trial.observer.monitor();
  SymbolicRun run(trial.program, trial.budget);
  std::vector<std::size_t> conditions_at;  // How long the path condition is at each moment.
  std::vector<MonitorState> sources = monitor.initial;
  for (const Moment& moment : counterexample.path) {
    trial.budget.poll();
    if (moment.edge) {
      run.assume(run.ground(trial.program.edges[*moment.edge].guard));
      if (!run.is_contradictory()) run.take(*moment.edge);
    }
    if (!run.is_contradictory()) {
      const Monitor::Move& move = move_between(monitor, sources, moment.monitor);
      run.assume(run.ground(trial.observer.guard(move, moment.location, run.is_outermost())));
    }
    sources = {moment.monitor};
    conditions_at.push_back(run.conditions().size());
    if (run.is_contradictory()) break;
  }

  Solver::Answer answer = trial.solver.solve(run.conditions(), run.inputs());
  if (answer.result == Satisfiability::Sat) {
    counterexample.inputs = std::move(answer.values);
    if (is_violating_run(counterexample, trial)) counterexample.grade = Grade::Confirmed;
  } else if (answer.result == Satisfiability::Unsat) {
    const auto first = std::ranges::partition_point(conditions_at, [&](std::size_t length) {
      return trial.solver.solve(std::span(run.conditions()).first(length), {}).result !=
             Satisfiability::Unsat;
    });
    counterexample.infeasible_at =
        std::min<std::size_t>(first - conditions_at.begin(), conditions_at.size() - 1);
  }
}

}  // namespace

bool replay(const Program& program, const Counterexample& counterexample, const Budget& budget,
            const std::function<void(const ConcreteState&)>& visitor) {
  const Interpreter interpreter(program, budget);
  auto next_input = static_cast<std::size_t>(
      std::ranges::count(program.methods[program.entry].parameters(), Sort::Int, &Symbol::sort));
  if (counterexample.inputs.size() < next_input) return false;
  std::optional<ConcreteState> state = interpreter.start(counterexample.inputs);
  if (!state) return false;
  for (const Moment& moment : counterexample.path) {
    budget.poll();
    if (moment.edge) {
      if (!interpreter.is_enabled(*state, *moment.edge)) return false;
      const bool reads_input = std::holds_alternative<Havoc>(program.edges[*moment.edge].action);
      interpreter.take(*state, *moment.edge, reads_input ? counterexample.inputs.at(next_input++) : 0);
    }
    visitor(*state);
  }
  return true;
}

void confirm(Counterexample& counterexample, const Trial& trial) {
  try {
    solve_and_replay(counterexample, trial);
  } catch (const LimitReached& limit) {
    if (limit.limit() != Limit::Size) throw;  // Numbers too large to replay leave the path undecided.
  }
}

}  // namespace hector
