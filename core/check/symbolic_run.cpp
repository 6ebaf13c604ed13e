#include "core/check/symbolic_run.hpp"

#include <algorithm>
#include <numeric>

namespace hector {
namespace {

// A larger value gets a name, so that terms stay shallow however long the path is.
constexpr std::uint32_t largest_unnamed_term = 48;

std::size_t object_number(Expr reference) { return static_cast<std::size_t>(reference.number().word()); }

}  // namespace

class SymbolicRun::Grounding {
 public:
  explicit Grounding(const SymbolicRun& run) : run_(run), logic_(*run.program_->logic) {}

  Expr operator()(Expr e) {
    switch (e.op()) {
      case Op::Null: return reference(0);
      case Op::Bound: return reference(bound_[bound_.size() - 1 - e.index()]);
      case Op::Variable:
        return (e.symbol().kind == Symbol::Kind::Global ? run_.globals_
                                                        : run_.stack_.back().variables)[e.symbol().slot];
      case Op::Field: return run_.heap_[object(e[0])].fields[e.symbol().slot];
      case Op::Allocated: return logic_.boolean(run_.heap_[object(e[0])].live);
      case Op::Leaked: return logic_.boolean(has_leak());
      case Op::Forall: return every(e[1]);
      case Op::Reach: return logic_.boolean(reaches(e[0].symbol(), object(e[1]), object(e[2])));
      case Op::Closure: return chain(e[1], object(e[2]), object(e[3]), e.index() == 1);
      default: break;
    }
    std::vector<Expr> args;
    for (const Expr arg : e.args()) {
      args.push_back((*this)(arg));
      if (args.back().is(e.is(Op::And) ? Op::False : Op::True) && (e.is(Op::And) || e.is(Op::Or)))
        return args.back();
    }
    return rebuild(e, args);
  }

 private:
  Expr reference(std::size_t object) const { return logic_.number(static_cast<std::int64_t>(object)); }
  std::size_t object(Expr term) { return object_number((*this)(term)); }

  std::vector<std::size_t> live_objects() const {
    run_.budget_->poll();
    std::vector<std::size_t> live;
    for (std::size_t i = 0; i < run_.heap_.size(); ++i) {
      if (run_.heap_[i].live) live.push_back(i);
    }
    return live;
  }

  Expr with(Expr body, std::initializer_list<std::size_t> objects) {
    bound_.insert(bound_.end(), objects);
    const Expr result = (*this)(body);
    bound_.resize(bound_.size() - objects.size());
    return result;
  }

  Expr every(Expr body) {
    std::vector<Expr> cases;
    for (const std::size_t each : live_objects()) cases.push_back(with(body, {each}));
    return conjunction(logic_, cases);
  }

  bool reaches(const Symbol& link, std::size_t source, std::size_t target) const {
    for (std::size_t steps = 0; steps < run_.heap_.size() && source != target; ++steps) {
      source = object_number(run_.heap_[source].fields[link.slot]);
    }
    return source == target;
  }

  // Round k gives the condition under which at most k steps lead to each object.
  Expr chain(Expr step, std::size_t source, std::size_t target, bool reflexive) {
    if (reflexive && source == target) return logic_.boolean(true);
    if (!run_.heap_[source].live || !run_.heap_[target].live) return logic_.boolean(false);
    const std::vector<std::size_t> live = live_objects();
    std::vector<Expr> reached(run_.heap_.size(), logic_.boolean(false));
    std::vector<std::pair<std::size_t, Expr>> frontier{{source, logic_.boolean(true)}};
    for (std::size_t round = 0; round < live.size() && !frontier.empty(); ++round) {
      run_.budget_->poll();
      const std::vector<Expr> before = reached;
      for (const auto& [from, condition] : std::exchange(frontier, {})) {
        for (const std::size_t to : live) reached[to] = reached[to] || (condition && with(step, {from, to}));
      }
      for (const std::size_t to : live) {
        if (reached[to] != before[to]) frontier.emplace_back(to, reached[to]);
      }
    }
    return reached[target];
  }

