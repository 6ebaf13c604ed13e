#include "logic/solver/encoding.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

#include "logic/ids.hpp"

namespace hector {

Encoding::Encoding(z3::context& context)
    : z3_(context),
      reference_(context.uninterpreted_sort("Ref")),
      null_(context.constant("null", reference_)),
      fresh_(context.constant("fresh", reference_)) {}

z3::expr Encoding::background() { return fresh_ != null_ && !live(fresh_, Time::Now); }

z3::sort Encoding::sort_of(Sort sort) {
  if (sort == Sort::Ref) return reference_;
  return sort == Sort::Int ? z3_.int_sort() : z3_.bool_sort();
}

z3::func_decl Encoding::function(const std::vector<std::uint32_t>& key, unsigned references, Sort result) {
  auto found = functions_.find(key);
  if (found == functions_.end()) {
    const std::vector<z3::sort> domain(references, reference_);
    const std::string name = "f" + std::to_string(functions_.size());
    found =
        functions_.emplace(key, z3_.function(name.c_str(), references, domain.data(), sort_of(result))).first;
  }
  return found->second;
}

z3::expr Encoding::live(const z3::expr& object, Time time) {
  return object != null_ && function({index(Op::Allocated), index(time)}, 1, Sort::Bool)(object);
}

z3::expr Encoding::constant(Expr expr) {
  return z3_.constant(z3_.int_symbol(static_cast<int>(expr.id())), sort_of(expr.sort()));
}

z3::expr_vector Encoding::each(std::span<const Expr> exprs) {
  z3::expr_vector result(z3_);
  for (const Expr expr : exprs) result.push_back((*this)(expr));
  return result;
}

z3::expr Encoding::operator()(Expr expr) {
  if (expr.open_depth() > 0) return translate(expr);
  if (const auto known = closed_.find(expr); known != closed_.end()) return known->second;
  return closed_.emplace(expr, translate(expr)).first->second;
}

// Z3's division is Euclidean, which rounds toward zero when the dividend is not negative.
z3::expr Encoding::divide(Expr expr) {
  const z3::expr a = (*this)(expr[0]);
  const z3::expr b = (*this)(expr[1]);
  const auto euclidean = [&](const z3::expr& dividend) {
    return expr.is(Op::Divide) ? dividend / b : z3::mod(dividend, b);
  };
  return z3::ite(b == 0, z3_.int_val(0), z3::ite(a >= 0, euclidean(a), -euclidean(-a)));
}

z3::expr Encoding::quantify(Expr expr) {
  const z3::expr variable = z3_.constant(("b" + std::to_string(bound_.size())).c_str(), reference_);
  bound_.push_back(variable);
  const z3::expr domain = (*this)(expr[0]);
  const z3::expr body = (*this)(expr[1]);
  bound_.pop_back();
  return z3::forall(variable, z3::implies(domain, body));
}

// Each definition has a relation of its own. Outer bound variables that it may mention are further arguments.
z3::expr Encoding::relate(Expr expr) {
  std::vector<std::uint32_t> key{index(expr.op())};
  std::uint32_t outer = 0;
  for (std::size_t i = 0; i + 2 < expr.args().size(); ++i) {
    key.push_back(expr[i].id());
    outer = std::max(outer, expr[i].open_depth() - std::min(expr[i].open_depth(), binders(expr.op(), i)));
  }
  z3::expr_vector args = each(expr.args().last(2));
  for (std::uint32_t i = 1; i <= outer; ++i) args.push_back(bound_[bound_.size() - i]);
  const z3::expr related = function(key, args.size(), Sort::Bool)(args);
  return expr.is(Op::Reach) || expr.index() == 1 ? args[0] == args[1] || related : related;
}

z3::expr Encoding::translate(Expr expr) {
  switch (expr.op()) {
    case Op::True:
    case Op::False: return z3_.bool_val(expr.is(Op::True));
    case Op::Number: return z3_.int_val(expr.number().to_string().c_str());
    case Op::Null: return null_;
    case Op::Fresh: return fresh_;
    case Op::Bound: return bound_.at(bound_.size() - 1 - expr.index());
    case Op::Variable:
    case Op::Input:
    case Op::At:
    case Op::Ending:
    case Op::Leaked: return constant(expr);
    case Op::Allocated: return live((*this)(expr[0]), expr.time());
    case Op::Field: {
      const z3::expr object = (*this)(expr[0]);
      const z3::func_decl read =
          function({index(Op::Field), expr.symbol().slot, index(expr.time())}, 1, expr.sort());
      return z3::ite(live(object, expr.time()), read(object), (*this)(expr.logic().zero(expr.sort())));
    }
    case Op::Divide:
    case Op::Modulo: return divide(expr);
    case Op::Forall: return quantify(expr);
    case Op::Reach:
    case Op::Closure: return relate(expr);
    default: break;
  }
  const z3::expr_vector args = each(expr.args());
  switch (expr.op()) {
    case Op::Add: return args[0] + args[1];
    case Op::Subtract: return args[0] - args[1];
    case Op::Multiply: return args[0] * args[1];
    case Op::IfThenElse: return z3::ite(args[0], args[1], args[2]);
    case Op::Equal:
    case Op::Iff: return args[0] == args[1];
    case Op::LessEqual: return args[0] <= args[1];
    case Op::Not: return !args[0];
    case Op::And: return z3::mk_and(args);
    case Op::Or: return z3::mk_or(args);
    default: throw std::logic_error("an operator has no encoding");
  }
}

}  // namespace hector
