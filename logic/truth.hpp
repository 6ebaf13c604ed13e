// Kleene's three truth values, ordered so that "and" is the minimum and "or" the maximum.
#pragma once

#include <cstdint>

namespace hector {

enum class Truth : std::uint8_t { False, Unknown, True };

constexpr Truth truth(bool value) { return value ? Truth::True : Truth::False; }
constexpr Truth operator!(Truth a) { return a == Truth::Unknown ? a : truth(a == Truth::False); }
constexpr Truth operator&(Truth a, Truth b) { return a < b ? a : b; }
constexpr Truth operator|(Truth a, Truth b) { return a < b ? b : a; }

// What is known of something that is either `a` or `b`.
constexpr Truth either(Truth a, Truth b) { return a == b ? a : Truth::Unknown; }

}  // namespace hector
