// What the models share. A program may define any name of the C library, so they do not call one another.
#pragma once

#include "primitives.h"

#define SIZE_MAX __SIZE_MAX__
#define UNUSED __attribute__((unused))

// The real signatures are kept, so that calls have the type of what they call.
#define UNSUPPORTED(what, result, name, ...) \
  result name(__VA_ARGS__) { __hector_unsupported(what); }
#define POINTER(name) UNUSED void* name
#define INT(name) UNUSED int name

enum { ENOMEM = 12, EBUSY = 16, EINVAL = 22, ERANGE = 34 };
extern int __hector_errno;

struct timespec {
  long seconds, nanoseconds;
};

// An atomic section: no other thread runs between the two. They nest.
void __hector_enter(void);
void __hector_leave(void);

size_t __hector_length(const char* text);
// Reads no more than `limit` bytes.
size_t __hector_length_within(const char* text, size_t limit);

// An integer as it is spelt, before it is fitted to a type.
struct numeral {
  unsigned long long magnitude;
  int negative;
  int too_large;
};

// Reads a sign, a prefix and digits from at most `limit` bytes. Returns how many it took: 0 without a digit.
size_t __hector_read_numeral(const char* text, size_t limit, int base, struct numeral* numeral);
// Both saturate and set errno as strtol and strtoul do.
long long __hector_fit_signed(const struct numeral* numeral, long long max);
unsigned long long __hector_fit_unsigned(const struct numeral* numeral, unsigned long long max);

// The categories of the locale. All are "C" until setlocale says otherwise, and a program that never calls it
// pays nothing for the test.
enum { LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL };
extern int __hector_other_locales;
#define IN_OTHER_LOCALE(category) \
  (__hector_is_used("setlocale") && (__hector_other_locales & 1 << (category)))

// A string of the library's, of any length below `size`. Only for use after __hector_guess.
const char* __hector_any_text(size_t size);

// What the `__*_chk` twins of _FORTIFY_SOURCE do when the compiler's bound is too small.
#define FORTIFY(fits) ((fits) ? (void)0 : __hector_invalid("fails a check of _FORTIFY_SOURCE"))

// `&` and `|` stand for `&&` and `||` throughout the models, since every branch on an input forks the search.
#define BETWEEN(c, low, high) (((c) >= (low)) & ((c) <= (high)))
#define IS_SPACE(c) (((c) == ' ') | BETWEEN(c, '\t', '\r'))
#define TO_LOWER(c) ((c) | (BETWEEN(c, 'A', 'Z') << 5))

// Only for use after __hector_guess: a harness replays no inputs but those of environment.c.
static inline size_t guess_up_to(size_t most) {
  size_t value = (unsigned)__hector_input_int();
  __hector_require(value <= most);
  return value;
}
