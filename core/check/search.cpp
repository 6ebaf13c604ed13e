#include "core/check/search.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>

#include "core/check/symbolic_run.hpp"
#include "logic/slice.hpp"

namespace hector {
namespace {

using Place = std::pair<LocationId, MonitorState>;
using Distances = std::unordered_map<Place, std::size_t, Hash>;

constexpr std::size_t query_cost = 20;
constexpr std::size_t words_per_step = 256;

// The fewest steps to the violation from any state at each place. Returns are not matched to calls here, so
// it never overestimates.
Distances distances_to(const Model& model, std::size_t property, const Budget& budget) {
  std::vector<std::pair<StateId, StateId>> backwards;
  std::vector<std::pair<StateId, std::size_t>> queue;
  IdVector<StateId, bool> seen(model.states.size(), false);
  for (const StateId state : model.states.ids()) {
    for (const Transition& transition : model.transitions(state)) {
      backwards.emplace_back(transition.target, transition.exit != StateId::None ? transition.exit : state);
    }
    seen[state] = model.violation(state) == property;
    if (seen[state]) queue.emplace_back(state, 0);
  }
  std::ranges::sort(backwards);
  Distances distances;
  for (std::size_t next = 0; next < queue.size(); ++next) {
    budget.poll();
    const auto [state, distance] = queue[next];
    distances.try_emplace({model.states[state].location, model.states[state].monitor}, distance);
    for (const auto& [target, source] :
         std::ranges::equal_range(backwards, state, {}, &std::pair<StateId, StateId>::first)) {
      if (!seen[source]) queue.emplace_back(source, distance + 1);
      seen[source] = true;
    }
  }
  return distances;
}

class Search {
 public:
  Search(const Model& model, std::size_t property, const Trial& trial)
      : trial_(trial),
        monitor_(trial.observer.monitor()),
        distances_(distances_to(model, property, trial.budget)) {
    for (const MonitorState start : monitor_.initial) {
      observe(std::make_shared<SymbolicRun>(trial.program, trial.budget), start, no_parent, std::nullopt);
    }
  }

  std::optional<Counterexample> run(std::size_t effort) {
    while (!open_.empty() && spent_ < effort) {
      trial_.budget.poll();
      auto entry = open_.extract(open_.begin());
      const std::size_t node = std::get<2>(entry.key());
      try {
        if (!is_feasible(*entry.mapped(), node)) continue;
        if (!monitor_.states[tree_[node].moment.monitor].violates) {
          expand(std::move(entry.mapped()), node);
        } else if (Counterexample found = try_path(node); found.grade == Grade::Confirmed) {
          return found;
        }
      } catch (const LimitReached& limit) {
        if (limit.limit() != Limit::Size) throw;  // Only this path's numbers are too large.
      }
    }
    return std::nullopt;
  }

 private:
  using Run = std::shared_ptr<SymbolicRun>;
  static constexpr std::size_t no_parent = SIZE_MAX;
  struct Node {
    Moment moment;
    std::size_t parent;
    std::size_t length;
    std::size_t conditions;  // The length of the path condition here.
  };

  // The run for one of several continuations: the last one may have the original.
  Run branch(Run& run, bool is_last) {
    if (is_last && run.use_count() == 1) return std::move(run);
    spent_ += run->weight() / words_per_step;
    return std::make_shared<SymbolicRun>(*run);
  }

  void expand(Run run, std::size_t node) {
    std::vector<std::pair<EdgeId, Expr>> enabled;
    for (const EdgeId id : trial_.program.locations[run->location()].outgoing) {
      const Edge& edge = trial_.program.edges[id];
      if (run->is_outermost() && std::holds_alternative<Return>(edge.action)) continue;
      if (const Expr guard = run->ground(edge.guard); !guard.is(Op::False)) enabled.emplace_back(id, guard);
    }
    for (const auto& [edge, guard] : enabled) {
      Run next = branch(run, edge == enabled.back().first);
      next->assume(guard);
      next->take(edge);
      observe(std::move(next), tree_[node].moment.monitor, node, edge);
    }
  }

  void observe(Run run, MonitorState from, std::size_t parent, std::optional<EdgeId> edge) {
    const LocationId location = run->location();
    std::vector<std::pair<MonitorState, Expr>> moves;
    for (const Monitor::Move& move : monitor_.states[from].moves) {
      if (!distances_.contains({location, move.target})) continue;
      const Expr guard = run->ground(trial_.observer.guard(move, location, run->is_outermost()));
      if (!guard.is(Op::False)) moves.emplace_back(move.target, guard);
    }
    const std::size_t length = parent == no_parent ? 0 : tree_[parent].length + 1;
    for (const auto& [target, guard] : moves) {
      ++spent_;
      Run next = branch(run, target == moves.back().first);
      next->assume(guard);
      tree_.push_back({{edge, location, target}, parent, length, next->conditions().size()});
      const std::size_t distance = distances_.at({location, target});
      open_.emplace(std::tuple(length + distance, distance, tree_.size() - 1), std::move(next));
    }
  }

  // The parent was feasible, so only what is connected to the new conditions needs to be solved.
  bool is_feasible(const SymbolicRun& run, std::size_t node) {
    const std::span<const Expr> all = run.conditions();
    const std::size_t old = tree_[node].parent == no_parent ? 0 : tree_[tree_[node].parent].conditions;
    if (old == all.size()) return true;
    std::vector<Expr> query{conjunction(*trial_.program.logic, all.subspan(old))};
    for (const std::size_t i : slicer_.connected(all.first(old), query.front())) query.push_back(all[i]);
    const std::size_t size = query.size();
    const std::size_t asked_before = trial_.solver.statistics().queries;
    const Satisfiability result = trial_.solver.check(std::move(query)).result;
    spent_ += old / 16 + (trial_.solver.statistics().queries - asked_before) * (query_cost + 2 * size);
    if (result == Satisfiability::Unknown) spent_ += 200 * query_cost;
    return result != Satisfiability::Unsat;
  }

  Counterexample try_path(std::size_t node) {
    Counterexample candidate;
    for (; node != no_parent; node = tree_[node].parent) candidate.path.push_back(tree_[node].moment);
    std::ranges::reverse(candidate.path);
    spent_ += candidate.path.size() + 200 * query_cost;
    confirm(candidate, trial_);
    return candidate;
  }

  const Trial& trial_;
  const Monitor& monitor_;
  Distances distances_;
  Slicer slicer_;
  std::vector<Node> tree_;
  // By the least length of a whole path, then by the distance left, then by node.
  std::map<std::tuple<std::size_t, std::size_t, std::size_t>, Run> open_;
  std::size_t spent_ = 0;
};

}  // namespace

std::optional<Counterexample> search_for_run(const Model& model, std::size_t property, const Trial& trial,
                                             std::size_t effort) {
  return Search(model, property, trial).run(effort);
}

}  // namespace hector
