#include "logic/solver/solver.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <unordered_map>

#include "logic/solver/encoding.hpp"

namespace hector {
namespace {

// Interrupts a query when the budget runs out. Parts of Z3's nonlinear arithmetic do not count their work,
// so it also ends any one query that takes a tenth of the whole time limit, or a second if that is more.
class Watchdog {
 public:
  Watchdog(z3::context& context, const Budget& budget)
      : context_(context),
        budget_(budget),
        patience_(std::max(1.0, budget.limits().seconds / 10)),
        thread_([this](const std::stop_token& stop) { watch(stop); }) {}

  void arm() {
    const std::lock_guard lock(mutex_);
    deadline_ = budget_.elapsed_seconds() + patience_;
    armed_ = true;
  }

  // Whether it has interrupted. The context may then refuse any further work.
  bool disarm() {
    const std::lock_guard lock(mutex_);
    armed_ = false;
    return fired_;
  }

 private:
  void watch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (
        !wake_.wait_for(lock, stop, std::chrono::milliseconds(20), [&] { return stop.stop_requested(); })) {
      if (armed_ && (budget_.reached() || budget_.elapsed_seconds() > deadline_)) {
        fired_ = true;
        context_.interrupt();
      }
    }
  }

  z3::context& context_;
  const Budget& budget_;
  double patience_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  double deadline_ = 0;
  bool armed_ = false;
  bool fired_ = false;
  std::jthread thread_;
};

}  // namespace

class Solver::Session {
 public:
  Session(const Budget& budget, unsigned effort)
      : encode_(context_), solver_(context_, z3::solver::simple()), watchdog_(context_, budget) {
    z3::params parameters(context_);
    parameters.set("rlimit", effort);
    parameters.set("ctrl_c", false);  // Or Z3 would take over SIGINT during each query.
    solver_.set(parameters);
    solver_.add(encode_.background());
  }

  // Empty if the session was interrupted or failed, and must be replaced.
  std::optional<Answer> ask(std::span<const Expr> formulae, std::span<const Expr> tracked,
                            std::span<const Expr> unknowns) {
    std::optional<Answer> answer;
    watchdog_.arm();
    try {
      solver_.push();
      answer = decide(formulae, tracked, unknowns);
      solver_.pop();
    } catch (const z3::exception&) {
      answer.reset();
    }
    return watchdog_.disarm() ? std::nullopt : answer;
  }

 private:
  Answer decide(std::span<const Expr> formulae, std::span<const Expr> tracked,
                std::span<const Expr> unknowns) {
    for (const Expr formula : formulae) solver_.add(encode_(formula));
    z3::expr_vector switches(context_);
    for (const Expr formula : tracked) {
      switches.push_back(context_.bool_const(("s" + std::to_string(switches.size())).c_str()));
      solver_.add(z3::implies(switches.back(), encode_(formula)));
    }
    Answer answer;
    const z3::check_result result = solver_.check(switches);
    if (result == z3::unsat) {
      answer.result = Satisfiability::Unsat;
      for (const z3::expr& used : solver_.unsat_core()) {
        answer.core.push_back(tracked[std::stoul(used.decl().name().str().substr(1))]);
      }
    } else if (result == z3::sat) {
      answer.result = Satisfiability::Sat;
      if (unknowns.empty()) return answer;
      const z3::model model = solver_.get_model();
      for (const Expr unknown : unknowns) {
        std::string digits;
        if (!model.eval(encode_(unknown), true).is_numeral(digits)) return {};
        answer.values.push_back(Integer::parse(digits));
      }
    }
    return answer;
  }

  z3::context context_;
  Encoding encode_;
  z3::solver solver_;
  Watchdog watchdog_;
};

struct Solver::Cache {
  std::unordered_map<std::pair<std::vector<Expr>, std::vector<Expr>>, Answer, Hash> answers;
};

Solver::Solver(const Budget& budget, unsigned effort)
    : budget_(budget), effort_(effort), cache_(std::make_unique<Cache>()) {}

Solver::~Solver() = default;

Solver::Answer Solver::ask(std::span<const Expr> formulae, std::span<const Expr> tracked,
                           std::span<const Expr> unknowns) {
  budget_.poll();
  if (std::ranges::any_of(formulae, [](Expr formula) { return formula.is(Op::False); })) {
    return {Satisfiability::Unsat};
  }
  if (tracked.empty() && std::ranges::all_of(formulae, &Expr::is_constant) &&
      std::ranges::all_of(unknowns, [](Expr unknown) { return unknown.is(Op::Input); })) {
    return {Satisfiability::Sat, {}, std::vector<Integer>(unknowns.size())};
  }
  if (!session_) session_ = std::make_unique<Session>(budget_, effort_);
  ++statistics_.queries;
  std::optional<Answer> answer = session_->ask(formulae, tracked, unknowns);
  if (!answer) {
    session_.reset();
    budget_.poll();
    answer.emplace();
  }
  if (answer->result == Satisfiability::Unknown) ++statistics_.unknowns;
  return *answer;
}

const Solver::Answer& Solver::check(std::vector<Expr> formulae, std::vector<Expr> tracked) {
  sort_unique(formulae);
  sort_unique(tracked);
  std::pair query(std::move(formulae), std::move(tracked));
  if (const auto known = cache_->answers.find(query); known != cache_->answers.end()) {
    ++statistics_.cache_hits;
    return known->second;
  }
  Answer answer = ask(query.first, query.second, {});
  return cache_->answers.emplace(std::move(query), std::move(answer)).first->second;
}

Solver::Answer Solver::solve(std::span<const Expr> formulae, std::span<const Expr> unknowns) {
  return ask(formulae, {}, unknowns);
}

}  // namespace hector
