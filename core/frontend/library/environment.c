// The world outside the program: whatever it supplies is an input, and whatever it is asked may fail.
// This text is also part of every harness, where the inputs are replayed. So it includes nothing else.
#include "primitives.h"

#define MODEL __attribute__((weak))
#define NEXT_ARGUMENT(type) __builtin_va_arg(arguments, type)
#define WITH_ARGUMENTS(function, stream)            \
  __builtin_va_list arguments;                      \
  __builtin_va_start(arguments, format);            \
  int result = function(stream, format, arguments); \
  __builtin_va_end(arguments);                      \
  return result

typedef struct _IO_FILE FILE;

#ifndef HECTOR_HARNESS
static char standard_streams[3];
FILE* stdin = (FILE*)&standard_streams[0];
FILE* stdout = (FILE*)&standard_streams[1];
FILE* stderr = (FILE*)&standard_streams[2];
extern int __hector_errno;
#define ERRNO __hector_errno
#else
extern FILE *stdin, *stdout, *stderr;
int* __errno_location(void);
#define ERRNO (*__errno_location())
#endif

// Any outcome of a system call. A negative one is a failure, whose low byte chooses errno without a branch.
static long long attempt(void) {
  long long outcome = __hector_input_long_long();
  ERRNO ^= (ERRNO ^ ((int)(~outcome & 255) + 1)) & -(outcome < 0);
  return outcome;
}

// 0 or -1, so that `value | any_status()` is the value or EOF.
static int any_status(void) { return -(attempt() < 0); }

// -1, or from 0 to `most`.
static long any_result(int may_succeed, size_t most) {
  long long outcome = attempt();
  __hector_require((outcome < 0) | (may_succeed & ((unsigned long long)outcome <= most)));
  return (long)outcome | -(outcome < 0);
}

static size_t any_size(size_t least, size_t most) {
  size_t size = __hector_input_long_long();
  __hector_require((size >= least) & (size <= most));
  return size;
}

// The check finds an overrun at once, where the loop would first have to reach it.
static void fill_with_inputs(void* to, size_t count) {
  __hector_check_write(to, count);
  for (size_t i = 0; i < count; ++i) ((unsigned char*)to)[i] = __hector_input_byte();
}

static size_t check_string(const char* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length]) ++length;
  return length;
}

static void check_stream(FILE* stream) {
  if (stream != stdout && stream != stderr && stream != stdin) __hector_check_read(stream, 1);
}

// Formats.

static size_t format_count(const char** format) {
  size_t count = 0;
  for (; **format >= '0' && **format <= '9'; ++*format) count = count * 10 + (**format - '0');
  return count;
}

// Passes a length modifier, and returns the size of the integer that it stands for.
static size_t format_size(const char** format) {
  for (size_t size = sizeof(int), longs = 0;; ++*format) {
    switch (**format) {
      case 'h': size /= 2; break;
      case 'l': size = longs++ ? sizeof(long long) : sizeof(long); break;
      case 'j':
      case 'q':
      case 'L': size = sizeof(long long); break;
      case 't':
      case 'z': size = sizeof(size_t); break;
      default: return size;
    }
  }
}

// 'd' stands for every integer conversion, and 'f' for those of float and double. 0 has no model.
static char format_kind(const char* modifier, const char* letter) {
  switch (*letter) {
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X': return 'd';
    case 'n': return 'n';
    case 'c':
    case 's':
    case 'p':
    case 'm':
    case '[':
    case '%': return letter == modifier ? *letter : 0;
    case 'a':
    case 'e':
    case 'f':
    case 'g':
    case 'A':
    case 'E':
    case 'F':
    case 'G': return letter == modifier + (*modifier == 'l') ? 'f' : 0;
    default: return 0;
  }
}

static void guess_byte_count(void* to, size_t size) {
  __hector_guess("the count that %n stores");
  fill_with_inputs(to, size);
}

// Output. Each function takes one input, so a replay stays in step when a compiler turns printf into puts.

