// Holds with glibc under ILP32 and LP64, so a proof of it shows that the exact models agree with glibc.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// Compilers fold, and warn about, library calls whose arguments they can see.
static char* hide(const char* text) { return (char*)text; }
static size_t hide_size(size_t size) { return size; }
static int hide_int(int value) { return value; }

static int same(const char* left, const char* right) { return left && strcmp(left, right) == 0; }

static void comparing(void) {
  const char unterminated[2] = {'a', 'b'};
  assert(strlen(hide("")) == 0 && strlen(hide("abc")) == 3);
  assert(strnlen(unterminated, 2) == 2 && strnlen(hide("a"), 9) == 1);
  assert(memcmp(hide("a\0b"), "a\0c", hide_size(3)) < 0 && memcmp(hide("ba"), "ab", hide_size(2)) > 0);
  assert(memcmp(hide("\x80"), "a", hide_size(1)) > 0 && memcmp(hide("a"), "b", hide_size(0)) == 0);
  assert(bcmp(hide("ab"), "ab", hide_size(2)) == 0 && bcmp(hide("ab"), "ac", hide_size(2)) != 0);
  assert(strcmp(hide("ab"), "abc") < 0 && strcmp(hide("\xff"), "a") > 0 && strcmp(hide(""), hide("")) == 0);
  assert(strncmp(unterminated, "abc", hide_size(2)) == 0 && strncmp(hide("ab"), "abc", 3) < 0);
  assert(strcasecmp(hide("aBc"), "AbC") == 0 && strcasecmp(hide("["), "A") < 0);
  assert(strncasecmp(hide("aBx"), "Aby", 2) == 0 && strncasecmp(hide("aBx"), "AbY", 3) < 0);
}

static void copying(void) {
  char to[6];
  assert(strcpy(to, hide("abcde")) == to && same(to, "abcde"));
  assert(strncpy(to, hide("x"), 3) == to && memcmp(to, "x\0\0de", 6) == 0);
  assert(strncpy(to, hide("123456"), 4) == to && same(to, "1234e"));
  assert(stpcpy(to, hide("ab")) == to + 2 && strcat(to, hide("c")) == to && same(to, "abc"));
  assert(strncat(to, hide("defg"), 2) == to && same(to, "abcde"));
  assert(mempcpy(to, "xy", hide_size(2)) == to + 2 && same(to, "xycde"));
  bzero(to + 1, hide_size(2));
  assert(memcmp(to, "x\0\0de", 6) == 0);
}

static void searching(void) {
  const char* text = hide("abaabc");
  assert(memchr(text, 'b' + 256, 6) == text + 1 && !memchr(text, 'c', 5));
  assert(memrchr(text, 'a', 6) == text + 3 && !memrchr(text, 'a', hide_size(0)));
  assert(strchr(text, 'b') == text + 1 && strchr(text, hide_int(0)) == text + 6 && !strchr(text, 'z'));
  assert(strrchr(text, 'b') == text + 4 && strrchr(text, hide_int(0)) == text + 6 && !strrchr(text, 'z'));
  assert(strstr(text, "abc") == text + 3 && strstr(text, hide("")) == text && !strstr(text, "bcd"));
  assert(strspn(text, "ba") == 5 && strspn(text, hide("")) == 0);
  assert(strcspn(text, "cb") == 1 && strcspn(text, hide("")) == 6);
  assert(strpbrk(text, "xc") == text + 5 && !strpbrk(text, "xy"));
}

static void splitting(void) {
  char words[] = ",a,,b c,", pair[] = "k=v", fields[] = "a,,b";
  assert(same(strtok(words, ","), "a") && same(strtok(NULL, ", "), "b") && same(strtok(NULL, ","), "c"));
  assert(!strtok(NULL, ",") && !strtok(NULL, ","));
  char* rest;
  assert(same(strtok_r(pair, "=", &rest), "k") && same(strtok_r(NULL, "=", &rest), "v"));
  assert(!strtok_r(NULL, "=", &rest));
  rest = fields;
  assert(same(strsep(&rest, ","), "a") && same(strsep(&rest, ","), "") && same(strsep(&rest, ","), "b"));
  assert(!rest && !strsep(&rest, ","));
}

