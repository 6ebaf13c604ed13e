#include "core/program/interpreter.hpp"

#include <algorithm>
#include <stdexcept>

namespace hector {
namespace {

Datum zero(Sort sort) { return sort == Sort::Ref ? Datum(ObjectId::Null) : Datum(Integer(0)); }

std::vector<Datum> zeros(std::span<const Symbol* const> symbols) {
  std::vector<Datum> values;
  values.reserve(symbols.size());
  for (const Symbol* symbol : symbols) values.push_back(zero(symbol->sort));
  return values;
}

void write(ConcreteState& state, Expr variable, Datum value) {
  const Symbol& symbol = variable.symbol();
  (symbol.kind == Symbol::Kind::Global ? state.globals : state.stack.back().variables)[symbol.slot] =
      std::move(value);
}

class Evaluation {
 public:
  Evaluation(const ConcreteState& state, const Budget& budget, std::vector<ObjectId> bound = {})
      : state_(state), budget_(budget), bound_(std::move(bound)) {}

  Datum value(Expr term) {
    switch (term.op()) {
      case Op::Number: return term.number();
      case Op::Null: return ObjectId::Null;
      case Op::Variable: return variable(term);
      case Op::Bound: return bound_[bound_.size() - 1 - term.index()];
      case Op::Field: return state_.heap[object(term[0])].fields[term.symbol().slot];
      case Op::IfThenElse: return value(term[holds(term[0]) ? 1 : 2]);
      default: return arithmetic(term.op(), number(term[0]), number(term[1]));
    }
  }

  bool holds(Expr formula) {
    const auto part_holds = [&](Expr part) { return holds(part); };
    switch (formula.op()) {
      case Op::True: return true;
      case Op::False: return false;
      case Op::Leaked: return !lost_objects(state_).empty();
      case Op::Allocated: return state_.heap[object(formula[0])].live;
      case Op::Equal: return value(formula[0]) == value(formula[1]);
      case Op::LessEqual: return number(formula[0]) <= number(formula[1]);
      case Op::Not: return !holds(formula[0]);
      case Op::And: return std::ranges::all_of(formula.args(), part_holds);
      case Op::Or: return std::ranges::any_of(formula.args(), part_holds);
      case Op::Iff: return holds(formula[0]) == holds(formula[1]);
      case Op::Forall:
        return std::ranges::all_of(domain(formula[0]),
                                   [&](ObjectId each) { return holds_of(formula[1], {each}); });
      case Op::Reach: return reaches(formula[0], object(formula[1]), object(formula[2]));
      case Op::Closure: return is_chained(formula, object(formula[2]), object(formula[3]));
      default: throw std::logic_error("a formula has no meaning in a single state");
    }
  }

 private:
  Integer number(Expr term) { return std::get<Integer>(value(term)); }
  ObjectId object(Expr term) { return std::get<ObjectId>(value(term)); }

  const Datum& variable(Expr term) const {
    const Symbol& symbol = term.symbol();
    if (term.time() == Time::Now) return state_.read(symbol);
    const Frame& frame = state_.stack.back();
    return (symbol.kind == Symbol::Kind::Global ? frame.entry_globals : frame.entry_variables)[symbol.slot];
  }

  bool holds_of(Expr formula, std::initializer_list<ObjectId> objects) {
    bound_.insert(bound_.end(), objects);
    const bool result = holds(formula);
    bound_.resize(bound_.size() - objects.size());
    return result;
  }

  std::vector<ObjectId> domain(Expr condition) {
    budget_.poll();
    std::vector<ObjectId> members;
    for (const ObjectId each : state_.heap.ids()) {
      if (holds_of(condition, {each})) members.push_back(each);
    }
    return members;
  }

  bool reaches(Expr successor, ObjectId source, ObjectId target) {
    bound_.push_back(source);
    for (std::size_t steps = 0; steps < state_.heap.size() && bound_.back() != target; ++steps) {
      const ObjectId next = object(successor);
      bound_.back() = next;
    }
    const bool arrived = bound_.back() == target;
    bound_.pop_back();
    return arrived;
  }

  bool is_chained(Expr closure, ObjectId source, ObjectId target) {
    if (closure.index() == 1 && source == target) return true;
    std::vector<ObjectId> unvisited = domain(closure[0]);
    if (std::ranges::count(unvisited, source) == 0) return false;
    for (std::vector<ObjectId> frontier{source}; !frontier.empty();) {
      const ObjectId from = frontier.back();
      frontier.pop_back();
      const auto next =
          std::ranges::partition(unvisited, [&](ObjectId to) { return !holds_of(closure[1], {from, to}); });
      if (std::ranges::count(next, target) != 0) return true;
      frontier.insert(frontier.end(), next.begin(), next.end());
      unvisited.erase(next.begin(), next.end());
    }
    return false;
  }