static int print_to(FILE* stream, const char* format, __builtin_va_list arguments) {
  check_stream(stream);
  for (; *format; ++format) {
    if (*format != '%') continue;
    do ++format;
    while (*format == '-' || *format == '+' || *format == ' ' || *format == '#' || *format == '\'' ||
           *format == '0');
    if (*format == '*') (void)(++format, NEXT_ARGUMENT(int));
    format_count(&format);
    // A negative precision becomes too large to be a limit.
    size_t limit = __SIZE_MAX__;
    if (*format == '.')
      limit = *++format == '*' ? (++format, (size_t)NEXT_ARGUMENT(int)) : format_count(&format);
    const char* modifier = format;
    size_t size = format_size(&format);
    switch (format_kind(modifier, format)) {
      case 'c':
      case 'd': (void)(size > sizeof(int) ? NEXT_ARGUMENT(long long) : NEXT_ARGUMENT(int)); break;
      case 'f': (void)NEXT_ARGUMENT(double); break;
      case 'p': (void)NEXT_ARGUMENT(void*); break;
      case 'n': guess_byte_count(NEXT_ARGUMENT(void*), size); break;
      case 's': {
        const char* text = NEXT_ARGUMENT(const char*);
        // glibc prints "(null)", but compilers turn some of these calls into puts, which crashes.
        if (!text) __hector_unsupported("a null pointer for %s");
        check_string(text, limit);
        break;
      }
      case 'm':
      case '%': break;
      default: __hector_unsupported("this conversion in a format");
    }
  }
  long long outcome = attempt();
  return (int)(outcome & __INT_MAX__) | -(outcome < 0);
}

static int put_to(FILE* stream, int result) {
  check_stream(stream);
  return result | any_status();
}

MODEL int printf(const char* format, ...) { WITH_ARGUMENTS(print_to, stdout); }
MODEL int fprintf(FILE* stream, const char* format, ...) { WITH_ARGUMENTS(print_to, stream); }
MODEL int vprintf(const char* format, __builtin_va_list list) { return print_to(stdout, format, list); }
MODEL int vfprintf(FILE* to, const char* format, __builtin_va_list list) {
  return print_to(to, format, list);
}
MODEL int putchar(int byte) { return put_to(stdout, byte & 255); }
MODEL int putc(int byte, FILE* stream) { return put_to(stream, byte & 255); }
MODEL int fputc(int byte, FILE* stream) { return put_to(stream, byte & 255); }
MODEL int puts(const char* text) { return put_to(stdout, check_string(text, __SIZE_MAX__) + 1); }
MODEL int fflush(FILE* stream) { return put_to(stream ? stream : stdout, 0); }

MODEL int fputs(const char* text, FILE* stream) {
  check_string(text, __SIZE_MAX__);
  return put_to(stream, 1);
}

MODEL void perror(const char* text) {
  if (text) check_string(text, __SIZE_MAX__);
  attempt();
}

MODEL size_t fwrite(const void* from, size_t size, size_t count, FILE* stream) {
  if (size * count == 0) return 0;
  check_stream(stream);
  __hector_check_read(from, size * count);
  long long outcome = attempt();
  size_t missing = ((size_t)(~outcome >> 8) + 1) & -(size_t)(outcome < 0);
  __hector_require((outcome >= 0) | (missing - 1 < count));
  return count - missing;
}

MODEL __PTRDIFF_TYPE__ write(int descriptor, const void* from, size_t count) {
  __hector_check_read(from, count);
  return any_result(descriptor >= 0, count);
}

// Input. Streams keep no state: a read error gives EOF too, and anything may follow one.

static int get_from(FILE* stream) {
  check_stream(stream);
  long long outcome = attempt();
  return (int)(outcome & 255) | -((outcome < 0) | ((outcome & 256) != 0));
}

MODEL int getchar(void) { return get_from(stdin); }
MODEL int getc(FILE* stream) { return get_from(stream); }
MODEL int fgetc(FILE* stream) { return get_from(stream); }