// The parentheses call the function rather than the macro, which reads the table.
#define IS(class, c) (class(c) && (class)(c))
#define IS_NOT(class, c) (!class(c) && !(class)(c))
#define SEPARATES(class, in, out) assert(IS(class, hide_int(in)) && IS_NOT(class, hide_int(out)))

static void characters(void) {
  SEPARATES(isupper, 'Z', '[');
  SEPARATES(islower, 'a', '`');
  SEPARATES(isalpha, 'z', EOF);
  SEPARATES(isdigit, '9', ':');
  SEPARATES(isxdigit, 'F', 'g');
  SEPARATES(isspace, '\r', 0);
  SEPARATES(isprint, ' ', 127);
  SEPARATES(isgraph, '~', ' ');
  SEPARATES(isblank, '\t', '\n');
  SEPARATES(iscntrl, 127, 255);
  SEPARATES(ispunct, '_', '0');
  SEPARATES(isalnum, '0', -128);
  assert(tolower(hide_int('A')) == 'a' && tolower(hide_int('[')) == '[' && tolower(hide_int(EOF)) == EOF);
  assert(toupper(hide_int('z')) == 'Z' && toupper(hide_int(200)) == 200 && toupper(hide_int(-56)) == 200);
  assert((*__ctype_tolower_loc())['Q'] == 'q' && (*__ctype_toupper_loc())['q'] == 'Q');
}

static int take_errno(void) {
  int code = errno;
  errno = 0;
  return code;
}

static void numbers(void) {
  assert(abs(hide_int(-INT_MAX)) == INT_MAX && labs(hide_int(-3)) == 3 && llabs(hide_int(4)) == 4);
  assert(htons(0x1280) == 0x8012 && ntohs(0x8012) == 0x1280);
  assert(htonl(0x12345680) == 0x80563412 && ntohl(0x80563412) == 0x12345680);
  assert(ffs(hide_int(0)) == 0 && ffs(hide_int(12)) == 3 && ffs(hide_int(INT_MIN)) == 32);
  assert(atoi(" \t-12x") == -12 && atol("+010") == 10 && atoll("5000000000") == 5000000000 && !atoi("- 1"));

  char* end;
  const char* text = hide("0xg");
  errno = 0;
  assert(strtol(text, &end, 16) == 0 && end == text + 1);
  text = hide("  +");
  assert(strtol(text, &end, 10) == 0 && end == text);
  assert(strtol("0X1f", NULL, 0) == 31 && strtol("0178", &end, 0) == 15 && *end == '8');
  assert(strtol("zZ", NULL, 36) == 1295 && strtoul("-1", NULL, 10) == ULONG_MAX);
  assert(strtoll("-9223372036854775808", NULL, 10) == LLONG_MIN);
  assert(strtoull("18446744073709551615", NULL, 10) == ULLONG_MAX && take_errno() == 0);
  assert(strtoll("9223372036854775808", NULL, 10) == LLONG_MAX && take_errno() == ERANGE);
  assert(strtol("-99999999999999999999", &end, 10) == LONG_MIN && !*end && take_errno() == ERANGE);
  assert(strtoull("18446744073709551616", NULL, 10) == ULLONG_MAX && take_errno() == ERANGE);
  assert(strtol("1", NULL, 37) == 0 && take_errno() == EINVAL);
}

static int by_value(const void* left, const void* right) { return *(const int*)left - *(const int*)right; }

static void sorting(void) {
  int values[] = {5, -1, 9, 5, 0}, sorted[] = {-1, 0, 5, 5, 9}, present = 9, absent = 4;
  qsort(values, 5, sizeof(int), by_value);
  assert(memcmp(values, sorted, sizeof values) == 0);
  assert(bsearch(&present, values, 5, sizeof(int), by_value) == values + 4);
  assert(!bsearch(&absent, values, 5, sizeof(int), by_value));
}

static int prints(const char* expected, const char* format, ...) {
  char text[48];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return length == (int)strlen(expected) && same(text, expected);
}

