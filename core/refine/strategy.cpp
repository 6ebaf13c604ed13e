#include "core/refine/strategy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/check/search.hpp"
#include "core/check/shortest.hpp"
#include "core/model/builder.hpp"
#include "core/refine/lineup.hpp"
#include "logic/printer.hpp"
#include "logic/spelling.hpp"

namespace hector {
namespace {

// Each round only glances for a real run, since the next may prove the property.
constexpr std::size_t quick_search = 3'000;

// A model may never close, and a bug should not have to wait for that. So building pauses for a search, first
// after this much work and then at each doubling. Work is counted in transitions, not time, so that results
// repeat.
constexpr std::size_t first_pause = 4'000;
constexpr std::size_t work_for_an_edge = 20;  // A program that is merely long needs no pause.
constexpr std::size_t work_of_a_query = 50;
constexpr std::size_t expansions_between_reports = 32;

// The part of the remaining time that building may take: the rest is for other modules, or for a search.
constexpr double share_with_reserves = 0.6;
constexpr double share_without = 0.9;

std::string module_names(const Model& model) {
  std::vector<std::string> names;
  for (const NamedModule& each : model.modules) names.push_back(each.name);
  return names.empty() ? "no module" : joined(names, ", ");
}

std::string putative_reason(const Counterexample& counterexample) {
  return counterexample.infeasible_at
             ? "the model has a counterexample that no run follows: the abstraction is too coarse"
             : "the model has a counterexample that could be neither replayed nor ruled out";
}

class Strategy {
 public:
  Strategy(const Request& request, const Registry& registry, Budget& budget, const Progress& progress)
      : request_(request),
        program_(*request.program),
        budget_(budget),
        progress_(progress),
        solver_(budget),
        task_{program_, request.properties, solver_, budget},
        registry_(registry) {
    outcome_.program = request.program;
    outcome_.warnings = program_.warnings;
    for (const Property& property : request.properties) {
      outcome_.results.push_back({.property = property.name});
      std::ranges::copy(property.assumptions, std::back_inserter(outcome_.assumptions));
      std::ranges::copy(property.warnings, std::back_inserter(outcome_.warnings));
    }
    const Method& entry = program_.methods[program_.entry];
    if (!entry.precondition.is(Op::True)) {
      outcome_.assumptions.push_back(fmt::format("{} starts with {}", entry.name, print(entry.precondition)));
    }
  }

  Outcome run() {
    report(true);
    try {
      warn_if_no_run_starts();
      Lineup lineup(task_, request_.configuration, registry_);
      while (round(lineup)) budget_.poll();
    } catch (const LimitReached& limit) {
      give_up(limit.what());
    } catch (const std::bad_alloc&) {
      give_up("the system has no more memory");
    }
    report(true);
    return std::move(outcome_);
  }

 private:
  struct Round {
    std::vector<std::size_t> watched;  // The properties, by their positions in the monitor.
    const Observer& observer;
    std::shared_ptr<const Model> skeleton;  // The model with no modules, once it is needed.
  };

  bool is_open(std::size_t property) const { return outcome_.results[property].verdict == Verdict::Unknown; }
  bool any_open() const {
    return std::ranges::count(outcome_.results, Verdict::Unknown, &Result::verdict) != 0;
  }

  void report(bool has_new_result) {
    outcome_.statistics.solver_queries = solver_.statistics().queries;
    outcome_.statistics.seconds = budget_.elapsed_seconds();
    if (progress_) progress_(outcome_, has_new_result);
  }

  void warn_if_no_run_starts() {
    const Method& entry = program_.methods[program_.entry];
    const Expr start = Step::start(program_).guard().expr;
    if (solver_.check({start}).result != Satisfiability::Unsat) return;
    outcome_.warnings.push_back(fmt::format(
        "no run starts, because the precondition of {} cannot hold in the first state", entry.name));
  }

  void give_up(const std::string& reason) {
    for (Result& result : outcome_.results) {
      if (result.verdict == Verdict::Unknown) result.reason = reason + crowding_;
    }
  }

  // Whether there should be another.
  bool round(Lineup& lineup) {
    ++outcome_.statistics.rounds;
    std::vector<std::size_t> watched;
    std::vector<const Property*> properties;
    for (std::size_t i = 0; i < request_.properties.size(); ++i) {
      if (!is_open(i) && !request_.whole_model) continue;
      watched.push_back(i);
      properties.push_back(&request_.properties[i]);
    }
    const Observer observer(program_, properties, request_.configuration.determinise);
    Round round{watched, observer, nullptr};
    const Bus bus(lineup.modules(), request_.configuration.sharing, budget_);
    Builder builder(request_.program, bus, observer, budget_);
    crowding_.clear();
    try {
      build(builder, round, lineup.has_reserves() ? share_with_reserves : share_without);
    } catch (const LimitReached& limit) {
      const Builder::Crowd crowd = builder.largest_crowd();
      note_crowding(crowd, bus);
      if (limit.limit() != Limit::Time) throw;
      if (request_.whole_model) outcome_.model = std::make_shared<const Model>(builder.model());
      if (lineup.replace(crowd.module)) return true;
      search_skeleton(round, request_.search_effort);
      throw;
    }
    if (builder.is_closed()) examine(builder, round);
    if (!any_open()) return false;
    if (lineup.strengthen(spurious_edges())) return true;
    for (std::size_t i = 0; i < watched.size(); ++i) search(round, outcome_.model, i, request_.search_effort);
    return false;
  }

