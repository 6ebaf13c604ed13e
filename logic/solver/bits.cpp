#include "logic/solver/bits.hpp"

#include <algorithm>
#include <string>

#include "logic/rewrite.hpp"

namespace hector {
namespace {

constexpr unsigned widest = 512;

// The bits that hold every value of the term, with a sign bit if `is_signed`.
unsigned bits_of(Expr term, bool is_signed) { return std::max(1U, term.magnitude() + (is_signed ? 1U : 0U)); }
unsigned bits_of(Expr term) { return bits_of(term, term.may_be_negative()); }

z3::expr resized(const z3::expr& vector, unsigned bits, bool is_signed) {
  const unsigned has = vector.get_sort().bv_size();
  if (bits <= has) return bits == has ? vector : vector.extract(bits - 1, 0);
  return is_signed ? z3::sext(vector, bits - has) : z3::zext(vector, bits - has);
}

}  // namespace

bool BitEncoding::accepts(Expr formula) {
  if (formula.has(feature::heap | feature::quantifier | feature::closure | feature::control)) return false;
  bool all = true;
  visit(formula, [&](Expr node) {
    all = all && (node.sort() == Sort::Bool || (node.sort() == Sort::Int && node.magnitude() <= widest));
  });
  return all;
}

z3::expr BitEncoding::formula(Expr expr) {
  if (expr.is_constant()) return z3_.bool_val(expr.is(Op::True));
  if (expr.is(Op::Equal) || expr.is(Op::LessEqual)) return compare(expr);
  if (const auto known = known_.find({expr, 0}); known != known_.end()) return known->second;
  z3::expr_vector parts(z3_);
  for (const Expr part : expr.args()) parts.push_back(formula(part));
  const auto joined = [&] {
    if (expr.is(Op::Not)) return !parts[0];
    if (expr.is(Op::Iff)) return parts[0] == parts[1];
    return expr.is(Op::And) ? z3::mk_and(parts) : z3::mk_or(parts);
  };
  return known_.emplace(std::pair(expr, 0U), joined()).first->second;
}

z3::expr BitEncoding::compare(Expr atom) {
  const bool is_signed = atom[0].may_be_negative() || atom[1].may_be_negative();
  const unsigned bits = std::max(bits_of(atom[0], is_signed), bits_of(atom[1], is_signed));
  const z3::expr a = low(atom[0], bits);
  const z3::expr b = low(atom[1], bits);
  if (atom.is(Op::Equal)) return a == b;
  return is_signed ? a <= b : z3::ule(a, b);
}

Integer BitEncoding::value(const z3::model& model, Expr term) {
  std::string digits;
  model.eval(low(term, bits_of(term)), true).is_numeral(digits);
  return Integer::parse(digits).wrapped({static_cast<std::uint8_t>(bits_of(term)), term.may_be_negative()});
}

z3::expr BitEncoding::low(Expr term, unsigned bits) {
  if (bits > bits_of(term)) return resized(low(term, bits_of(term)), bits, term.may_be_negative());
  if (const auto known = known_.find({term, bits}); known != known_.end()) return known->second;
  return known_.emplace(std::pair(term, bits), translate(term, bits)).first->second;
}

z3::expr BitEncoding::divide(Expr term) {
  const bool is_signed = term[0].may_be_negative() || term[1].may_be_negative();
  // One bit more holds the quotient of the least value and -1.
  const unsigned bits = std::max(bits_of(term[0], is_signed), bits_of(term[1], is_signed)) +
                        (term.is(Op::Divide) && term[1].may_be_negative() ? 1 : 0);
  const z3::expr a = low(term[0], bits);
  const z3::expr b = low(term[1], bits);
  const z3::expr zero = z3_.bv_val(0, bits);
  if (term.is(Op::Divide)) return z3::ite(b == zero, zero, is_signed ? a / b : z3::udiv(a, b));
  return z3::ite(b == zero, zero, is_signed ? z3::srem(a, b) : z3::urem(a, b));
}

z3::expr BitEncoding::shifted(Expr term, unsigned bits) {
  if (term[1].is(Op::Number)) {
    const auto places = static_cast<unsigned>(term[1].number().word());
    return low(term[0], bits + places).extract(bits + places - 1, places);
  }
  Logic& logic = term.logic();
  const Expr in_range = less_equal(logic.number(0), term[1]) && less(term[1], logic.number(term.index()));
  const unsigned work = std::max({term.is(Op::ShiftLeft) ? bits : bits_of(term[0], true), bits, 9U});
  const z3::expr a = low(term[0], work);
  const z3::expr count = low(term[1], work);
  const z3::expr moved = term.is(Op::ShiftLeft) ? z3::shl(a, count) : z3::ashr(a, count);
  return z3::ite(formula(in_range), resized(moved, bits, false), z3_.bv_val(0, bits));
}

z3::expr BitEncoding::translate(Expr term, unsigned bits) {
  switch (term.op()) {
    case Op::Number:
      return z3_.bv_val((term.number() & (Integer::power_of_two(bits) - 1)).to_string().c_str(), bits);
    case Op::Wrap: return low(term[0], bits);
    case Op::Add: return low(term[0], bits) + low(term[1], bits);
    case Op::Subtract: return low(term[0], bits) - low(term[1], bits);
    case Op::Multiply: return low(term[0], bits) * low(term[1], bits);
    case Op::BitAnd: return low(term[0], bits) & low(term[1], bits);
    case Op::BitOr: return low(term[0], bits) | low(term[1], bits);
    case Op::BitXor: return low(term[0], bits) ^ low(term[1], bits);
    case Op::IfThenElse: return z3::ite(formula(term[0]), low(term[1], bits), low(term[2], bits));
    case Op::Divide:
    case Op::Modulo: return resized(divide(term), bits, term.may_be_negative());
    case Op::ShiftLeft:
    case Op::ShiftRight: return shifted(term, bits);
    default:  // A variable, an input, or a floating-point result, of which nothing is known.
      return resized(z3_.constant(z3_.int_symbol(static_cast<int>(term.id())), z3_.bv_sort(bits_of(term))),
                     bits, false);
  }
}

}  // namespace hector