  bool has_leak() const {
    const Program& program = *run_.program_;
    std::vector<bool> reached(run_.heap_.size());
    std::vector<std::size_t> pending;
    const auto scan = [&](const std::vector<const Symbol*>& symbols, const std::vector<Expr>& values) {
      for (const Symbol* symbol : symbols) {
        if (symbol->sort == Sort::Ref) pending.push_back(object_number(values[symbol->slot]));
      }
    };
    scan(program.globals, run_.globals_);
    for (const Activation& frame : run_.stack_)
      scan(program.method_at(frame.location).variables, frame.variables);
    while (!pending.empty()) {
      const std::size_t next = pending.back();
      pending.pop_back();
      if (!reached[next]) scan(program.fields, run_.heap_[next].fields);
      reached[next] = true;
    }
    return std::ranges::any_of(live_objects(), [&](std::size_t each) { return !reached[each]; });
  }

  const SymbolicRun& run_;
  Logic& logic_;
  std::vector<std::size_t> bound_;
};

SymbolicRun::SymbolicRun(const Program& program, const Budget& budget)
    : program_(&program),
      budget_(&budget),
      globals_(program.globals.size(), program.logic->number(0)),
      heap_{{false, std::vector<Expr>(program.fields.size(), program.logic->number(0))}} {
  const Method& entry = program.methods[program.entry];
  std::vector<Expr> arguments;
  for (const Symbol* parameter : entry.parameters()) {
    arguments.push_back(parameter->sort == Sort::Int ? new_input() : program.logic->number(0));
  }
  push(program.entry, std::move(arguments), {});
  assume(ground(entry.precondition));
}

Expr SymbolicRun::ground(Expr expr) const { return expr.is(Op::True) ? expr : Grounding(*this)(expr); }

void SymbolicRun::assume(Expr grounded) {
  if (!grounded.is(Op::True) && !is_contradictory()) conditions_.push_back(grounded);
}

std::size_t SymbolicRun::weight() const {
  return globals_.size() + conditions_.size() + inputs_.size() +
         heap_.size() * (4 + program_->fields.size()) + stack_.size() * (4 + stack_.back().variables.size());
}

Expr SymbolicRun::new_input() { return inputs_.emplace_back(program_->logic->input(unknowns_++)); }

Expr SymbolicRun::value(Expr term) {
  const Expr grounded = ground(term);
  if (grounded.size() <= largest_unnamed_term) return grounded;
  const Expr name = program_->logic->input(unknowns_++);
  assume(equal(name, grounded));
  return name;
}

SymbolicRun::Cell& SymbolicRun::cell(Expr object) { return heap_[object_number(ground(object))]; }

void SymbolicRun::set(Expr variable, Expr value) {
  const Symbol& symbol = variable.symbol();
  (symbol.kind == Symbol::Kind::Global ? globals_ : stack_.back().variables)[symbol.slot] = value;
}

void SymbolicRun::push(MethodId method, std::vector<Expr> arguments, Expr result) {
  arguments.resize(program_->methods[method].variables.size(), program_->logic->number(0));
  stack_.push_back({program_->methods[method].start, result, std::move(arguments)});
}

void SymbolicRun::take(EdgeId id) {
  const Edge& edge = program_->edges[id];
  Logic& logic = *program_->logic;
  stack_.back().location = edge.to;
  std::visit(
      Match{
          [](const Skip&) {},
          [&](const Assign& assign) { set(assign.target, value(assign.value)); },
          [&](const Havoc& havoc) { set(havoc.target, new_input()); },
          [&](const Allocate& allocate) {
            set(allocate.target, logic.number(std::ssize(heap_)));
            heap_.push_back({true, heap_.front().fields});
          },
          [&](const Free& free) { cell(free.object) = heap_.front(); },
          [&](const Load& load) { set(load.target, cell(load.object).fields[load.field->slot]); },
          [&](const Store& store) { cell(store.object).fields[store.field->slot] = value(store.value); },
          [&](const Call& call) {
            std::vector<Expr> arguments = call.arguments;
            for (Expr& argument : arguments) argument = value(argument);
            push(call.callee, std::move(arguments), call.target);
          },
          [&](const Return& leave) {
            const Expr result = leave.value.empty() ? logic.number(0) : value(leave.value);
            const Expr target = stack_.back().result;
            stack_.pop_back();
            if (!target.empty()) set(target, result);
          },
      },
      edge.action);
}

}  // namespace hector
