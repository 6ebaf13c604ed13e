// strtod and its kin, and nan. The model finds the digits and the exponent, and the host rounds them.
#include "numerals.h"

__extension__ typedef unsigned _BitInt(128) digits_t;

enum form { DECIMAL, HEXADECIMAL, INFINITE, NOT_A_NUMBER };

struct floating {
  enum form form;
  int is_negative;
  int is_cut;         // Digits that are not 0 were left out, so the value lies between `digits` and the next.
  unsigned exponent;  // Of 10, or of 2. It wraps below 0.
  digits_t digits;    // Or the payload of a NaN.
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

// Reads a run of digits into the number, and returns how many there are. The base is the same on every path,
// so the solver sees only linear terms.
static size_t read_places(const char* text, size_t before, int is_fraction, struct floating* number) {
  unsigned base = number->form == DECIMAL ? 10 : 16, step = number->form == DECIMAL ? 1 : 4;
  for (size_t count = 0;; ++count) {
    unsigned digit = base == 10 ? (unsigned)text[count] - '0' : digit_value(text[count]);
    if (digit >= base) return count;
    // 30 digits fit in either base.
    if (before + count < 30 || number->digits >> 120 == 0) {
      number->digits = number->digits * base + digit;
      number->exponent -= step * is_fraction;
    } else {
      number->is_cut |= digit != 0;
      number->exponent += step * !is_fraction;
    }
  }
}

// Returns 0 unless there is a whole exponent.
static size_t read_exponent(const char* text, struct floating* number) {
  if ((text[0] | 32) != (number->form == DECIMAL ? 'e' : 'p')) return 0;
  size_t first = 1;
  if ((text[1] == '+') | (text[1] == '-')) first = 2;
  unsigned power = 0;
  size_t at = first;
  for (; BETWEEN(text[at], '0', '9'); ++at) {
    // Any greater power gives zero or infinity too.
    if (at < 9 || power < 100000000) power = power * 10 + text[at] - '0';
  }
  if (at == first) return 0;
  unsigned sign = -(text[1] == '-');
  number->exponent += (power ^ sign) - sign;
  return at;
}

static size_t read_magnitude(const char* text, struct floating* number) {
  size_t at = 0;
  if (text[0] == '0' && (text[1] | 32) == 'x') {
    number->form = HEXADECIMAL;
    at = 2;
  }
  size_t places = read_places(text + at, 0, 0, number);
  at += places;
  if (text[at] == '.') {
    size_t more = read_places(text + at + 1, places, 1, number);
    places += more;
    at += 1 + more;
  }
  if (places > 0) return at + read_exponent(text + at, number);
  // Of "0x" alone, the 0 is a numeral.
  return number->form == HEXADECIMAL ? 1 : read_word(text, number);
}

// Returns how many bytes it took.
static size_t read_number(const char* text, struct floating* number) {
  *number = (struct floating){.form = DECIMAL};
  size_t at = 0;
  while (IS_SPACE(text[at])) ++at;
  int is_negative = text[at] == '-';
  if (is_negative | (text[at] == '+')) ++at;
  size_t length = read_magnitude(text + at, number);
  if (length == 0) return 0;
  number->is_negative = is_negative;
  return at + length;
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
