#include "core/program/interpreter.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "core/program/shortcuts.hpp"

namespace hector {
namespace {

// High enough for `pointer_at`, and unlike any number that a program is likely to hold.
constexpr Wide first_address = 0x1A3C5000;
static_assert(first_address >> lowest_address_bit != 0);

class Evaluation {
 public:
  Evaluation(const ConcreteState& state, const Budget& budget, std::vector<ObjectId>* bound = nullptr)
      : state_(state), locals_(state.stack.back().variables.data()), budget_(budget), bound_(bound) {}

  // Most terms are leaves, and those take no call.
  Datum value(Expr term) {
    if (term.is(Op::Number)) return term.number();
    if (term.is(Op::Variable) && term.time() == Time::Now) {
      const Symbol& symbol = term.symbol();
      return symbol.kind == Symbol::Kind::Global ? state_.globals[symbol.slot] : locals_[symbol.slot];
    }
    return compound(term);
  }

  bool holds(Expr formula) {
    switch (formula.op()) {
      case Op::True: return true;
      case Op::False: return false;
      case Op::Equal: return value(formula[0]) == value(formula[1]);
      case Op::LessEqual: return value(formula[0]) <= value(formula[1]);
      case Op::Not: return !holds(formula[0]);
      case Op::And:
      case Op::Or:
        for (const Expr part : formula.args()) {
          if (holds(part) == formula.is(Op::Or)) return formula.is(Op::Or);
        }
        return formula.is(Op::And);
      case Op::Iff: return holds(formula[0]) == holds(formula[1]);
      default: return holds_of_heap(formula);
    }
  }

 private:
  Datum compound(Expr term) {
    switch (term.op()) {
      case Op::Add: return value(term[0]) + value(term[1]);
      case Op::Subtract: return value(term[0]) - value(term[1]);
      case Op::Multiply: return value(term[0]) * value(term[1]);
      case Op::Wrap: return value(term[0]).wrapped(term.width());
      case Op::IfThenElse: return value(term[holds(term[0]) ? 1 : 2]);
      case Op::Null: return 0;
      case Op::Object: return pointer_to(ObjectId{term.index()});
      case Op::Field: return object(term[0]).fields[term.symbol().slot];
      case Op::Advance: return advanced(value(term[0]), value(term[1]));
      case Op::Base: return pointer_to(object_of(value(term[0])));
      case Op::Offset: return Integer::of(offset_of(value(term[0])));
      default: return rare(term);
    }
  }

  [[gnu::noinline]] Datum rare(Expr term) {
    const Frame& frame = state_.stack.back();
    switch (term.op()) {
      case Op::Variable:
        return (term.symbol().kind == Symbol::Kind::Global ? frame.entry_globals : frame.entry_variables)
            .at(term.symbol().slot);
      case Op::Bound:
        return bound_values_.size() > term.index()
                   ? bound_values_[bound_values_.size() - 1 - term.index()]
                   : pointer_to(
                         bound_->rbegin()[static_cast<std::ptrdiff_t>(term.index() - bound_values_.size())]);
      case Op::PointerAt: return state_.pointer_at(value(term[0]));
      case Op::Read: return state_.load(value(term[0]), term.sort(), term.width());
      case Op::Address: {
        const Object& addressed = object(term[0]);
        if (Integer::of(addressed.address) > term.width().greatest())
          throw LimitReached(Limit::Size, "a run's objects do not fit its address space");
        return Integer::of(addressed.address);
      }
      default: return compute(term, value(term[0]), value(term[1]));
    }
  }

  [[gnu::noinline]] bool holds_of_heap(Expr formula) {
    switch (formula.op()) {
      case Op::Leaked: return !lost_objects(state_).empty();
      case Op::Allocated: return object(formula[0]).live;
      case Op::Forall:
        return std::ranges::all_of(domain(formula[0]),
                                   [&](const Datum& each) { return holds_of(formula[1], {each}); });
      case Op::Reach: return reaches(formula[0], value(formula[1]), value(formula[2]));
      case Op::Closure: return is_chained(formula, value(formula[2]), value(formula[3]));
      default: throw std::logic_error("a formula has no meaning in a single state");
    }
  }

