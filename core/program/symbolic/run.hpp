// One path of the program, run on unknown inputs with nothing abstracted.
//
// Every pointer's object is known: where it depends on inputs, the path splits. So quantifiers and closures
// unfold over the objects, and every formula becomes arithmetic over the inputs.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "core/program/script.hpp"
#include "core/program/symbolic/store.hpp"
#include "logic/budget.hpp"

namespace hector {

// Any member throws LimitReached; with Limit::Size, only this path cannot be followed.
class SymbolicRun {
 public:
  // In the first state. The entry method's precondition is not yet assumed.
  SymbolicRun(const Program& program, Oracle& oracle, const Budget& budget);

  LocationId location() const { return stack_.back().location; }
  bool is_outermost() const { return stack_.size() == 1; }
  std::size_t steps() const { return steps_; }
  // What a copy costs, in steps.
  std::size_t weight() const { return store_.weight() + stack_.size() + choices_.pages() + inputs_.pages(); }

  PathCondition& condition() { return store_.condition(); }
  const PathCondition& condition() const { return store_.condition(); }
  // The formula in the current state, over the inputs.
  Expr ground(Expr formula);
  const Term& read(const Symbol& variable) const {
    return (variable.kind == Symbol::Kind::Global ? *globals_ : *stack_.back().variables)[variable.slot];
  }

  // Performs the action of an edge whose guard is assumed. `is_choice` says that a script must name the edge.
  // If the path splits, the others are added to `others`, having taken it too. False if some had to be left
  // out.
  bool take(EdgeId id, bool is_choice, std::vector<SymbolicRun>& others);

  // This path with the values at hand.
  Script script() const;

 private:
  class Grounding;
  class Performance;
  using Variables = std::vector<Term>;
  struct Activation {
    LocationId location;
    std::optional<EdgeId> call;
    std::shared_ptr<Variables> variables;
  };

  Term value(Expr term, const SymbolicStore::Split& split);
  Expr has_leak();
  Term new_input(Width width);
  void perform(EdgeId id, bool is_choice, const SymbolicStore::Split& split);

  const Program* program_;
  const Budget* budget_;
  SymbolicStore store_;
  std::vector<Activation> stack_;
  std::shared_ptr<Variables> globals_;
  SharedMap<Expr, 6> inputs_;  // In the order of Inputs::values.
  SharedMap<Script::Choice, 6> choices_;
  std::size_t steps_ = 0;
  bool may_have_leaked_ = false;
};

}  // namespace hector
