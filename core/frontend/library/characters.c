// <ctype.h>, in the "C" locale. glibc's macros index the tables; its functions return the same bits.
#include "common.h"

#define IS_UPPER(c) BETWEEN(c, 'A', 'Z')
#define IS_LOWER(c) BETWEEN(c, 'a', 'z')
#define IS_ALPHA(c) (IS_UPPER(c) | IS_LOWER(c))
#define IS_DIGIT(c) BETWEEN(c, '0', '9')
#define IS_ALNUM(c) (IS_ALPHA(c) | IS_DIGIT(c))
#define IS_GRAPH(c) BETWEEN(c, '!', '~')

#define UPPER(c) (IS_UPPER(c) << 8)
#define LOWER(c) (IS_LOWER(c) << 9)
#define ALPHA(c) (IS_ALPHA(c) << 10)
#define DIGIT(c) (IS_DIGIT(c) << 11)
#define XDIGIT(c) ((IS_DIGIT(c) | BETWEEN(c, 'A', 'F') | BETWEEN(c, 'a', 'f')) << 12)
#define SPACE(c) (IS_SPACE(c) << 13)
#define PRINT(c) (BETWEEN(c, ' ', '~') << 14)
#define GRAPH(c) (IS_GRAPH(c) << 15)
#define BLANK(c) (((c) == ' ') | ((c) == '\t'))
#define CNTRL(c) ((BETWEEN(c, 0, 31) | ((c) == 127)) << 1)
#define PUNCT(c) ((IS_GRAPH(c) & !IS_ALNUM(c)) << 2)
#define ALNUM(c) (IS_ALNUM(c) << 3)

#define CLASSES(c)                                                                                     \
  (UPPER(c) | LOWER(c) | ALPHA(c) | DIGIT(c) | XDIGIT(c) | SPACE(c) | PRINT(c) | GRAPH(c) | BLANK(c) | \
   CNTRL(c) | PUNCT(c) | ALNUM(c))

// A negative char, other than EOF, comes back as the unsigned char that it stands for.
#define AS_UNSIGNED(c) ((c) + (BETWEEN(c, -128, -2) << 8))
#define LOWERED(c) (AS_UNSIGNED(c) + (IS_UPPER(c) << 5))
#define RAISED(c) (AS_UNSIGNED(c) - (IS_LOWER(c) << 5))

// The real functions index the table unchecked, and return whatever lies around it.
static int outside_the_table(void) {
  __hector_guess("the class of a value that is not a character");
  return __hector_input_int();
}

#define CLASSIFY(class, c) (BETWEEN(c, -128, 255) ? class(c) : outside_the_table())

int isupper(int c) { return CLASSIFY(UPPER, c); }
int islower(int c) { return CLASSIFY(LOWER, c); }
int isalpha(int c) { return CLASSIFY(ALPHA, c); }
int isdigit(int c) { return CLASSIFY(DIGIT, c); }
int isxdigit(int c) { return CLASSIFY(XDIGIT, c); }
int isspace(int c) { return CLASSIFY(SPACE, c); }
int isprint(int c) { return CLASSIFY(PRINT, c); }
int isgraph(int c) { return CLASSIFY(GRAPH, c); }
int isblank(int c) { return CLASSIFY(BLANK, c); }
int iscntrl(int c) { return CLASSIFY(CNTRL, c); }
int ispunct(int c) { return CLASSIFY(PUNCT, c); }
int isalnum(int c) { return CLASSIFY(ALNUM, c); }
int isascii(int c) { return BETWEEN(c, 0, 127); }
int tolower(int c) { return LOWERED(c); }
int toupper(int c) { return RAISED(c); }

#define ROW_4(f, c) f(c), f(c + 1), f(c + 2), f(c + 3)
#define ROW_16(f, c) ROW_4(f, c), ROW_4(f, c + 4), ROW_4(f, c + 8), ROW_4(f, c + 12)
#define ROW_64(f, c) ROW_16(f, c), ROW_16(f, c + 16), ROW_16(f, c + 32), ROW_16(f, c + 48)
#define TABLE(f) \
  {ROW_64(f, -128), ROW_64(f, -64), ROW_64(f, 0), ROW_64(f, 64), ROW_64(f, 128), ROW_64(f, 192)}

const unsigned short** __ctype_b_loc(void) {
  static const unsigned short table[] = TABLE(CLASSES);
  static const unsigned short* origin = table + 128;
  return &origin;
}

const int** __ctype_tolower_loc(void) {
  static const int table[] = TABLE(LOWERED);
  static const int* origin = table + 128;
  return &origin;
}

const int** __ctype_toupper_loc(void) {
  static const int table[] = TABLE(RAISED);
  static const int* origin = table + 128;
  return &origin;
}
