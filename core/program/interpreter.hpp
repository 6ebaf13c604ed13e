// The concrete semantics. Every `unsafe` is a run of this interpreter, and every module is tested against it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "core/program/program.hpp"
#include "core/program/property.hpp"
#include "logic/budget.hpp"

namespace hector {

// Objects are numbered from 1 in the order of allocation, and a number is never used again.
enum class ObjectId : std::uint32_t { Null };

using Datum = std::variant<Integer, ObjectId>;

struct Object {
  bool live = false;
  std::vector<Datum> fields;  // All 0 or null unless it is live.
};

struct Frame {
  LocationId location;
  std::optional<EdgeId> call;  // The edge that made this frame.
  std::vector<Datum> variables;
  // What `old` reads.
  std::vector<Datum> entry_variables;
  std::vector<Datum> entry_globals;
};

struct ConcreteState {
  std::vector<Frame> stack;
  std::vector<Datum> globals;
  IdVector<ObjectId, Object> heap;  // Null is an object that never lived.

  LocationId location() const { return stack.back().location; }
  const Datum& read(const Symbol& variable) const {
    return (variable.kind == Symbol::Kind::Global ? globals : stack.back().variables)[variable.slot];
  }
};

class Interpreter {
 public:
  Interpreter(const Program& program, const Budget& budget) : program_(program), budget_(budget) {}

  // `inputs` has a value for each integer parameter of the entry method. Empty if they break its
  // precondition.
  std::optional<ConcreteState> start(std::span<const Integer> inputs) const;

  // The entry method's return is never enabled: it ends the run and adds no state.
  bool is_enabled(const ConcreteState& state, EdgeId id) const;
  // Takes an enabled edge. A Havoc assigns `input`.
  void take(ConcreteState& state, EdgeId id, const Integer& input = 0) const;

  // `bound` gives the open variables their objects, #0 last.
  bool holds(const ConcreteState& state, Expr formula, std::vector<ObjectId> bound = {}) const;
  Datum value(const ConcreteState& state, Expr term) const;
  Valuation valuation(const ConcreteState& state, const Property& property) const;

 private:
  void push_frame(ConcreteState& state, MethodId method, std::vector<Datum> arguments,
                  std::optional<EdgeId> call) const;

  const Program& program_;
  const Budget& budget_;
};

// The live objects that no global and no variable on the call stack leads to.
std::vector<ObjectId> lost_objects(const ConcreteState& state);

}  // namespace hector
