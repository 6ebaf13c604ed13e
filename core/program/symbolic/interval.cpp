#include "core/program/symbolic/interval.hpp"

#include <algorithm>

namespace hector {
namespace {

constexpr Wide endless = Interval::endless;

Wide clamped(Wide value) { return std::clamp(value, -endless, endless); }
bool is_finite(const Interval& interval) { return interval.low > -endless && interval.high < endless; }

Interval sum(const Interval& a, const Interval& b) {
  return {std::min(a.low, b.low) == -endless ? -endless : clamped(a.low + b.low),
          std::max(a.high, b.high) == endless ? endless : clamped(a.high + b.high)};
}

Interval product(const Interval& a, const Interval& b) {
  if (!is_finite(a) || !is_finite(b)) return {};
  Interval result{endless, -endless};
  for (const Wide x : {a.low, a.high}) {
    for (const Wide y : {b.low, b.high}) {
      Wide corner = 0;
      if (__builtin_mul_overflow(x, y, &corner)) return {};
      result = {std::min(result.low, clamped(corner)), std::max(result.high, clamped(corner))};
    }
  }
  return result;
}

Interval combine(Expr node, const Interval& a, const Interval& b) {
  const bool by_positive = is_finite(a) && b.is_point() && b.low > 0;
  switch (node.op()) {
    case Op::Add: return sum(a, b);
    case Op::Subtract: return sum(a, {-b.high, -b.low});
    case Op::Multiply: return product(a, b);
    case Op::Divide: return by_positive ? Interval{a.low / b.low, a.high / b.low} : Interval();
    case Op::Modulo:
      if (b.low <= 0 || b.high == endless) return {};
      return Interval{1 - b.high, b.high - 1}.meet({std::min<Wide>(a.low, 0), std::max<Wide>(a.high, 0)});
    case Op::ShiftRight:
      if (!by_positive || b.low >= std::min(node.index(), 127U)) return {};
      return {a.low >> b.low, a.high >> b.low};
    case Op::BitAnd:
      if (a.low < 0 && b.low < 0) return {};
      return {0, std::min(a.low < 0 ? endless : a.high, b.low < 0 ? endless : b.high)};
    case Op::IfThenElse: return {std::min(a.low, b.low), std::max(a.high, b.high)};
    default: return {};
  }
}

}  // namespace

Interval Interval::of(const Integer& number) {
  const Wide far = number < 0 ? -endless : endless;
  const Wide value = number.is_big() ? far : clamped(number.wide());
  return {value, value};
}

Interval Interval::of(Width width) {
  if (!width.is_bounded()) return {};
  return {of(width.least()).low, of(width.greatest()).high};
}

Interval Interval::of(Expr term) {
  const Wide limit = term.magnitude() < 124 ? Wide{1} << term.magnitude() : endless + 1;
  return {term.may_be_negative() ? clamped(-limit) : 0, limit - 1};
}

bool Interval::is_inside(const Interval& other) const {
  return is_finite(*this) && other.low <= low && high <= other.high;
}

Interval Interval::meet(const Interval& other) const {
  return {std::max(low, other.low), std::min(high, other.high)};
}

Interval interval_of(Expr term, const std::function<Interval(Expr)>& input) {
  if (term.is(Op::Number)) return Interval::of(term.number());
  if (term.is(Op::Input)) return input(term);
  const Interval widest = Interval::of(term);
  const std::span<const Expr> args = term.args();
  if (term.is(Op::Wrap)) {
    const Interval inner = interval_of(args[0], input);
    return inner.is_inside(widest) ? inner : widest;
  }
  if (args.size() < 2 || term.is(Op::Float)) return widest;
  return combine(term, interval_of(args[args.size() - 2], input), interval_of(args.back(), input))
      .meet(widest);
}

Truth compare(Op op, const Interval& a, const Interval& b) {
  if (a.low > b.high) return Truth::False;
  if (op == Op::LessEqual)
    return a.high <= b.low && a.high < endless && b.low > -endless ? Truth::True : Truth::Unknown;
  if (b.low > a.high) return Truth::False;
  return a.is_point() && b.is_point() ? Truth::True : Truth::Unknown;
}

}  // namespace hector
