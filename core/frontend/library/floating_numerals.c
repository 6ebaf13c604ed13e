// strtod and its kin, and nan. The model finds the digits and the exponent, and the host rounds them.
#include "numerals.h"

__extension__ typedef unsigned _BitInt(128) digits_t;

enum form { DECIMAL, HEXADECIMAL, INFINITE, NOT_A_NUMBER };

struct floating {
  enum form form;
  int is_negative;
  int is_cut;       // Digits that are not 0 were left out, so the value lies between `digits` and the next.
  int exponent;     // Of 10, or of 2.
  digits_t digits;  // Or the payload of a NaN.
};

// The length of the word if the text starts with it in either case, or else 0.
static size_t length_if_at(const char* text, const char* word) {
  size_t length = 0;
  for (; word[length]; ++length) {
    if ((text[length] | 32) != word[length]) return 0;
  }
  return length;
}

// Returns how many characters may belong to the tag of a NaN. If `closer` follows and they are an integer,
// that is the payload.
static size_t read_tag(const char* text, char closer, struct floating* number) {
  number->form = NOT_A_NUMBER;
  size_t length = 0;
  while ((digit_value(text[length]) < 36) | (text[length] == '_')) ++length;
  if (text[length] != closer) return length;
  struct numeral numeral;
  size_t taken = __hector_read_numeral(text, length, 0, &numeral);
  unsigned long long payload = __hector_fit_unsigned(&numeral, ~0ULL);
  if (taken == length) number->digits = payload;
  return length;
}

static size_t read_word(const char* text, struct floating* number) {
  if (length_if_at(text, "inf")) {
    number->form = INFINITE;
    return 3 + length_if_at(text + 3, "inity");
  }
  if (!length_if_at(text, "nan")) return 0;
  number->form = NOT_A_NUMBER;
  if (text[3] != '(') return 3;
  size_t length = 4 + read_tag(text + 4, ')', number);
  return text[length] == ')' ? length + 1 : 3;
}

enum state {
  SPACES = 1,
  SIGN = 2,
  ZERO = 4,  // Always with WHOLE: the only digit so far is 0.
  PREFIX = 8,
  WHOLE = 16,
  POINT = 32,  // With no digit before it.
  FRACTION = 64,
  MARK = 128,  // The letter of the exponent.
  POWER_SIGN = 256,
  POWER = 512,
};

#define IN(states) ((state & (states)) != 0)
#define IF(condition, value) ((value) & -(__typeof__(value))(condition))

// One automaton reads all parts of a numeral, with one branch for each byte. So a text that is an input forks
// the search only by its length. Returns how many bytes it took.
static size_t read_number(const char* text, struct floating* number) {
  int state = SPACES, is_hexadecimal = 0, is_negative = 0, is_small = 0, is_cut = 0;
  unsigned power = 0, shift = 0;
  digits_t digits = 0;
  size_t at = 0, taken = 0;
  for (;; ++at) {
    char c = text[at];
    unsigned digit = digit_value(c);
    int is_digit = digit < 10u + 6 * is_hexadecimal, is_sign = (c == '+') | (c == '-');
    int is_opening = IN(SPACES | SIGN | PREFIX);
    int next = IF(IN(SPACES) & IS_SPACE(c), SPACES) | IF(IN(SPACES) & is_sign, SIGN) |
               IF(IN(SPACES | SIGN) & (c == '0'), ZERO) | IF(IN(ZERO) & ((c | 32) == 'x'), PREFIX) |
               IF((is_opening | IN(WHOLE)) & is_digit, WHOLE) | IF(is_opening & (c == '.'), POINT) |
               IF((IN(WHOLE) & (c == '.')) | (IN(POINT | FRACTION) & is_digit), FRACTION) |
               IF(IN(WHOLE | FRACTION) & ((c | 32) == 'e' + ('p' - 'e') * is_hexadecimal), MARK) |
               IF(IN(MARK) & is_sign, POWER_SIGN) | IF(IN(MARK | POWER_SIGN | POWER) & (digit < 10), POWER);
    if (next == 0) break;
    state = next;
    is_hexadecimal |= IN(PREFIX);
    is_negative |= IN(SIGN) & (c == '-');
    is_small |= IN(POWER_SIGN) & (c == '-');
    // 28 digits fit in either base.
    int is_place = IN(WHOLE | FRACTION) & is_digit, is_kept = is_place & ((at < 28) | (digits >> 120 == 0));
    digits += IF(is_kept, digits * 9 + IF(is_hexadecimal, digits * 6) + digit);
    is_cut |= is_place & !is_kept & (digit != 0);
    shift += (IN(WHOLE) & !is_kept) - (IN(FRACTION) & is_kept);
    power += IF(IN(POWER) & (power < 100000000), power * 9 + digit);
    taken += IF(IN(WHOLE | FRACTION | POWER), at + 1 - taken);
  }
  number->form = is_hexadecimal;
  number->digits = digits;
  number->is_cut = is_cut;
  number->exponent = shift + IF(is_hexadecimal, shift * 3) + power - IF(is_small, power * 2);
  if (IN(SPACES | SIGN) & (((text[at] | 32) == 'i') | ((text[at] | 32) == 'n'))) {
    size_t length = read_word(text + at, number);
    taken = IF(length != 0, at + length);
  }
  number->is_negative = is_negative & (taken != 0);
  return taken;
}