MODEL char* fgets(char* to, int size, FILE* stream) {
  enum { TRY_AGAIN = 11 };
  if (size <= 0) return NULL;
  size_t length = 0;
  if (size > 1) {
    check_stream(stream);
    int failed = attempt() < 0;
    length = any_size(0, size - 1 - failed);
    fill_with_inputs(to, length);
    for (size_t i = 0; i < length; ++i) __hector_require((to[i] != '\n') | ((i + 1 == length) & !failed));
    if ((length == 0) | (failed & (ERRNO != TRY_AGAIN))) return NULL;
  }
  to[length] = 0;
  return to;
}

MODEL size_t fread(void* to, size_t size, size_t count, FILE* stream) {
  if (size * count == 0) return 0;
  check_stream(stream);
  size_t length = any_size(0, size * count - (attempt() < 0));
  fill_with_inputs(to, length);
  return length / size;
}

MODEL __PTRDIFF_TYPE__ read(int descriptor, void* to, size_t count) {
  long length = any_result(descriptor >= 0, count);
  if (length > 0) fill_with_inputs(to, length);
  return length;
}

static int is_white(int byte) { return (byte == ' ') | ((byte >= '\t') & (byte <= '\r')); }

// Whether the conversion %c, %s or %[ at `letter` takes the byte.
static int takes_byte(const char* letter, unsigned char byte) {
  if (*letter != '[') return (*letter == 'c') | !is_white(byte);
  int inverted = letter[1] == '^', found = 0;
  const unsigned char* first = (const unsigned char*)letter + 1 + inverted;
  for (const unsigned char* at = first; at == first || *at != ']'; ++at) {
    int is_range = *at == '-' && at != first && at[1] != ']' && at[-1] <= at[1];
    found |= is_range ? (byte >= at[-1]) & (byte <= at[1]) : byte == *at;
  }
  return found ^ inverted;
}

static void scan_text(char* to, const char* letter, size_t width, int after_space) {
  int terminated = *letter != 'c';
  size_t length = !terminated && !width ? 1 : any_size(1, width ? width : __INT_MAX__);
  __hector_check_write(to, length + terminated);
  for (size_t i = 0; i < length; ++i) {
    to[i] = __hector_input_byte();
    __hector_require(takes_byte(letter, to[i]));
  }
  if (after_space) __hector_require(!is_white(to[0]));
  if (terminated) to[length] = 0;
}

static void scan_number(void* to, char kind, const char* modifier, size_t size, size_t width) {
  __hector_assuming("every number that scanf reads fits its type");
  if (width) __hector_guess("a number that scanf reads with a width");
  if (kind == 'f' && *modifier == 'l')
    *(double*)to = __hector_input_double();
  else if (kind == 'f')
    *(float*)to = __hector_input_double();
  else if (size == sizeof(int))
    *(int*)to = __hector_input_int();
  else if (size == sizeof(long long))
    *(long long*)to = __hector_input_long_long();
  else
    fill_with_inputs(to, size);
}

static int scan_from(FILE* stream, const char* format, __builtin_va_list arguments) {
  check_stream(stream);
  int assigned = 0, may_mismatch = 0, after_space = 0;
  char previous = 0;
  for (; *format; ++format) {
    if (is_white(*format)) {
      after_space = 1;
      continue;
    }
    // A literal is like a discarded field: it can only end the scan.
    int is_literal = *format != '%' || *++format == '%';
    int discarded = is_literal || *format == '*';
    if (!is_literal) format += discarded;
    size_t width = is_literal ? 0 : format_count(&format);
    const char* modifier = format;
    size_t size = is_literal ? 0 : format_size(&format);
    const char* letter = format;
    char kind = is_literal ? '%' : format_kind(modifier, letter);
    if (!kind || kind == 'p' || kind == 'm') __hector_unsupported("this conversion in a format");
    if (kind == '[') {
      format += 1 + (format[1] == '^');
      do {
        if (!*format) __hector_unsupported("this conversion in a format");
      } while (*++format != ']');
    }
    void* to = discarded ? NULL : NEXT_ARGUMENT(void*);
    if (kind == 'n') {
      if (!discarded) guess_byte_count(to, size);
      continue;
    }

    may_mismatch |= kind != 'c' && kind != 's';
    if (__hector_input_byte() == 255) {
      // The scan stops at a read error, at the end of the file, or at a byte that does not match.
      long long outcome = attempt();
      return assigned ? assigned : -((outcome < 0) | (int)(outcome & 1) | !may_mismatch);
    }
    if (!discarded) {
      // The byte that ended the previous field is the first of this one, so it is not arbitrary.
      int looked_ahead = previous && previous != '%' && previous != 'c' && !after_space;
      if (looked_ahead && (kind == 'c' || kind == '[' || previous == '['))
        __hector_guess("the byte that ends a field of scanf");
      if (kind == 'd' || kind == 'f')
        scan_number(to, kind, modifier, size, width);
      else
        scan_text(to, letter, width, after_space);
      ++assigned;
    }
    previous = kind;
    after_space = 0;
  }
  return assigned;
}