  void build(Builder& builder, Round& round, double share) {
    const Budget::Slice slice(budget_, share);
    const std::size_t earlier_states = outcome_.statistics.states;
    const std::size_t earlier_queries = solver_.statistics().queries;
    std::size_t pause = first_pause + work_for_an_edge * program_.edges.size();
    for (std::size_t expansions = 1; !builder.is_closed(); ++expansions) {
      builder.advance();
      outcome_.statistics.states = earlier_states + builder.states();
      if (expansions % expansions_between_reports == 0) report(false);
      const std::size_t work =
          builder.transitions_made() + work_of_a_query * (solver_.statistics().queries - earlier_queries);
      if (work < pause || request_.whole_model) continue;
      pause = 2 * work;
      search_skeleton(round, std::min(2 * work, request_.search_effort));
      if (!any_open()) return;
    }
  }

  // An unfinished model may not have got to the violation yet, so the control flow alone guides this search.
  void search_skeleton(Round& round, std::size_t effort) {
    if (!round.skeleton) {
      const Bus no_modules({}, false, budget_);
      Builder builder(request_.program, no_modules, round.observer, budget_);
      while (!builder.is_closed()) builder.advance();
      round.skeleton = std::make_shared<const Model>(builder.model());
    }
    for (std::size_t i = 0; i < round.watched.size(); ++i) search(round, round.skeleton, i, effort);
  }

  void note_crowding(const Builder::Crowd& crowd, const Bus& bus) {
    if (crowd.keys < 2) return;
    crowding_ = fmt::format("; states multiplied at {} ({} states, {} different values of {})",
                            program_.location_text(crowd.location), crowd.states, crowd.keys,
                            bus.modules()[crowd.module].name);
  }

  // For a closed model.
  void examine(const Builder& builder, const Round& round) {
    outcome_.model = std::make_shared<const Model>(builder.model());
    const Model& model = *outcome_.model;
    std::vector<bool> violated(round.watched.size());
    for (const StateId state : model.states.ids()) {
      if (const std::optional<std::size_t> property = model.violation(state)) violated[*property] = true;
    }
    // The proofs first: they cost nothing more, and a limit may end the rest.
    for (std::size_t i = 0; i < violated.size(); ++i) {
      if (violated[i] || !is_open(round.watched[i])) continue;
      settle(
          round.watched[i],
          {.verdict = Verdict::Safe, .reason = "proved by " + module_names(model), .model = outcome_.model});
    }
    for (std::size_t i = 0; i < violated.size(); ++i) {
      if (!violated[i] || !is_open(round.watched[i])) continue;
      try_shortest(round, i);
      search(round, outcome_.model, i, quick_search);
    }
  }

  Trial trial(const Round& round, std::size_t position) {
    return {program_, request_.properties[round.watched[position]], round.observer, solver_, budget_};
  }

  void try_shortest(const Round& round, std::size_t position) {
    const std::size_t property = round.watched[position];
    std::optional<Counterexample> found;
    try {
      if (request_.configuration.prefer_strong)
        found = shortest_counterexample(*outcome_.model, position, true, budget_);
      if (!found) found = shortest_counterexample(*outcome_.model, position, false, budget_);
    } catch (const LimitReached& limit) {
      if (limit.limit() != Limit::Size) throw;
      return settle(property, {.reason = limit.what(), .model = outcome_.model});
    }
    confirm(found.value(), trial(round, position));
    conclude(property, std::move(*found), outcome_.model);
  }

  void search(const Round& round, const std::shared_ptr<const Model>& model, std::size_t position,
              std::size_t effort) {
    if (!is_open(round.watched[position])) return;
    if (std::optional<Counterexample> found =
            search_for_run(*model, position, trial(round, position), effort)) {
      conclude(round.watched[position], std::move(*found), model);
    }
  }

  void conclude(std::size_t property, Counterexample found, const std::shared_ptr<const Model>& model) {
    const bool is_real = found.grade == Grade::Confirmed;
    std::string reason =
        is_real ? "a run " + request_.properties[property].violation : putative_reason(found);
    settle(property, {.verdict = is_real ? Verdict::Unsafe : Verdict::Unknown,
                      .reason = std::move(reason),
                      .counterexample = std::move(found),
                      .model = model});
  }

  void settle(std::size_t property, Result result) {
    result.property = request_.properties[property].name;
    outcome_.results[property] = std::move(result);
    report(true);
  }

  std::vector<EdgeId> spurious_edges() const {
    std::vector<EdgeId> edges;
    for (const Result& result : outcome_.results) {
      if (result.verdict != Verdict::Unknown || !result.counterexample) continue;
      for (const Moment& moment : result.counterexample->path) {
        if (moment.edge) edges.push_back(*moment.edge);
      }
      break;
    }
    return edges;
  }

  const Request& request_;
  const Program& program_;
  Budget& budget_;
  const Progress& progress_;
  Solver solver_;
  Task task_;
  const Registry& registry_;
  Outcome outcome_;
  std::string crowding_;  // Added to the reason if a limit ends the run.
};

}  // namespace

Verdict Outcome::verdict() const {
  Verdict worst = Verdict::Safe;
  for (const Result& result : results) worst = std::max(worst, result.verdict);
  return worst;
}

Outcome check(const Request& request, const Registry& registry, Budget& budget, const Progress& progress) {
  return Strategy(request, registry, budget, progress).run();
}

}  // namespace hector
