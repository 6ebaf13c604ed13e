// The concrete interpreter, in this process. A statement is a step that a temporal property sees, and may be
// several edges.
#include <benchmark/benchmark.h>

#include "core/frontend/load.hpp"
#include "core/program/interpreter.hpp"

namespace hector {
namespace {

// As a seeded run does when only assertions are checked.
void interpret(benchmark::State& measures, const std::string& name) {
  const std::shared_ptr<const Program> program = load_program({{HECTOR_WORKLOADS "/" + name + ".c"}});
  const Budget budget;
  const Interpreter interpreter(*program, budget, false);
  double statements = 0;
  double edges = 0;
  while (measures.KeepRunning()) {
    ConcreteState state = interpreter.start({}).value();
    std::int64_t taken = 0;
    std::int64_t silent = 0;
    for (; const std::optional<EdgeId> id = interpreter.first_enabled(state); ++taken) {
      interpreter.take(state, *id);
      silent += program->locations[state.location()].silent ? 1 : 0;
    }
    if (state.stack.size() != 1) return measures.SkipWithError("main did not return");
    statements += static_cast<double>(taken - silent);
    edges += static_cast<double>(taken);
  }
  measures.counters["statements"] = {statements, benchmark::Counter::kIsRate};
  measures.counters["edges"] = {edges, benchmark::Counter::kIsRate};
}

BENCHMARK_CAPTURE(interpret, arithmetic, "arithmetic")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(interpret, sieve, "sieve")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(interpret, recursion, "recursion")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(interpret, lists, "lists")->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace hector