  const Object& object(Expr term) { return state_.heap[object_of(value(term))]; }

  bool holds_of(Expr formula, std::initializer_list<Datum> objects) {
    bound_values_.insert(bound_values_.end(), objects);
    const bool result = holds(formula);
    bound_values_.resize(bound_values_.size() - objects.size());
    return result;
  }

  std::vector<Datum> domain(Expr condition) {
    budget_.poll();
    std::vector<Datum> members;
    for (const ObjectId each : state_.heap.ids()) {
      if (holds_of(condition, {pointer_to(each)})) members.push_back(pointer_to(each));
    }
    return members;
  }

  bool reaches(Expr successor, Datum at, const Datum& target) {
    for (std::set<Datum> seen; at != target && seen.insert(at).second;) {
      bound_values_.push_back(at);
      at = value(successor);
      bound_values_.pop_back();
    }
    return at == target;
  }

  bool is_chained(Expr closure, const Datum& source, const Datum& target) {
    if (closure.index() == 1 && source == target) return true;
    std::vector<Datum> unvisited = domain(closure[0]);
    if (std::ranges::count(unvisited, source) == 0) return false;
    for (std::vector<Datum> frontier{source}; !frontier.empty();) {
      const Datum from = frontier.back();
      frontier.pop_back();
      const auto next = std::ranges::partition(
          unvisited, [&](const Datum& to) { return !holds_of(closure[1], {from, to}); });
      if (std::ranges::count(next, target) != 0) return true;
      frontier.insert(frontier.end(), next.begin(), next.end());
      unvisited.erase(next.begin(), next.end());
    }
    return false;
  }

  const ConcreteState& state_;
  const Datum* locals_;
  const Budget& budget_;
  const std::vector<ObjectId>* bound_;  // Around the whole formula.
  std::vector<Datum> bound_values_;
};

void add_statics(ConcreteState& state, const Machine& machine, Evaluation evaluation) {
  state.next_address = first_address;
  for (const StaticObject& each : machine.statics) {
    const ObjectId id =
        state.add_object(each.size, each.alignment, each.is_writable, index(each.kind), !each.is_arbitrary);
    if (each.is_arbitrary) state.heap[id].bytes = Bytes(each.size, {id}, ObjectId{machine.unresolved});
  }
  for (std::uint32_t i = 0; i < machine.statics.size(); ++i) {
    for (const auto& [offset, width, value] : machine.statics[i].pieces)
      state.store(pointer_to(ObjectId{i + 1}, offset), evaluation.value(value), value.sort(), width);
  }
}

}  // namespace

// The shortcuts of each edge, made when its location is first reached.
class Interpreter::Plans {
 public:
  struct Plan {
    Shortcuts::Code guard;
    std::uint32_t operands = 0;  // Where the codes of its action's operands start.
    bool is_fault = false;
    bool is_rest = false;  // It is enabled if the edges before it that lead to no error are not.
    bool is_made = false;
  };

  Plans(const Program& program, const Budget& budget)
      : program_(program), budget_(budget), plans_(program.edges.size()) {}

  const Plan& operator[](EdgeId id) {
    if (!plans_[id].is_made) [[unlikely]]
      make(program_.edges[id].from);
    return plans_[id];
  }

  bool holds(const ConcreteState& state, EdgeId id) {
    Wide result = 0;
    if (shortcuts_.run((*this)[id].guard, state, result)) [[likely]]
      return result != 0;
    return Evaluation(state, budget_).holds(program_.edges[id].guard);
  }

