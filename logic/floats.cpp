#include "logic/floats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <tuple>

#include "logic/budget.hpp"

namespace hector {
namespace {

template <typename Real>
using Binary = Real (*)(Real, Real);

struct Function {
  template <typename Generic>
  constexpr Function(std::string_view function_name, Generic generic)
      : name(function_name), forms(generic, generic, generic) {}

  std::string_view name;
  std::tuple<Binary<float>, Binary<double>, Binary<long double>> forms;
};

// In the order of FloatOp::Kind, from Add on.
constexpr auto functions = std::to_array<Function>({
    {"fadd", [](auto a, auto b) { return a + b; }},
    {"fsub", [](auto a, auto b) { return a - b; }},
    {"fmul", [](auto a, auto b) { return a * b; }},
    {"fdiv", [](auto a, auto b) { return a / b; }},
    {"fneg", [](auto a, auto) { return -a; }},
    {"fabs", [](auto a, auto) { return std::fabs(a); }},
    {"sqrt", [](auto a, auto) { return std::sqrt(a); }},
    {"cbrt", [](auto a, auto) { return std::cbrt(a); }},
    {"floor", [](auto a, auto) { return std::floor(a); }},
    {"ceil", [](auto a, auto) { return std::ceil(a); }},
    {"trunc", [](auto a, auto) { return std::trunc(a); }},
    {"round", [](auto a, auto) { return std::round(a); }},
    {"rint", [](auto a, auto) { return std::rint(a); }},
    {"nearbyint", [](auto a, auto) { return std::nearbyint(a); }},
    {"sin", [](auto a, auto) { return std::sin(a); }},
    {"cos", [](auto a, auto) { return std::cos(a); }},
    {"tan", [](auto a, auto) { return std::tan(a); }},
    {"asin", [](auto a, auto) { return std::asin(a); }},
    {"acos", [](auto a, auto) { return std::acos(a); }},
    {"atan", [](auto a, auto) { return std::atan(a); }},
    {"sinh", [](auto a, auto) { return std::sinh(a); }},
    {"cosh", [](auto a, auto) { return std::cosh(a); }},
    {"tanh", [](auto a, auto) { return std::tanh(a); }},
    {"exp", [](auto a, auto) { return std::exp(a); }},
    {"exp2", [](auto a, auto) { return std::exp2(a); }},
    {"log", [](auto a, auto) { return std::log(a); }},
    {"log2", [](auto a, auto) { return std::log2(a); }},
    {"log10", [](auto a, auto) { return std::log10(a); }},
    {"pow", [](auto a, auto b) { return std::pow(a, b); }},
    {"atan2", [](auto a, auto b) { return std::atan2(a, b); }},
    {"hypot", [](auto a, auto b) { return std::hypot(a, b); }},
    {"fmod", [](auto a, auto b) { return std::fmod(a, b); }},
    {"remainder", [](auto a, auto b) { return std::remainder(a, b); }},
    {"fdim", [](auto a, auto b) { return std::fdim(a, b); }},
    {"fmin", [](auto a, auto b) { return std::fmin(a, b); }},
    {"fmax", [](auto a, auto b) { return std::fmax(a, b); }},
    {"copysign", [](auto a, auto b) { return std::copysign(a, b); }},
    {"nextafter", [](auto a, auto b) { return std::nextafter(a, b); }},
});

// Calls `work` with a zero of the host's type for this many bits.
template <typename Work>
auto in_format(unsigned bits, Work work) {
  if (bits == 32) return work(0.0F);
  if (bits == 64) return work(0.0);
  if (std::numeric_limits<long double>::digits != 64)
    throw LimitReached(Limit::Size, "this machine cannot compute with x86's long double");
  return work(0.0L);
}

template <typename Real>
constexpr std::size_t pattern_bytes = std::min<std::size_t>(sizeof(Real), 10);

template <typename Real>
Real value_of(const Integer& pattern) {
  const Wide bits = pattern.wide();
  Real value = 0;
  std::memcpy(&value, &bits, pattern_bytes<Real>);
  return value;
}

template <typename Real>
Integer pattern_of(Real value) {
  Wide bits = 0;
  std::memcpy(&bits, &value, pattern_bytes<Real>);
  return Integer::of(bits);
}

template <typename Real>
Integer from_integer(const Integer& value) {
  if (!value.is_big()) return pattern_of(static_cast<Real>(value.wide()));
  // Far more bits stay than any format has, and the last of them says whether others were lost.
  const Integer size = value < 0 ? 0 - value : value;
  const Integer kept = (size >> 8) | ((size & 255) != 0 ? 1 : 0);
  return pattern_of(static_cast<Real>(kept.wide()) * (value < 0 ? -256 : 256));
}

// A value that does not fit is undefined in C. It gives the least integer, as x86 does.
Integer to_integer(long double value, Width width) {
  if (!(std::fabs(value) < 0x1p128L)) return width.least();
  const long double upper = std::trunc(value / 0x1p64L);
  const Integer whole =
      (Integer::of(static_cast<Wide>(upper)) << 64) + Integer::of(static_cast<Wide>(value - upper * 0x1p64L));
  return whole == whole.wrapped(width) ? whole : width.least();
}

}  // namespace

std::optional<std::uint8_t> float_function(std::string_view name) {
  const auto* found = std::find_if(functions.begin() + (FloatOp::Negate - FloatOp::Add) + 1, functions.end(),
                                   [&](const Function& each) { return each.name == name; });
  if (found == functions.end()) return std::nullopt;
  return static_cast<std::uint8_t>(FloatOp::Add + (found - functions.begin()));
}

std::string_view float_name(FloatOp op) {
  if (op.kind >= FloatOp::Add) return functions.at(op.kind - FloatOp::Add).name;
  return std::array{"forder", "fconvert", "to_float", "to_integer"}.at(op.kind);
}

Integer compute_float(FloatOp op, Width result, const Integer& a, const Integer& b) {
  if (op.kind == FloatOp::FromInteger)
    return in_format(result.bits, [&]<typename Real>(Real) { return from_integer<Real>(a); });
  return in_format(op.bits, [&]<typename Real>(Real) -> Integer {
    const Real x = value_of<Real>(a);
    const Real y = value_of<Real>(b);
    switch (op.kind) {
      case FloatOp::Order:
        if (std::isunordered(x, y)) return FloatOp::Unordered;
        if (x == y) return FloatOp::Equal;
        return x < y ? FloatOp::Less : FloatOp::Greater;
      case FloatOp::Convert: return float_pattern(x, result.bits);
      case FloatOp::ToInteger: return to_integer(x, result);
      default: return pattern_of(std::get<Binary<Real>>(functions.at(op.kind - FloatOp::Add).forms)(x, y));
    }
  });
}

Integer float_pattern(long double value, unsigned bits) {
  return in_format(bits, [&]<typename Real>(Real) { return pattern_of(static_cast<Real>(value)); });
}

std::string float_text(const Integer& pattern, unsigned bits) {
  return in_format(bits, [&]<typename Real>(Real) { return fmt::format("{}", value_of<Real>(pattern)); });
}

}  // namespace hector
