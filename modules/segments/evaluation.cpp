#include "modules/segments/evaluation.hpp"

#include <algorithm>
#include <array>

#include "logic/rewrite.hpp"

namespace hector::segments {
namespace {

// A term shares its parts, so a walk over a larger one could take for ever.
constexpr std::uint32_t largest_evaluated = 2000;

bool has_offset(const Scalar& pointer) {
  return pointer.is(Scalar::Kind::Pointer) || pointer.is(Scalar::Kind::Null);
}

}  // namespace

Scalar Evaluator::arbitrary(Expr term) {
  return term.sort() == Sort::Ref ? Scalar()
                                  : Scalar::number(here.fresh(
                                        term.is(Op::Variable) || term.is(Op::Read) ? term.width() : Width()));
}

Scalar Evaluator::variable(Expr term) {
  const std::uint32_t root = here.domain.root_of(here.graph.method, term.symbol());
  if (root == gone || term.time() != Time::Now) return arbitrary(term);
  if (here.graph.roots[root].is(Scalar::Kind::Unknown)) here.graph.roots[root] = arbitrary(term);
  return here.graph.roots[root];
}

Scalar Evaluator::field(Expr term) {
  const Scalar object = pointer(term[0]);
  if (object.is(Scalar::Kind::Unknown) || term.time() != Time::Now || term.index() != 0)
    return arbitrary(term);
  if (!is_live(object)) return here.domain.zero(term.sort());
  const std::uint32_t place = term.symbol().slot;
  if (!here.domain.program.machine) return memory.load(object.target, here.number(place), 1, term.sort(), {});
  const Species& species = here.species(object.target);
  if (place == slot::kind) return Scalar::number(here.number(species.kind));
  if (place == slot::tag) return Scalar::number(here.number(species.tag));
  return Scalar::number(place == slot::room && !species.is_writable ? here.number(0)
                                                                    : memory.size_of(object.target));
}

Scalar Evaluator::read(Expr term) {
  const Scalar from = pointer(term[0]);
  if (from.is(Scalar::Kind::Unknown) || term.time() != Time::Now || term.index() != 0) return arbitrary(term);
  if (!is_live(from)) return here.domain.zero(term.sort());
  if (here.species(from.target).kind == index(ObjectKind::Outside)) return arbitrary(term);
  const std::int64_t bytes = term.width().bytes();
  const Expr end = arithmetic(Op::Add, from.term, here.number(bytes));
  if (!here.decide(less_equal(here.number(0), from.term) && less_equal(end, memory.size_of(from.target))))
    return here.domain.zero(term.sort());
  return memory.load(from.target, from.term, bytes, term.sort(), term.width());
}

Scalar Evaluator::pointer(Expr term) {
  if (term.size() > largest_evaluated) return {};
  switch (term.op()) {
    case Op::Null: return here.domain.zero(Sort::Ref);
    case Op::Variable: return variable(term);
    case Op::Bound: return bound_.at(bound_.size() - 1 - term.index());
    case Op::Field: return field(term);
    case Op::Read: return read(term);
    case Op::IfThenElse: return pointer(term[here.decide(condition(term[0])) ? 1 : 2]);
    case Op::Object: {
      // Any other may have stayed with a caller.
      const Machine* const machine = here.domain.program.machine.get();
      const bool is_at_hand = machine != nullptr && term.index() <= machine->statics.size() &&
                              here.domain.footprints.has_object(here.graph.method, term.index());
      return is_at_hand ? here.pointer(memory.static_node(term.index())) : Scalar();
    }
    case Op::Advance:
    case Op::Base: {
      Scalar start = pointer(term[0]);
      if (has_offset(start))
        start.term = term.is(Op::Base) ? here.number(0) : arithmetic(Op::Add, start.term, number(term[1]));
      return start;
    }
    case Op::PointerAt:
      return here.truth(equal(number(term[0]), here.number(0))) == Truth::True ? here.domain.zero(Sort::Ref)
                                                                               : Scalar();
    default: return {};
  }
}

Expr Evaluator::number(Expr term) {
  if (term.size() > largest_evaluated) return here.fresh(term.is(Op::Wrap) ? term.width() : Width());
  switch (term.op()) {
    case Op::Number: return term;
    case Op::Variable: return variable(term).term;
    case Op::Field: return field(term).term;
    case Op::Read: return read(term).term;
    case Op::Input: return here.fresh(term.width());
    case Op::IfThenElse: return number(term[here.decide(condition(term[0])) ? 1 : 2]);
    case Op::Offset: {
      const Scalar inside = pointer(term[0]);
      return has_offset(inside) ? inside.term : here.fresh();
    }
    case Op::Address: {
      const Scalar object = pointer(term[0]);
      if (object.is(Scalar::Kind::Null)) return here.number(0);
      if (!object.is(Scalar::Kind::Pointer)) return here.fresh(term.width());
      const auto known = std::ranges::find(addresses_, object.target, &std::pair<NodeNumber, Expr>::first);
      return known != addresses_.end()
                 ? known->second
                 : addresses_.emplace_back(object.target, here.fresh(term.width())).second;
    }
    default: {
      std::vector<Expr> args;
      for (const Expr arg : term.args()) args.push_back(number(arg));
      return rebuild(term, args);
    }
  }
}

bool Evaluator::is_live(const Scalar& pointer) {
  if (pointer.is(Scalar::Kind::Unknown)) return here.guess();
  return pointer.is(Scalar::Kind::Pointer) && here.graph.nodes[pointer.target].is_live;
}

Expr Evaluator::equality(const Scalar& a, const Scalar& b) {
  Logic& logic = here.domain.logic;
  if (a.is(Scalar::Kind::Unknown) || b.is(Scalar::Kind::Unknown)) return logic.boolean(here.guess());
  if (has_offset(a) && has_offset(b))
    return a.kind == b.kind && a.target == b.target ? equal(a.term, b.term) : logic.boolean(false);
  const auto is_dead = [&](const Scalar& each) { return !each.is(Scalar::Kind::Null) && !is_live(each); };
  return logic.boolean(is_dead(a) && is_dead(b) && here.guess());
}

bool Evaluator::are_equal(const Scalar& a, const Scalar& b) { return here.decide(equality(a, b)); }

Expr Evaluator::condition(Expr formula) {
  Logic& logic = here.domain.logic;
  if (formula.size() > largest_evaluated) return logic.boolean(here.guess());
  switch (formula.op()) {
    case Op::True:
    case Op::False: return formula;
    case Op::Not: return !condition(formula[0]);
    case Op::And:
    case Op::Or: {
      const Expr settled = logic.boolean(formula.is(Op::Or));
      Expr all = !settled;
      for (std::size_t i = 0; i < formula.args().size() && all != settled; ++i)
        all = formula.is(Op::And) ? all && condition(formula[i]) : all || condition(formula[i]);
      return all;
    }
    case Op::Iff:
    case Op::Equal:
    case Op::LessEqual: {
      if (formula[0].sort() == Sort::Ref) {
        const Scalar first = pointer(formula[0]);
        return equality(first, pointer(formula[1]));
      }
      const auto side = [&](Expr each) { return each.sort() == Sort::Bool ? condition(each) : number(each); };
      return rebuild(formula, std::array{side(formula[0]), side(formula[1])});
    }
    case Op::IfThenElse: return condition(formula[here.decide(condition(formula[0])) ? 1 : 2]);
    case Op::Allocated:
      return logic.boolean(formula.time() == Time::Now && formula.index() == 0 ? is_live(pointer(formula[0]))
                                                                               : here.guess());
    case Op::Leaked: {
      const bool is_followed = here.domain.sees_garbage && formula == logic.leaked();
      return logic.boolean((!is_followed || here.graph.may_have_lost) && here.guess());
    }
    case Op::Reach: return logic.boolean(reaches(formula));
    case Op::Closure: return logic.boolean(is_chained(formula));
    case Op::Forall: {
      const bool holds = here.guess();
      assume(formula, holds);
      return logic.boolean(holds);
    }
    default: return logic.boolean(here.guess());
  }
}

void Evaluator::assume(Expr formula, bool value) {
  if (!here.is_possible()) return;
  if (formula.is(Op::Not)) return assume(formula[0], !value);
  if (formula.is(Op::Forall)) return value ? assume_of_all(formula) : assume_of_one(formula);
  if (formula.size() <= largest_evaluated && formula.is(value ? Op::And : Op::Or)) {
    for (const Expr part : formula.args()) assume(part, value);
  } else if ((formula.is(Op::And) || formula.is(Op::Or)) && formula.has(feature::quantifier)) {
    assume(formula[here.choose(formula.args().size())], value);
  } else {
    const Expr rest = condition(formula);
    here.assume(value ? rest : !rest);
  }
}

void Evaluator::require(Expr guard) {
  if (!guard.has(feature::quantifier | feature::closure)) return assume(guard, true);
  Expr far = here.domain.logic.boolean(true);
  for (const Expr part : conjuncts(guard))
    part.has(feature::quantifier | feature::closure) ? void(far = far && part) : assume(part, true);
  if (here.is_possible() && !may_be(far, true)) here.reject();
}

bool Evaluator::may_be(Expr formula, bool value) {
  return Case::any(here.domain, here.graph, [&](Case& each) {
    Evaluator inner(each);
    inner.bound_ = bound_;
    inner.assume(formula, value);
    return true;
  });
}

}  // namespace hector::segments