static void formatting(void) {
  assert(prints("0 -2147483648 4294967295", "%d %i %u", 0, INT_MIN, UINT_MAX));
  assert(prints("-9223372036854775808 7", "%lld %zu", LLONG_MIN, (size_t)7));
  assert(prints("-1 1 -5", "%hhd %hu %ld", 255, 65537, -5L));
  assert(prints("  7|7  |-07|+7| 7", "%3d|%-3d|%03d|%+d|% d", 7, 7, -7, 7, 7));
  assert(prints("  007||0", "%05.3d|%.0d|%#.0o", 7, 0, 0));
  assert(prints("ff 0X00FF 0 017", "%x %#06X %#x %#o", 255, 255, 0, 15));
  assert(prints("1  |ab|  c|%", "%*d|%.*s|%3c|%%", -3, 1, 2, "abc", 'c'));

  char text[4];
  int count;
  assert(sprintf(text, hide("a%nb%c"), &count, 'c') == 3 && count == 1 && same(text, "abc"));
  assert(snprintf(text, sizeof text, hide("%6d"), 1234) == 6 && same(text, "  1"));
  assert(snprintf(NULL, 0, hide("%s"), "hello") == 5);
}

static void scanning(void) {
  int first = 0, second = 0, count = 0;
  unsigned char small;
  long long large;
  char word[4], byte;
  assert(sscanf(" -12, 0x1f", "%d,%i%n", &first, &second, &count) == 2);
  assert(first == -12 && second == 31 && count == 10);
  assert(sscanf("12345", "%2d%*1d%d", &first, &second) == 2 && first == 12 && second == 45);
  assert(sscanf("fe 5000000000", "%hhx%lld", &small, &large) == 2 && small == 254 && large == 5000000000);
  assert(sscanf(" abcd", "%3s%c", word, &byte) == 2 && same(word, "abc") && byte == 'd');
  assert(sscanf("b]a-", "%3[]a-c]", word) == 1 && same(word, "b]a"));
  assert(sscanf("k=%", "%3[^=]=%%", word) == 1 && same(word, "k"));
  assert(sscanf("x", "%d", &first) == 0 && sscanf(" ", "%d", &first) == EOF);
  assert(sscanf("1", "%d %d", &first, &second) == 1);
}

static void allocating(void) {
  assert(!calloc(hide_size(SIZE_MAX), 2) && !reallocarray(NULL, hide_size(SIZE_MAX), 2));
  int* values = calloc(2, sizeof(int));
  if (values) {
    assert(values[0] == 0 && values[1] == 0);
    values[0] = 7;
    int* moved = reallocarray(values, 4, sizeof(int));
    if (moved) values = moved;
    moved = realloc(values, sizeof(int));
    if (moved) values = moved;
    assert(values[0] == 7);
    assert(!realloc(values, 0));
  }

  char* copy = strdup(hide("abc"));
  assert(!copy || same(copy, "abc"));
  free(copy);
  copy = strndup(hide("abc"), 2);
  assert(!copy || same(copy, "ab"));
  free(copy);

  void* block = aligned_alloc(16, 32);
  free(block);
  assert(posix_memalign(&block, 3, 8) == EINVAL);
  if (posix_memalign(&block, 8, 8) == 0) free(block);
}

static void locking(void) {
  pthread_mutex_t mutex;
  assert(pthread_mutex_init(&mutex, NULL) == 0 && pthread_mutex_lock(&mutex) == 0);
  assert(pthread_mutex_trylock(&mutex) == EBUSY && pthread_mutex_destroy(&mutex) == EBUSY);
  assert(pthread_mutex_unlock(&mutex) == 0 && pthread_mutex_destroy(&mutex) == 0);
}

static int handlers_run;
static void runs_first(void) { assert(handlers_run++ == 0); }
static void runs_second(void) { assert(handlers_run++ == 1); }

int main(void) {
  comparing();
  copying();
  searching();
  splitting();
  characters();
  numbers();
  sorting();
  formatting();
  scanning();
  locking();
  // Last, since each allocation that may fail doubles the runs through what follows.
  allocating();
  atexit(runs_second);
  atexit(runs_first);
  return 0;
}