  // `term` is the edge's operand number `i`.
  Datum operand(const ConcreteState& state, EdgeId id, std::size_t i, Expr term) {
    Wide result = 0;
    if (shortcuts_.run(codes_[(*this)[id].operands + i], state, result)) [[likely]]
      return Integer::of(result);
    return Evaluation(state, budget_).value(term);
  }

 private:
  [[gnu::noinline]] void make(LocationId location) {
    Expr earlier;
    for (const EdgeId id : program_.locations[location].outgoing) {
      const Edge& edge = program_.edges[id];
      Plan& plan = plans_[id];
      plan = {shortcuts_.compile(edge.guard), static_cast<std::uint32_t>(codes_.size()),
              program_.locations[edge.to].fault != Fault::None,
              edge.guard.is(Op::True) || (!earlier.empty() && edge.guard == !earlier), true};
      if (!plan.is_fault && !std::holds_alternative<Return>(edge.action)) earlier = edge.guard;
      for (const Expr term : operands(edge.action)) codes_.push_back(shortcuts_.compile(term));
    }
  }

  const Program& program_;
  const Budget& budget_;
  Shortcuts shortcuts_;
  IdVector<EdgeId, Plan> plans_;
  std::vector<Shortcuts::Code> codes_;
};

Interpreter::Interpreter(const Program& program, const Budget& budget, bool remembers_entry)
    : program_(program),
      budget_(budget),
      remembers_entry_(remembers_entry),
      plans_(std::make_unique<Plans>(program, budget)) {}

Interpreter::~Interpreter() = default;

// One action.
class Interpreter::Performance {
 public:
  Performance(const Interpreter& interpreter, ConcreteState& state, EdgeId edge, const Integer& input)
      : interpreter_(interpreter), state_(state), edge_(edge), input_(input) {}

  void operator()(const Skip& /*skip*/) {}
  void operator()(const Assign& assign) { write(assign.target, operand(0, assign.value)); }
  void operator()(const Havoc& havoc) { write(havoc.target, input_.wrapped(havoc.target.width())); }
  void operator()(const Load& load) { write(load.target, object(load.object).fields[load.field->slot]); }
  void operator()(const Store& store) { object(store.object).fields[store.field->slot] = value(store.value); }

  void operator()(const Allocate& allocate) {
    write(allocate.target,
          pointer_to(allocate.size.empty() ? state_.heap.add({true, state_.heap[ObjectId::Null].fields})
                                           : state_.add_object(value(allocate.size), allocate.alignment, true,
                                                               allocate.kind, false)));
  }

  void operator()(const Free& free) {
    const ObjectId id = object_of(value(free.object));
    if (state_.program->machine && state_.kind(id) == ObjectKind::Heap) --state_.live_blocks;
    Object& freed = state_.heap[id];
    freed.live = false;
    freed.bytes = {};
    std::ranges::fill(freed.fields, 0);
  }

  void operator()(const LoadBytes& load) {
    write(load.target, state_.load(operand(0, load.pointer), load.target.sort(), load.target.width()));
  }

  void operator()(const StoreBytes& store) {
    state_.store(operand(0, store.pointer), operand(1, store.value), store.value.sort(), store.width);
  }

  void operator()(const CopyBytes& copy) {
    object(copy.pointer)
        .bytes.copy(place(copy.pointer), place_of(value(copy.count)), object(copy.value).bytes,
                    place(copy.value), *state_.blanks);
  }

  void operator()(const FillBytes& fill) {
    object(fill.pointer)
        .bytes.fill(place(fill.pointer), place_of(value(fill.count)),
                    static_cast<std::uint8_t>(value(fill.value).word()), *state_.blanks);
  }

  void operator()(const Scramble& scramble) {
    write(scramble.target, state_.scramble(value(scramble.pointer), value(scramble.value) == 0) ? 1 : 0);
  }

  void operator()(const Call& call) {
    std::vector<Datum> variables(state_.program->methods[call.callee].variables.size());
    for (std::size_t i = 0; i < call.arguments.size(); ++i) variables[i] = operand(i, call.arguments[i]);
    interpreter_.push_frame(state_, call.callee, std::move(variables), edge_);
  }

