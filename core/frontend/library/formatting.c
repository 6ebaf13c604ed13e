// sprintf and its kin.
#include "conversion.h"

// Counts everything, and keeps the first `room` bytes.
struct output {
  char* bytes;
  size_t room;
  size_t length;
};

struct field {
  int left, zeros, alternate;
  char sign;  // What stands before a number that is not negative, or 0.
  size_t width;
  int precision;  // Negative if there is none.
  size_t size;
  char letter;
};

static void put(struct output* output, char byte) {
  if (output->length < output->room) output->bytes[output->length] = byte;
  ++output->length;
}

static void pad(struct output* output, char byte, size_t from, size_t to) {
  if (from >= to) return;
  size_t count = to - from;
  if (output->length + count > __INT_MAX__) __hector_unsupported("formatted text longer than INT_MAX");
  if (output->length < output->room) {
    size_t room = output->room - output->length;
    memset(output->bytes + output->length, byte, count < room ? count : room);
  }
  output->length += count;
}

static void put_text(struct output* output, const struct field* field, const char* text, size_t length) {
  if (!field->left) pad(output, ' ', length, field->width);
  for (size_t i = 0; i < length; ++i) put(output, text[i]);
  if (field->left) pad(output, ' ', length, field->width);
}

static void put_string(struct output* output, const struct field* field, const char* text) {
  // glibc prints "(null)", but compilers turn some of these calls into strcpy, which crashes.
  if (!text) __hector_unsupported("a null pointer for %s");
  put_text(output, field, text,
           __hector_length_within(text, field->precision < 0 ? SIZE_MAX : (size_t)field->precision));
}

static void put_digits(struct output* output, const struct field* field, char sign, unsigned base,
                       unsigned long long value) {
  char digits[22];
  size_t count = 0;
  int to_letter = (field->letter == 'X' ? 'A' : 'a') - '0' - 10;
  for (; value; value /= base) {
    int digit = value % base;
    digits[count++] = '0' + digit + (to_letter & -(digit > 9));
  }
  int has_prefix = field->alternate & (base == 16) & (count > 0);
  size_t prefix = (sign != 0) + 2 * has_prefix;
  size_t places = field->precision < 0 ? 1 : field->precision;
  if (places <= count) places = count + (field->alternate & (base == 8));
  if (field->zeros & !field->left & (field->precision < 0) & (prefix + places < field->width))
    places = field->width - prefix;

  if (!field->left) pad(output, ' ', prefix + places, field->width);
  if (sign) put(output, sign);
  if (has_prefix) {
    put(output, '0');
    put(output, field->letter);
  }
  pad(output, '0', count, places);
  while (count > 0) put(output, digits[--count]);
  if (field->left) pad(output, ' ', prefix + places, field->width);
}

static void put_integer(struct output* output, const struct field* field, unsigned long long value) {
  unsigned long long mask = ~0ULL >> (64 - 8 * field->size);
  value &= mask;
  switch (field->letter) {
    case 'u': put_digits(output, field, 0, 10, value); break;
    case 'o': put_digits(output, field, 0, 8, value); break;
    case 'x':
    case 'X': put_digits(output, field, 0, 16, value); break;
    default:
      if (value > mask / 2)
        put_digits(output, field, '-', 10, -value & mask);
      else
        put_digits(output, field, field->sign, 10, value);
  }
}

// Any text that fills the field, or is longer and has at most `longest` bytes.
static void put_guess(struct output* output, const struct field* field, size_t longest) {
  size_t length = field->width ? field->width : 1;
  if (length < longest) length += guess_up_to(longest - length);
  for (; length > 0; --length) {
    char byte = __hector_input_byte();
    __hector_require(BETWEEN(byte, ' ', '~'));
    put(output, byte);
  }
}

static void put_floating(struct output* output, const struct field* field, double value) {
  __hector_guess("the text of a floating-point number");
  size_t places = field->precision >= 0 ? field->precision : TO_LOWER(field->letter) == 'a' ? 13 : 6;
  // Twelve bytes hold a sign, a point and either ten digits or an exponent. The largest double has 309
  // digits.
  int is_short = TO_LOWER(field->letter) != 'f' || ((value > -1e9) & (value < 1e9));
  put_guess(output, field, places + (is_short ? 12 : 311));
}

static void put_pointer(struct output* output, const struct field* field) {
  __hector_guess("the text of a pointer");
  size_t places = 2 * sizeof(void*);
  if (field->precision > (int)places) places = field->precision;
  put_guess(output, field, places + sizeof "+0x" - 1);
}

static const char* read_flags(const char* format, struct field* field) {
  field->left = field->zeros = field->alternate = field->sign = 0;
  for (;; ++format) {
    switch (*format) {
      case '-': field->left = 1; break;
      case '0': field->zeros = 1; break;
      case '#': field->alternate = 1; break;
      case '+': field->sign = '+'; break;
      case ' ': field->sign = field->sign ? field->sign : ' '; break;
      case '\'': break;  // The "C" locale does not group digits.
      default: return format;
    }
  }
}

#define NEXT(type) __builtin_va_arg(arguments, type)

static int print(char* to, size_t size, const char* format, __builtin_va_list arguments) {
  struct output output = {to, size ? size - 1 : 0, 0};
  for (; *format; ++format) {
    if (*format != '%') {
      put(&output, *format);
      continue;
    }
    struct field field;
    format = read_flags(format + 1, &field);
    int width = *format == '*' ? (++format, NEXT(int)) : read_count(&format);
    field.left |= width < 0;
    field.width = width < 0 ? -(size_t)width : (size_t)width;
    field.precision = -1;
    if (*format == '.') field.precision = *++format == '*' ? (++format, NEXT(int)) : read_count(&format);
    const char* modifier = format;
    field.size = read_size(&format);
    field.letter = *format;

    switch (field.letter) {
      case 'd':
      case 'i':
      case 'u':
      case 'o':
      case 'x':
      case 'X':
        put_integer(&output, &field, field.size > sizeof(int) ? NEXT(unsigned long long) : NEXT(unsigned));
        break;
      case 'c':
      case 's':
        if (format != modifier) __hector_unsupported("formatting wide characters");
        if (field.letter == 's')
          put_string(&output, &field, NEXT(const char*));
        else
          put_text(&output, &field, &(char){NEXT(int)}, 1);
        break;
      case 'p':
        (void)NEXT(void*);
        put_pointer(&output, &field);
        break;
      case 'n': store_integer(NEXT(void*), field.size, output.length); break;
      case '%': put(&output, '%'); break;
      default:
        if (!is_floating(field.letter) || format != modifier + (*modifier == 'l'))
          __hector_unsupported("this conversion in a format");
        put_floating(&output, &field, NEXT(double));
    }
  }
  if (output.length > __INT_MAX__) __hector_unsupported("formatted text longer than INT_MAX");
  if (size) to[output.length < output.room ? output.length : output.room] = 0;
  return output.length;
}

int vsprintf(char* to, const char* format, __builtin_va_list arguments) {
  return print(to, SIZE_MAX, format, arguments);
}

int vsnprintf(char* to, size_t size, const char* format, __builtin_va_list arguments) {
  return print(to, size, format, arguments);
}

int sprintf(char* to, const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int length = print(to, SIZE_MAX, format, arguments);
  __builtin_va_end(arguments);
  return length;
}

int snprintf(char* to, size_t size, const char* format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  int length = print(to, size, format, arguments);
  __builtin_va_end(arguments);
  return length;
}
