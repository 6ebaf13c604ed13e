// Unbounded integers. Values that fit a machine word never allocate; Boost.Multiprecision holds the rest.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace hector {

class Integer {
 public:
  // Repeated squaring outgrows any memory within a few dozen steps, so a product has a size limit.
  static constexpr std::size_t max_bits = 1U << 16U;

  Integer() = default;
  Integer(std::int64_t value) : small_(value) {}

  // Decimal digits, after an optional minus sign.
  static Integer parse(std::string_view text);

  std::string to_string() const;
  // The value, for one that is known to fit.
  std::int64_t word() const { return small_; }
  std::size_t bits() const;
  std::uint64_t hash() const;

  friend Integer operator+(const Integer& a, const Integer& b);
  friend Integer operator-(const Integer& a, const Integer& b);
  // Throws LimitReached past `max_bits`.
  friend Integer operator*(const Integer& a, const Integer& b);
  // Both round toward zero, and give 0 for a zero divisor, as formulae do.
  friend Integer operator/(const Integer& a, const Integer& b);
  friend Integer operator%(const Integer& a, const Integer& b);
  friend std::strong_ordering operator<=>(const Integer& a, const Integer& b);
  friend bool operator==(const Integer& a, const Integer& b) { return std::is_eq(a <=> b); }

 private:
  struct Big;
  explicit Integer(Big value);
  Big widened() const;

  std::int64_t small_ = 0;
  std::shared_ptr<const Big> big_;  // Set only when the value does not fit `small_`.
};

}  // namespace hector