  void operator()(const Return& leave) {
    const Expr target = std::get<Call>(state_.program->edges[state_.stack.back().call.value()].action).target;
    Datum result = target.empty() || leave.value.empty() ? 0 : operand(0, leave.value);
    state_.stack.pop_back();
    if (!target.empty()) write(target, std::move(result));
  }

 private:
  Datum value(Expr term) const { return interpreter_.value(state_, term); }
  Datum operand(std::size_t i, Expr term) const {
    return interpreter_.plans_->operand(state_, edge_, i, term);
  }
  Object& object(Expr pointer) { return state_.heap[object_of(value(pointer))]; }
  std::int64_t place(Expr pointer) { return place_of(Integer::of(offset_of(value(pointer)))); }

  void write(Expr variable, Datum datum) {
    const Symbol& symbol = variable.symbol();
    (symbol.kind == Symbol::Kind::Global ? state_.globals : state_.stack.back().variables)[symbol.slot] =
        std::move(datum);
  }

  const Interpreter& interpreter_;
  ConcreteState& state_;
  EdgeId edge_;
  const Integer& input_;
};

bool Interpreter::holds(const ConcreteState& state, Expr formula, std::vector<ObjectId> bound) const {
  return Evaluation(state, budget_, &bound).holds(formula);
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

void Interpreter::push_frame(ConcreteState& state, MethodId method, std::vector<Datum> variables,
                             std::optional<EdgeId> call) const {
  Frame& frame = state.stack.emplace_back(Frame{program_.methods[method].start, call, std::move(variables)});
  if (!remembers_entry_) return;
  frame.entry_variables = frame.variables;
  frame.entry_globals = state.globals;
}

std::optional<ConcreteState> Interpreter::start(const Inputs& inputs) const {
  const Method& entry = program_.methods[program_.entry];
  ConcreteState state{.program = &program_,
                      .blanks = std::make_shared<const Inputs>(Inputs{{}, inputs.bytes, inputs.noise}),
                      .globals = std::vector<Datum>(program_.globals.size())};
  state.heap.add({false, std::vector<Datum>(program_.fields.size())});
  std::vector<Datum> variables(entry.variables.size());
  std::size_t next = 0;
  for (const Symbol* parameter : entry.parameters()) {
    if (parameter->sort == Sort::Int) variables[parameter->slot] = inputs.values.at(next++);
  }
  push_frame(state, program_.entry, std::move(variables), std::nullopt);
  if (program_.machine) add_statics(state, *program_.machine, {state, budget_});
  if (!holds(state, entry.precondition)) return std::nullopt;
  return state;
}

bool Interpreter::is_enabled(const ConcreteState& state, EdgeId id) const {
  const Edge& edge = program_.edges[id];
  if (edge.from != state.location()) return false;
  if (std::holds_alternative<Return>(edge.action) && state.stack.size() == 1) return false;
  return plans_->holds(state, id);
}

std::optional<EdgeId> Interpreter::first_enabled(const ConcreteState& state) const {
  for (const EdgeId id : program_.locations[state.location()].outgoing) {
    const Plans::Plan& plan = (*plans_)[id];
    if (plan.is_fault || !(plan.is_rest || plans_->holds(state, id))) continue;
    if (state.stack.size() > 1 || !std::holds_alternative<Return>(program_.edges[id].action)) return id;
  }
  return std::nullopt;
}

void Interpreter::take(ConcreteState& state, EdgeId id, const Integer& input) const {
  const Edge& edge = program_.edges[id];
  state.stack.back().location = edge.to;
  Performance perform(*this, state, id, input);
  if (const auto* assign = std::get_if<Assign>(&edge.action)) return perform(*assign);
  if (!std::holds_alternative<Skip>(edge.action)) std::visit(perform, edge.action);
}

}  // namespace hector