  const ConcreteState& state_;
  const Budget& budget_;
  std::vector<ObjectId> bound_;
};

}  // namespace

bool Interpreter::holds(const ConcreteState& state, Expr formula, std::vector<ObjectId> bound) const {
  return Evaluation(state, budget_, std::move(bound)).holds(formula);
}

Datum Interpreter::value(const ConcreteState& state, Expr term) const {
  return Evaluation(state, budget_).value(term);
}

Valuation Interpreter::valuation(const ConcreteState& state, const Property& property) const {
  Valuation values;
  for (const Proposition& proposition : property.propositions) {
    values.push_back(holds(state, proposition.at(program_, state.location(), state.stack.size() == 1)));
  }
  return values;
}

void Interpreter::push_frame(ConcreteState& state, MethodId method, std::vector<Datum> arguments,
                             std::optional<EdgeId> call) const {
  std::vector<Datum> variables = zeros(program_.methods[method].variables);
  std::ranges::move(arguments, variables.begin());
  state.stack.push_back({program_.methods[method].start, call, variables, variables, state.globals});
}

std::optional<ConcreteState> Interpreter::start(std::span<const Integer> inputs) const {
  const Method& entry = program_.methods[program_.entry];
  ConcreteState state{.globals = zeros(program_.globals)};
  state.heap.add({false, zeros(program_.fields)});
  std::vector<Datum> arguments;
  std::size_t next = 0;
  for (const Symbol* parameter : entry.parameters()) {
    arguments.push_back(parameter->sort == Sort::Int ? inputs[next++] : zero(Sort::Ref));
  }
  push_frame(state, program_.entry, std::move(arguments), std::nullopt);
  if (!holds(state, entry.precondition)) return std::nullopt;
  return state;
}

bool Interpreter::is_enabled(const ConcreteState& state, EdgeId id) const {
  const Edge& edge = program_.edges[id];
  if (std::holds_alternative<Return>(edge.action) && state.stack.size() == 1) return false;
  return edge.from == state.location() && holds(state, edge.guard);
}

void Interpreter::take(ConcreteState& state, EdgeId id, const Integer& input) const {
  const Edge& edge = program_.edges[id];
  const auto object = [&](Expr term) -> Object& {
    return state.heap[std::get<ObjectId>(value(state, term))];
  };
  state.stack.back().location = edge.to;
  std::visit(
      Match{
          [](const Skip&) {},
          [&](const Assign& assign) { write(state, assign.target, value(state, assign.value)); },
          [&](const Havoc& havoc) { write(state, havoc.target, input); },
          [&](const Allocate& allocate) {
            write(state, allocate.target, state.heap.add({true, zeros(program_.fields)}));
          },
          [&](const Free& free) { object(free.object) = state.heap[ObjectId::Null]; },
          [&](const Load& load) { write(state, load.target, object(load.object).fields[load.field->slot]); },
          [&](const Store& store) {
            object(store.object).fields[store.field->slot] = value(state, store.value);
          },
          [&](const Call& call) {
            std::vector<Datum> arguments;
            arguments.reserve(call.arguments.size());
            for (const Expr argument : call.arguments) arguments.push_back(value(state, argument));
            push_frame(state, call.callee, std::move(arguments), id);
          },
          [&](const Return& leave) {
            const Expr target = written(program_.edges[state.stack.back().call.value()].action);
            Datum result;
            if (!target.empty())
              result = leave.value.empty() ? zero(target.sort()) : value(state, leave.value);
            state.stack.pop_back();
            if (!target.empty()) write(state, target, std::move(result));
          },
      },
      edge.action);
}

std::vector<ObjectId> lost_objects(const ConcreteState& state) {
  IdVector<ObjectId, bool> reached(state.heap.size(), false);
  std::vector<const std::vector<Datum>*> pending{&state.globals};
  for (const Frame& frame : state.stack) pending.push_back(&frame.variables);
  while (!pending.empty()) {
    const std::vector<Datum>& data = *pending.back();
    pending.pop_back();
    for (const Datum& datum : data) {
      const auto* object = std::get_if<ObjectId>(&datum);
      if (object == nullptr || reached[*object]) continue;
      reached[*object] = true;
      pending.push_back(&state.heap[*object].fields);
    }
  }
  std::vector<ObjectId> lost;
  for (const ObjectId object : state.heap.ids()) {
    if (state.heap[object].live && !reached[object]) lost.push_back(object);
  }
  return lost;
}

}  // namespace hector
