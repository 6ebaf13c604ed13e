// The wrapper around Z3. Making a solver costs a hundred times more than a small query, so one is kept, it
// is made only when a query first needs it, and answers are cached. One Solver serves one thread.
//
// Closures and floating-point operations reach Z3 uninterpreted: with them, `Sat` only means "not refuted".
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "logic/budget.hpp"
#include "logic/expr.hpp"

namespace hector {

enum class Satisfiability : std::uint8_t { Sat, Unsat, Unknown };

class Solver {
 public:
  // Z3's `rlimit` for one query. It counts work and not time, so answers repeat from run to run.
  static constexpr unsigned default_effort = 400'000;

  struct Answer {
    Satisfiability result = Satisfiability::Unknown;
    std::vector<Expr> core;       // If Unsat: the tracked formulae that the refutation used.
    std::vector<Integer> values;  // If Sat: the values asked for.
  };

  struct Statistics {
    std::size_t queries = 0;  // Those that reached Z3.
    std::size_t steps = 0;    // Z3's own count of its work on `solve` and on machine terms.
    std::size_t cache_hits = 0;
    std::size_t unknowns = 0;
  };

  explicit Solver(const Budget& budget, unsigned effort = default_effort);
  ~Solver();
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;

  // Whether all the formulae can hold at once. Both throw LimitReached when the budget runs out.
  const Answer& check(std::vector<Expr> formulae, std::vector<Expr> tracked = {});
  // Also gives a value to each integer term of `unknowns`. Not cached.
  Answer solve(std::span<const Expr> formulae, std::span<const Expr> unknowns);

  const Statistics& statistics() const { return statistics_; }

 private:
  class Session;
  struct Cache;

  Answer ask(std::span<const Expr> formulae, std::span<const Expr> tracked, std::span<const Expr> unknowns);

  const Budget& budget_;
  unsigned effort_;
  std::unique_ptr<Session> session_;
  std::unique_ptr<Cache> cache_;
  Statistics statistics_;
};

}  // namespace hector
