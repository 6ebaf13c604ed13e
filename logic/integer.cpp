#include "logic/integer.hpp"

#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <charconv>

#include "logic/budget.hpp"

namespace hector {

using Number =
    boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

struct Integer::Big {
  Number value;
};

Integer::Integer(Big value) {
  if (value.value >= INT64_MIN && value.value <= INT64_MAX) {
    small_ = value.value.convert_to<std::int64_t>();
  } else {
    big_ = std::make_shared<const Big>(std::move(value));
  }
}

Integer::Big Integer::widened() const { return big_ ? *big_ : Big{small_}; }

Integer Integer::parse(std::string_view text) {
  std::int64_t small = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), small).ec == std::errc()) return small;
  // Boost would read a leading zero as octal.
  const Number magnitude(std::string(text.substr(text.find_first_not_of("-0"))));
  return Integer(Big{text.starts_with('-') ? -magnitude : magnitude});
}

std::string Integer::to_string() const { return big_ ? big_->value.str() : std::to_string(small_); }

std::size_t Integer::bits() const {
  if (big_) return msb(abs(big_->value)) + 1;
  const auto word = static_cast<std::uint64_t>(small_);
  return std::bit_width(small_ < 0 ? 0 - word : word);
}

std::uint64_t Integer::hash() const {
  return big_ ? hash_value(big_->value) : static_cast<std::uint64_t>(small_);
}

Integer operator+(const Integer& a, const Integer& b) {
  std::int64_t result = 0;
  if (!a.big_ && !b.big_ && !__builtin_add_overflow(a.small_, b.small_, &result)) return result;
  return Integer(Integer::Big{a.widened().value + b.widened().value});
}

Integer operator-(const Integer& a, const Integer& b) {
  std::int64_t result = 0;
  if (!a.big_ && !b.big_ && !__builtin_sub_overflow(a.small_, b.small_, &result)) return result;
  return Integer(Integer::Big{a.widened().value - b.widened().value});
}

Integer operator*(const Integer& a, const Integer& b) {
  std::int64_t result = 0;
  if (!a.big_ && !b.big_ && !__builtin_mul_overflow(a.small_, b.small_, &result)) return result;
  if (a.bits() + b.bits() > Integer::max_bits) {
    throw LimitReached(Limit::Size, "a product has more than " + std::to_string(Integer::max_bits) + " bits");
  }
  return Integer(Integer::Big{a.widened().value * b.widened().value});
}

Integer operator/(const Integer& a, const Integer& b) {
  if (b == 0) return 0;
  if (!a.big_ && !b.big_ && b.small_ != -1) return a.small_ / b.small_;
  return Integer(Integer::Big{a.widened().value / b.widened().value});
}

Integer operator%(const Integer& a, const Integer& b) {
  if (b == 0 || b == -1) return 0;
  if (!a.big_ && !b.big_) return a.small_ % b.small_;
  return Integer(Integer::Big{a.widened().value % b.widened().value});
}

std::strong_ordering operator<=>(const Integer& a, const Integer& b) {
  if (!a.big_ && !b.big_) return a.small_ <=> b.small_;
  return a.widened().value.compare(b.widened().value) <=> 0;
}

}  // namespace hector
