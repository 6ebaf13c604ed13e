#include "modules/constants/constants.hpp"

#include <algorithm>

#include "logic/printer.hpp"
#include "logic/rewrite.hpp"
#include "modules/constants/environments.hpp"

namespace hector {
namespace {

using constants::Environments;

// The variable and the constant that a conjunct equates, if it does.
std::optional<std::pair<Expr, Expr>> as_binding(Expr formula) {
  if (!formula.is(Op::Equal) || !formula[0].is(Op::Variable) || formula[0].time() != Time::Now ||
      !formula[1].is_constant()) {
    return std::nullopt;
  }
  return std::pair(formula[0], formula[1]);
}

// A value is the pair of two environments: the globals', and the current method's.
class Constants final : public Module {
 public:
  explicit Constants(const Program& program) : program_(program), logic_(*program.logic) {
    pairs_.intern({});
  }

  Values initial(const Step& start) override {
    Point point{Value{}, start.to()};
    for (const Symbol* parameter : program_.method_at(start.to()).parameters()) {
      if (parameter->sort == Sort::Int) set(point, *parameter, {});
    }
    if (!assume(point, program_.method_at(start.to()).precondition, nullptr)) return {};
    return {point.value};
  }

  Values successors(Value before, const Step& step, Inbox& inbox) override {
    Point point{before, step.from()};
    if (!assume(point, step.guard().expr, &inbox)) return {};
    if (const Expr target = step.target(); !target.empty()) {
      set(point, target.symbol(), constant(point, step.precondition({target}).expr, &inbox));
    }
    return {point.value};
  }

  Values enter(Value caller, const Step& step, Inbox& inbox) override {
    Point point{caller, step.from()};
    if (!assume(point, step.guard().expr, &inbox)) return {};
    Point callee{combined(point.value, Value{}), step.to()};
    for (const Symbol* parameter : program_.method_at(step.to()).parameters()) {
      set(callee, *parameter,
          constant(point, std::get<Call>(step.action()).arguments[parameter->slot], &inbox));
    }
    return {callee.value};
  }

  Values leave(Value caller, Value callee, const Step& step, Inbox& inbox) override {
    Point exit{callee, step.from()};
    if (!assume(exit, step.guard().expr, &inbox)) return {};
    Point point{combined(exit.value, caller), step.to()};
    if (const Expr target = step.target(); !target.empty()) {
      set(point, target.symbol(), constant(exit, step.precondition({target}).expr, &inbox));
    }
    return {point.value};
  }

  std::vector<Expr> share(Value value, LocationId location, const Interest& interest) override {
    std::vector<Expr> facts;
    for (const Expr variable : interest.variables) {
      if (!program_.method_at(location).can_see(variable.symbol())) continue;
      if (const Expr known = get({value, location}, variable.symbol()); !known.empty())
        facts.push_back(equal(variable, known));
    }
    return facts;
  }

  Truth ask(Value value, LocationId location, Expr question, Inbox& inbox) override {
    const Expr answer = constant({value, location}, question, &inbox);
    return answer.empty() ? Truth::Unknown : truth(answer.is(Op::True));
  }

  std::uint32_t key(Value /*value*/) override { return 0; }

  Value merge(Value known, Value added, Merge /*how*/) override {
    const Environments::Id globals = environments_.join(pairs_[known].first, pairs_[added].first);
    return pairs_.intern({globals, environments_.join(pairs_[known].second, pairs_[added].second)});
  }

  bool covers(Value known, Value added) override {
    return environments_.covers(pairs_[known].first, pairs_[added].first) &&
           environments_.covers(pairs_[known].second, pairs_[added].second);
  }

  Description describe(Value value, LocationId location) const override {
    Description description;
    for (const Symbol* variable : program_.visible_variables(program_.locations[location].method)) {
      if (const Expr known = get({value, location}, *variable); !known.empty()) {
        description.facts.push_back(print(equal(logic_.variable(*variable), known)));
      }
    }
    return description;
  }

 private:
  struct Point {
    Value value;
    LocationId location;
  };

  Value combined(Value globals, Value locals) {
    return pairs_.intern({pairs_[globals].first, pairs_[locals].second});
  }

  std::size_t size(const Point& point, const Symbol& variable) const {
    return (variable.kind == Symbol::Kind::Global ? program_.globals
                                                  : program_.method_at(point.location).variables)
        .size();
  }

  Expr get(const Point& point, const Symbol& variable) const {
    const auto [globals, locals] = pairs_[point.value];
    return environments_.get(variable.kind == Symbol::Kind::Global ? globals : locals, size(point, variable),
                             variable, logic_);
  }

  void set(Point& point, const Symbol& variable, Expr constant) {
    auto [globals, locals] = pairs_[point.value];
    Environments::Id& part = variable.kind == Symbol::Kind::Global ? globals : locals;
    part = environments_.set(part, size(point, variable), variable, constant);
    if (std::pair(globals, locals) != pairs_[point.value]) point.value = pairs_.intern({globals, locals});
  }

  static Expr folded(Expr expr, const std::function<Expr(Expr)>& value) {
    try {
      return substitute(expr, value);
    } catch (const LimitReached&) {
      return expr;  // A product too large to keep is as good as unknown.
    }
  }

  // `expr` with the known constants put in. The others' equalities count only if they decide it.
  Expr reduced(const Point& point, Expr expr, Inbox* inbox) const {
    expr = folded(expr, [&](Expr variable) {
      return variable.time() == Time::Now ? get(point, variable.symbol()) : Expr();
    });
    if (inbox == nullptr || !inbox->is_open() || !expr.has(feature::variable)) return expr;
    Interest interest;
    interest.add(expr);
    const std::vector<Before> facts = inbox->facts(interest);
    std::vector<Before> needed;
    const Expr helped = folded(expr, [&](Expr variable) {
      for (const Before fact : facts) {
        const auto binding = as_binding(fact.expr);
        if (!binding || binding->first != variable) continue;
        needed.push_back(fact);
        return binding->second;
      }
      return Expr();
    });
    if (!helped.is_constant()) return expr;
    for (const Before fact : needed) inbox->use(fact);
    return helped;
  }

  Expr constant(const Point& point, Expr expr, Inbox* inbox) const {
    const Expr result = reduced(point, expr, inbox);
    return result.is_constant() ? result : Expr();
  }

  // False if the guard cannot hold. Otherwise its equalities become known.
  bool assume(Point& point, Expr guard, Inbox* inbox) {
    if (guard.is(Op::True)) return true;
    for (const Expr part : conjuncts(reduced(point, guard, inbox))) {
      const Expr rest = reduced(point, part, nullptr);
      if (rest.is(Op::False)) return false;
      if (const auto binding = as_binding(rest)) set(point, binding->first.symbol(), binding->second);
    }
    return true;
  }

  const Program& program_;
  Logic& logic_;
  Environments environments_;
  Interner<std::pair<Environments::Id, Environments::Id>, Value> pairs_;  // The first is all zero.
};

}  // namespace

ModuleInfo constants_module() {
  return {"constants",
          "Constant propagation: each variable is a known constant or unknown.",
          ModuleInfo::Cost::NoSolver,
          {},
          [](const Task& task, const Options&) { return std::make_unique<Constants>(task.program); }};
}

}  // namespace hector
