// sscanf.
#include "conversion.h"

enum { EOF = -1 };

struct field {
  void* to;  // Unset if `discarded`.
  int discarded;
  size_t width;  // SIZE_MAX if there is none.
  size_t size;
  const char* letter;
};

// Each scan_ function returns the bytes that it took, or 0 if the text does not match.

static size_t scan_integer(const char* text, const struct field* field, int base, int is_signed) {
  struct numeral numeral;
  size_t length = __hector_read_numeral(text, field->width, base, &numeral);
  if (!length) return 0;
  // Some versions of glibc take a "0x" without digits for 0, and others fail.
  if (((base == 0) | (base == 16)) && length == 1u + (text[0] != '0') && length < field->width &&
      ((text[length - 1] == '0') & (TO_LOWER(text[length]) == 'x')))
    __hector_unsupported("scanning \"0x\" without digits");
  // glibc saturates to long at the least, and then truncates.
  unsigned long long max = field->size > sizeof(long) ? ~0ULL : ~0UL;
  unsigned long long value = is_signed ? (unsigned long long)__hector_fit_signed(&numeral, max / 2)
                                       : __hector_fit_unsigned(&numeral, max);
  if (!field->discarded) store_integer(field->to, field->size, value);
  return length;
}

static size_t scan_floating(const char* text, const struct field* field, int is_double) {
  __hector_guess("a floating-point number read from a string");
  size_t length = guess_up_to(__hector_length_within(text, field->width));
  if (!length) return 0;
  if (__hector_input_byte()) __hector_errno = ERANGE;
  if (field->discarded) return length;
  if (is_double)
    *(double*)field->to = __hector_input_double();
  else
    *(float*)field->to = __hector_input_double();
  return length;
}

static size_t scan_bytes(const char* text, const struct field* field) {
  size_t length = __hector_length_within(text, field->width == SIZE_MAX ? 1 : field->width);
  if (!field->discarded) memcpy(field->to, text, length);
  return length;
}

// Given the '[' of a set, finds its ']'.
static const char* end_of_set(const char* set) {
  const char* end = set + 1 + (set[1] == '^');
  do {
    if (!*end) __hector_unsupported("this conversion in a format");
  } while (*++end != ']');
  return end;
}

static int in_set(const char* set, unsigned char byte) {
  int inverted = set[1] == '^', found = 0;
  const unsigned char* first = (const unsigned char*)set + 1 + inverted;
  for (const unsigned char* at = first; at == first || *at != ']'; ++at) {
    if (*at == '-' && at != first && at[1] != ']' && at[-1] <= at[1])
      found |= BETWEEN(byte, at[-1], at[1]);
    else
      found |= byte == *at;
  }
  return found ^ inverted;
}

static size_t scan_string(const char* text, const struct field* field) {
  size_t length = 0;
  for (; length < field->width; ++length) {
    char byte = text[length];
    int accepted = *field->letter == 's' ? !IS_SPACE(byte) : in_set(field->letter, byte);
    if (!accepted | (byte == 0)) break;
  }
  if (length && !field->discarded) {
    memcpy(field->to, text, length);
    ((char*)field->to)[length] = 0;
  }
  return length;
}

static size_t scan_field(const char* text, const struct field* field, const char* modifier) {
  switch (*field->letter) {
    case 'd': return scan_integer(text, field, 10, 1);
    case 'i': return scan_integer(text, field, 0, 1);
    case 'u': return scan_integer(text, field, 10, 0);
    case 'o': return scan_integer(text, field, 8, 0);
    case 'x':
    case 'X': return scan_integer(text, field, 16, 0);
    case 'c':
    case 's':
    case '[':
      if (field->letter != modifier) __hector_unsupported("scanning wide characters");
      return *field->letter == 'c' ? scan_bytes(text, field) : scan_string(text, field);
    default:
      if (!is_floating(*field->letter) || field->letter != modifier + (*modifier == 'l'))
        __hector_unsupported("this conversion in a format");
      return scan_floating(text, field, *modifier == 'l');
  }
}

// glibc may reset errno when it reads on at the end of the text.
static void read_on(const char* text) {
  if (*text || !__hector_errno) return;
  __hector_guess("errno after sscanf runs out of text");
  __hector_errno = __hector_input_int();
}

static const char* skip_spaces(const char* text) {
  while (IS_SPACE(*text)) ++text;
  read_on(text);
  return text;
}

static int scan(const char* start, const char* format, __builtin_va_list arguments) {
  // glibc measures the whole text first.
  __hector_length(start);
  const char* text = start;
  int assigned = 0;
  for (; *format; ++format) {
    read_on(text);
    if (IS_SPACE(*format)) {
      text = skip_spaces(text);
      continue;
    }
    if (*format != '%' || format[1] == '%') {
      if (*format == '%') {
        ++format;
        text = skip_spaces(text);
      }
      if (!*text) return assigned ? assigned : EOF;
      if (*text++ != *format) return assigned;
      continue;
    }

    struct field field;
    field.discarded = *++format == '*';
    format += field.discarded;
    field.width = read_count(&format);
    if (!field.width) field.width = SIZE_MAX;
    const char* modifier = format;
    field.size = read_size(&format);
    field.letter = format;
    if (*format == '[') format = end_of_set(format);
    if (!field.discarded) field.to = __builtin_va_arg(arguments, void*);

    if (*field.letter == 'n') {
      if (!field.discarded) store_integer(field.to, field.size, text - start);
      continue;
    }
    if ((*field.letter != 'c') & (*field.letter != '[')) text = skip_spaces(text);
    if (!*text) return assigned ? assigned : EOF;
    size_t length = scan_field(text, &field, modifier);
    if (!length) return assigned;
    text += length;
    assigned += !field.discarded;
  }
  return assigned;
}

#define SSCANF(name)                                    \
  int name(const char* text, const char* format, ...) { \
    __builtin_va_list arguments;                        \
    __builtin_va_start(arguments, format);              \
    int assigned = scan(text, format, arguments);       \
    __builtin_va_end(arguments);                        \
    return assigned;                                    \
  }

SSCANF(sscanf)
SSCANF(__isoc99_sscanf)
