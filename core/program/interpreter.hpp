// The concrete semantics. Every `unsafe` is a run of this interpreter, and every module is tested against it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/program/property.hpp"
#include "core/program/state.hpp"
#include "logic/budget.hpp"

namespace hector {

// Any member throws LimitReached for a number or a pointer that is too large to hold.
class Interpreter {
 public:
  // Without `remembers_entry`, calls are quicker and `old` cannot be read.
  Interpreter(const Program& program, const Budget& budget, bool remembers_entry = true)
      : program_(program), budget_(budget), remembers_entry_(remembers_entry) {}

  // `inputs` has a value for each integer parameter of the entry method. Empty if they break its
  // precondition.
  std::optional<ConcreteState> start(const Inputs& inputs) const;

  // The entry method's return is never enabled: it ends the run and adds no state.
  bool is_enabled(const ConcreteState& state, EdgeId id) const;
  // Takes an enabled edge. A Havoc assigns `input`, wrapped to its target's width.
  void take(ConcreteState& state, EdgeId id, const Integer& input = 0) const;

  // `bound` gives the open variables their objects, #0 last.
  bool holds(const ConcreteState& state, Expr formula, std::vector<ObjectId> bound = {}) const;
  Datum value(const ConcreteState& state, Expr term) const;
  Valuation valuation(const ConcreteState& state, const Property& property) const;

 private:
  class Performance;
  void push_frame(ConcreteState& state, MethodId method, std::vector<Datum> variables,
                  std::optional<EdgeId> call) const;

  const Program& program_;
  const Budget& budget_;
  bool remembers_entry_;
};

}  // namespace hector
