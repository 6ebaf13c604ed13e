#include "cli/builds.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hector::cli {
namespace {

void add_new(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  for (const std::string& line : more) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  }
}

Outcome labelled(Outcome outcome, const Build& build) {
  for (Result& result : outcome.results) {
    if (result.verdict != Verdict::Safe)
      result.reason +=
          fmt::format(" (when {} is built {})", build.varying.filename().string(), build.difference);
    result.proof.reset();
    result.uncertified = "the program is built in several ways";
  }
  return outcome;
}

// What holds of both.
Outcome merged(Outcome shown, Outcome other) {
  if (other.verdict() > shown.verdict()) std::swap(shown, other);
  for (const Result& each : other.results) {
    const auto same = std::ranges::find(shown.results, each.property, &Result::property);
    // Its trace and its model are of another program.
    const Result bare{.property = each.property,
                      .verdict = each.verdict,
                      .reason = each.reason,
                      .specification = each.specification,
                      .decided_by = each.decided_by,
                      .uncertified = each.uncertified};
    if (same == shown.results.end()) {
      shown.results.push_back(bare);
    } else if (each.verdict > same->verdict ||
               (each.verdict == same->verdict && same->has_nothing_to_check && !each.has_nothing_to_check)) {
      *same = bare;
    }
  }
  add_new(shown.assumptions, other.assumptions);
  add_new(shown.warnings, other.warnings);
  add_new(shown.unchecked, other.unchecked);
  shown.statistics.states += other.statistics.states;
  shown.statistics.solver_queries += other.statistics.solver_queries;
  shown.statistics.rounds += other.statistics.rounds;
  shown.statistics.seconds = std::max(shown.statistics.seconds, other.statistics.seconds);
  return shown;
}

// A proof for some of the builds is none for the program.
Outcome with_builds_left(Outcome outcome, const Build& next) {
  for (Result& result : outcome.results) {
    if (result.verdict != Verdict::Safe) continue;
    result = {.property = result.property,
              .reason = fmt::format("it was not checked for {} built {}", next.varying.filename().string(),
                                    next.difference),
              .specification = result.specification};
  }
  return outcome;
}

}  // namespace

Outcome check_builds(const std::vector<Build>& builds,
                     const std::function<Outcome(const Build&, const Progress&)>& check_one, Budget& budget,
                     const Progress& progress) {
  if (builds.size() == 1) return check_one(builds[0], progress);
  std::optional<Outcome> known;
  for (std::size_t i = 0;; ++i) {
    const auto with_known = [&](const Outcome& outcome) {
      return known ? merged(*known, labelled(outcome, builds[i])) : labelled(outcome, builds[i]);
    };
    const auto in_all = [&](Outcome outcome) {
      return i + 1 < builds.size() ? with_builds_left(std::move(outcome), builds[i + 1]) : outcome;
    };
    const double now = budget.elapsed_seconds();
    const Budget::Slice slice(budget,
                              now + (budget.limits().seconds - now) / static_cast<double>(builds.size() - i));
    known = with_known(check_one(builds[i], [&](const Outcome& so_far, bool has_new_result) {
      progress(has_new_result ? in_all(with_known(so_far)) : so_far, has_new_result);
    }));
    if (i + 1 == builds.size() || known->verdict() == Verdict::Unsafe) return in_all(std::move(*known));
  }
}

}  // namespace hector::cli
