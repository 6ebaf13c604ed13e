// Integer arithmetic, numbers read from text, errno, sorting and searching.
#include "common.h"

#define ULONG_MAX (~0UL)
#define ULLONG_MAX (~0ULL)

int __hector_errno;

int* __errno_location(void) { return &__hector_errno; }

// The subtraction overflows for the least value alone, as the real negation does.
#define ABSOLUTE(value) (((value) ^ -((value) < 0)) - -((value) < 0))

int abs(int value) { return ABSOLUTE(value); }
long labs(long value) { return ABSOLUTE(value); }
long long llabs(long long value) { return ABSOLUTE(value); }

static unsigned short swap_16(unsigned short value) { return value << 8 | value >> 8; }
static unsigned swap_32(unsigned value) { return (unsigned)swap_16(value) << 16 | swap_16(value >> 16); }

unsigned short htons(unsigned short value) { return swap_16(value); }
unsigned short ntohs(unsigned short value) { return swap_16(value); }
unsigned htonl(unsigned value) { return swap_32(value); }
unsigned ntohl(unsigned value) { return swap_32(value); }

int ffs(int value) {
  unsigned lowest = value & -(unsigned)value;
  int position = ((lowest & 0xAAAAAAAA) != 0) | ((lowest & 0xCCCCCCCC) != 0) << 1 |
                 ((lowest & 0xF0F0F0F0) != 0) << 2 | ((lowest & 0xFF00FF00) != 0) << 3 |
                 ((lowest & 0xFFFF0000) != 0) << 4;
  return position + (value != 0);
}

// A byte that is a digit in no base gives UINT_MAX.
static unsigned digit_value(char c) {
  int lower = c | 32;
  return (((c - '0' + 1) & -BETWEEN(c, '0', '9')) | ((lower - 'a' + 11) & -BETWEEN(lower, 'a', 'z'))) - 1;
}

size_t __hector_read_numeral(const char* text, size_t limit, int base, struct numeral* numeral) {
  numeral->magnitude = 0;
  numeral->negative = text[0] == '-';
  numeral->too_large = 0;
  size_t at = 0;
  if ((text[0] == '-') | (text[0] == '+')) at = 1;
  if (((base == 0) | (base == 16)) && at < limit && text[at] == '0') {
    if (at + 2 < limit && (text[at + 1] | 32) == 'x' && digit_value(text[at + 2]) < 16) {
      at += 2;
      base = 16;
    }
    if (base == 0) base = 8;
  }
  if (base == 0) base = 10;

  size_t first = at;
  for (; at < limit; ++at) {
    unsigned digit = digit_value(text[at]);
    if (digit >= (unsigned)base) break;
    unsigned long long scaled = numeral->magnitude * base;
    // Twelve digits fit in any base, so most numerals leave the solver nothing to rule out.
    if (at - first >= 12)
      numeral->too_large |= (numeral->magnitude > ULLONG_MAX / base) | (scaled + digit < scaled);
    numeral->magnitude = scaled + digit;
  }
  return at == first ? 0 : at;
}

static unsigned long long fit(const struct numeral* numeral, unsigned long long most,
                              unsigned long long saturated) {
  if (numeral->too_large | (numeral->magnitude > most)) {
    __hector_errno = ERANGE;
    return saturated;
  }
  unsigned long long sign = -numeral->negative;
  return (numeral->magnitude ^ sign) - sign;
}

long long __hector_fit_signed(const struct numeral* numeral, long long max) {
  return fit(numeral, (unsigned long long)max + numeral->negative, max ^ -numeral->negative);
}

unsigned long long __hector_fit_unsigned(const struct numeral* numeral, unsigned long long max) {
  return fit(numeral, max, max);
}

static int read_after_spaces(const char* text, char** end, int base, struct numeral* numeral) {
  if ((base != 0) & !BETWEEN(base, 2, 36)) {
    __hector_errno = EINVAL;
    return 0;
  }
  const char* start = text;
  while (IS_SPACE(*start)) ++start;
  size_t length = __hector_read_numeral(start, SIZE_MAX, base, numeral);
  if (end) *end = (char*)(length ? start + length : text);
  return length != 0;
}

static long long read_signed(const char* text, char** end, int base, long long max) {
  struct numeral numeral;
  return read_after_spaces(text, end, base, &numeral) ? __hector_fit_signed(&numeral, max) : 0;
}

static unsigned long long read_unsigned(const char* text, char** end, int base, unsigned long long max) {
  struct numeral numeral;
  return read_after_spaces(text, end, base, &numeral) ? __hector_fit_unsigned(&numeral, max) : 0;
}

int atoi(const char* text) { return read_signed(text, NULL, 10, __LONG_MAX__); }
long atol(const char* text) { return read_signed(text, NULL, 10, __LONG_MAX__); }
long long atoll(const char* text) { return read_signed(text, NULL, 10, __LONG_LONG_MAX__); }
long strtol(const char* text, char** end, int base) { return read_signed(text, end, base, __LONG_MAX__); }

long long strtoll(const char* text, char** end, int base) {
  return read_signed(text, end, base, __LONG_LONG_MAX__);
}

unsigned long strtoul(const char* text, char** end, int base) {
  return read_unsigned(text, end, base, ULONG_MAX);
}

unsigned long long strtoull(const char* text, char** end, int base) {
  return read_unsigned(text, end, base, ULLONG_MAX);
}

static double read_floating(const char* text, char** end) {
  __hector_guess("a floating-point number read from a string");
  size_t length = __hector_length(text);
  if (end) *end = (char*)text + guess_up_to(length);
  if (__hector_input_byte()) __hector_errno = ERANGE;
  return __hector_input_double();
}

double atof(const char* text) { return read_floating(text, NULL); }
double strtod(const char* text, char** end) { return read_floating(text, end); }
float strtof(const char* text, char** end) { return read_floating(text, end); }

typedef int comparison(const void*, const void*);

// A merge sort that splits as glibc's does, so that `compare` sees the same pairs in the same order.
static void sort(char* first, size_t count, size_t size, comparison* compare, char* spare) {
  if (count < 2) return;
  char* middle = first + count / 2 * size;
  char* end = first + count * size;
  sort(first, count / 2, size, compare, spare);
  sort(middle, count - count / 2, size, compare, spare);
  char *left = first, *right = middle;
  size_t merged = 0;
  for (; left != middle && right != end; merged += size) {
    if (compare(left, right) <= 0) {
      memcpy(spare + merged, left, size);
      left += size;
    } else {
      memcpy(spare + merged, right, size);
      right += size;
    }
  }
  memmove(first + merged, left, middle - left);
  memcpy(first, spare, merged);
}

void qsort(void* elements, size_t count, size_t size, comparison* compare) {
  __hector_assuming("qsort is a stable merge sort");
  if (count < 2) return;
  __hector_check_write(elements, count * size);
  sort(elements, count, size, compare, __builtin_alloca(count * size));
}

void* bsearch(const void* key, const void* elements, size_t count, size_t size, comparison* compare) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    char* element = (char*)elements + middle * size;
    int order = compare(key, element);
    if (order == 0) return element;
    if (order < 0)
      high = middle;
    else
      low = middle + 1;
  }
  return NULL;
}
