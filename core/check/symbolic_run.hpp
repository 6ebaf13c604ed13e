// One path of the program, run on unknown inputs.
//
// Only integers are ever arbitrary, so a path fixes the shape of the heap. Quantifiers and closures then
// unfold over its objects, and every formula becomes plain arithmetic over the inputs, which the solver can
// decide exactly.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/program/program.hpp"
#include "logic/budget.hpp"

namespace hector {

class SymbolicRun {
 public:
  // In the first state, with the entry method's precondition assumed.
  SymbolicRun(const Program& program, const Budget& budget);

  LocationId location() const { return stack_.back().location; }
  bool is_outermost() const { return stack_.size() == 1; }

  // `expr` in the current state, over the inputs. A reference becomes the number of its object, null 0.
  Expr ground(Expr expr) const;
  void assume(Expr grounded);
  // Performs the edge's action. The caller has assumed its guard, and found it not plainly false.
  void take(EdgeId id);

  const std::vector<Expr>& conditions() const { return conditions_; }
  bool is_contradictory() const { return !conditions_.empty() && conditions_.back().is(Op::False); }
  // In the order of Counterexample::inputs.
  const std::vector<Expr>& inputs() const { return inputs_; }
  // Roughly, the words that a copy takes.
  std::size_t weight() const;

 private:
  class Grounding;
  struct Cell {
    bool live;
    std::vector<Expr> fields;
  };
  struct Activation {
    LocationId location;
    Expr result;  // The caller's variable that waits for it.
    std::vector<Expr> variables;
  };

  Expr new_input();
  Expr value(Expr term);
  Cell& cell(Expr object);
  void set(Expr variable, Expr value);
  void push(MethodId method, std::vector<Expr> arguments, Expr result);

  const Program* program_;
  const Budget* budget_;
  std::vector<Activation> stack_;
  std::vector<Expr> globals_;
  std::vector<Cell> heap_;
  std::vector<Expr> conditions_;
  std::vector<Expr> inputs_;
  std::uint32_t unknowns_ = 0;
};

}  // namespace hector