static void read_floating(const char* text, char** end, struct floating* number) {
  size_t taken;
  if (IN_OTHER_LOCALE(LC_NUMERIC)) {
    __hector_guess("a floating-point number in a locale other than \"C\"");
    taken = guess_up_to(__hector_length(text));
    if (__hector_choose()) __hector_errno = ERANGE;
  } else {
    taken = read_number(text, number);
  }
  if (end) *end = (char*)text + taken;
}

// The two primitives give (high * 2^64 + low) * 10^exponent, or * 2^exponent. They set errno as strtod does.
#define READERS(real, suffix, narrow_name, wide_name, bits_t, payload_bits)                               \
  real __hector_decimal##suffix(unsigned long long low, unsigned long long high, int exponent);           \
  real __hector_hexadecimal##suffix(unsigned long long low, unsigned long long high, int exponent);       \
                                                                                                          \
  static real rounded##suffix(const struct floating* number, digits_t digits) {                           \
    if (number->form == DECIMAL) return __hector_decimal##suffix(digits, digits >> 64, number->exponent); \
    return __hector_hexadecimal##suffix(digits, digits >> 64, number->exponent);                          \
  }                                                                                                       \
                                                                                                          \
  static real magnitude##suffix(const struct floating* number) {                                          \
    if (number->form == INFINITE) return __builtin_inf##suffix();                                         \
    if (number->form == NOT_A_NUMBER) {                                                                   \
      union {                                                                                             \
        real value;                                                                                       \
        bits_t bits;                                                                                      \
      } quiet = {.bits = 0};                                                                              \
      quiet.value = __builtin_nan##suffix("");                                                            \
      quiet.bits |= number->digits & ((1ULL << payload_bits) - 1);                                        \
      return quiet.value;                                                                                 \
    }                                                                                                     \
    real value = rounded##suffix(number, number->digits);                                                 \
    if (!number->is_cut) return value;                                                                    \
    real above = rounded##suffix(number, number->digits + 1);                                             \
    if (above == value) return value;                                                                     \
    __hector_guess("the rounding of a numeral with so many digits");                                      \
    return __hector_choose() ? above : value;                                                             \
  }                                                                                                       \
                                                                                                          \
  static real read##suffix##_real(const char* text, char** end) {                                         \
    struct floating number;                                                                               \
    read_floating(text, end, &number);                                                                    \
    if (IN_OTHER_LOCALE(LC_NUMERIC)) return *(real*)__hector_object(sizeof(real), 16, 0);                 \
    return __builtin_copysign##suffix(magnitude##suffix(&number), 1 - 2 * number.is_negative);            \
  }                                                                                                       \
                                                                                                          \
  real narrow_name(const char* text, char** end) { return read##suffix##_real(text, end); }               \
  real wide_name(const int* text, int** end) { READ_WIDE(real, read##suffix##_real(narrow, &stop)); }     \
                                                                                                          \
  real nan##suffix(const char* tag) {                                                                     \
    struct floating number = {0};                                                                         \
    read_tag(tag, 0, &number);                                                                            \
    return magnitude##suffix(&number);                                                                    \
  }

READERS(float, f, strtof, wcstof, unsigned, 22)
READERS(double, , strtod, wcstod, unsigned long long, 51)
READERS(long double, l, strtold, wcstold, unsigned long long, 62)

double atof(const char* text) { return read_real(text, NULL); }