MODEL int scanf(const char* format, ...) { WITH_ARGUMENTS(scan_from, stdin); }
MODEL int fscanf(FILE* stream, const char* format, ...) { WITH_ARGUMENTS(scan_from, stream); }
MODEL int __isoc99_scanf(const char* format, ...) { WITH_ARGUMENTS(scan_from, stdin); }
MODEL int __isoc99_fscanf(FILE* stream, const char* format, ...) { WITH_ARGUMENTS(scan_from, stream); }

static int guess_indicator(FILE* stream) {
  check_stream(stream);
  __hector_guess("the result of feof or ferror");
  return __hector_input_byte() & 1;
}

MODEL int feof(FILE* stream) { return guess_indicator(stream); }
MODEL int ferror(FILE* stream) { return guess_indicator(stream); }

// Files. A new descriptor is the lowest free one, so they rise until something is closed.

static int last_descriptor = -1, any_closed;

MODEL int open(const char* path, int flags, ...) {
  (void)flags;
  check_string(path, __SIZE_MAX__);
  int descriptor = any_result(1, __INT_MAX__);
  if (descriptor < 0) return -1;
  if (any_closed) __hector_guess("which descriptors are free");
  __hector_require(any_closed | (descriptor > last_descriptor));
  return last_descriptor = descriptor;
}

MODEL int close(int descriptor) {
  any_closed = last_descriptor >= 0;
  return any_result(descriptor >= 0, 0);
}

MODEL FILE* fopen(const char* path, const char* mode) {
  check_string(path, __SIZE_MAX__);
  check_string(mode, __SIZE_MAX__);
  return any_status() ? NULL : __hector_outside();
}

MODEL int fclose(FILE* stream) {
  __hector_assuming("no stream is used after fclose");
  any_closed = last_descriptor >= 0;
  return put_to(stream, 0);
}

// The rest of the world.

static int any_drawn;

static int draw(void) {
  any_drawn = 1;
  return __hector_input_int() & __INT_MAX__;
}

static void reseed(unsigned seed) {
  (void)seed;
  if (any_drawn) __hector_guess("random numbers that a seed may repeat");
}

MODEL int rand(void) { return draw(); }
MODEL long random(void) { return draw(); }
MODEL void srand(unsigned seed) { reseed(seed); }
MODEL void srandom(unsigned seed) { reseed(seed); }

MODEL long time(long* copy) {
  long now = __hector_input_long_long() & __LONG_MAX__;
  if (copy) *copy = now;
  return now;
}

// Only a signal handler could cut these short.
MODEL unsigned sleep(__attribute__((unused)) unsigned seconds) { return 0; }
MODEL int usleep(__attribute__((unused)) unsigned microseconds) { return 0; }

MODEL char* getenv(const char* name) {
  // The same name must give the same answer. One bit for each hash tells when it may have been asked before.
  static unsigned long long asked;
  unsigned hash = 0;
  for (; *name; ++name) hash = hash * 31 + *name;
  if (asked >> hash % 64 & 1) __hector_guess("an environment variable that is read twice");
  asked |= 1ULL << hash % 64;
  return __hector_input_byte() ? __hector_outside() : NULL;
}

MODEL void __VERIFIER_nondet_memory(void* to, size_t count) { fill_with_inputs(to, count); }
