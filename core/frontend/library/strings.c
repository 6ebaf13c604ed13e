// <string.h> and <strings.h>, in the "C" locale.
#include "common.h"

size_t __hector_length(const char* text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

size_t __hector_length_within(const char* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length]) ++length;
  return length;
}

size_t strlen(const char* text) { return __hector_length(text); }
size_t strnlen(const char* text, size_t limit) { return __hector_length_within(text, limit); }

// Comparing.

// C fixes only the sign. On x86-64 glibc returns the difference of the bytes. On i386 it mostly returns -1, 0
// or 1, but that depends on the length and the processor.
static int order(int difference) {
#ifdef __LP64__
  return difference;
#else
  __hector_assuming("only the sign of a comparison such as strcmp matters");
  return (difference > 0) - (difference < 0);
#endif
}

// The real function may read past the first difference, so this does. It also spares a branch on each byte.
static int compare_blocks(const unsigned char* left, const unsigned char* right, size_t count) {
  __hector_check_read(left, count);
  __hector_check_read(right, count);
  int difference = 0;
  for (size_t i = 0; i < count; ++i) difference |= (left[i] - right[i]) & -(difference == 0);
  return order(difference);
}

static int compare_strings(const char* left, const char* right, size_t limit) {
  for (size_t i = 0; i < limit; ++i) {
    unsigned char a = left[i], b = right[i];
    if ((a != b) | (a == 0)) return order(a - b);
  }
  return 0;
}

static int compare_without_case(const char* left, const char* right, size_t limit) {
  for (size_t i = 0; i < limit; ++i) {
    unsigned char a = left[i], b = right[i];
    int difference = TO_LOWER(a) - TO_LOWER(b);
    if ((difference != 0) | (a == 0)) return order(difference);
  }
  return 0;
}

int memcmp(const void* left, const void* right, size_t count) { return compare_blocks(left, right, count); }
int bcmp(const void* left, const void* right, size_t count) { return compare_blocks(left, right, count); }
int strcmp(const char* left, const char* right) { return compare_strings(left, right, SIZE_MAX); }
int strncmp(const char* left, const char* right, size_t limit) { return compare_strings(left, right, limit); }
int strcasecmp(const char* left, const char* right) { return compare_without_case(left, right, SIZE_MAX); }

int strncasecmp(const char* left, const char* right, size_t limit) {
  return compare_without_case(left, right, limit);
}

// Copying.

void bzero(void* to, size_t count) { memset(to, 0, count); }

void* mempcpy(void* to, const void* from, size_t count) {
  memcpy(to, from, count);
  return (char*)to + count;
}

// Returns where it put the terminator.
static char* copy_terminated(char* to, const char* from, size_t length) {
  memcpy(to, from, length);
  to[length] = 0;
  return to + length;
}

char* stpcpy(char* to, const char* from) { return copy_terminated(to, from, __hector_length(from)); }

char* strcpy(char* to, const char* from) {
  copy_terminated(to, from, __hector_length(from));
  return to;
}

char* strncpy(char* to, const char* from, size_t count) {
  size_t length = __hector_length_within(from, count);
  memcpy(to, from, length);
  memset(to + length, 0, count - length);
  return to;
}

char* strcat(char* to, const char* from) {
  copy_terminated(to + __hector_length(to), from, __hector_length(from));
  return to;
}

char* strncat(char* to, const char* from, size_t limit) {
  copy_terminated(to + __hector_length(to), from, __hector_length_within(from, limit));
  return to;
}

// Searching.

// C lets `count` exceed the object when the byte is there.
void* memchr(const void* block, int byte, size_t count) {
  char* bytes = (char*)block;
  for (size_t i = 0; i < count; ++i)
    if (bytes[i] == (char)byte) return bytes + i;
  return NULL;
}

void* memrchr(const void* block, int byte, size_t count) {
  __hector_check_read(block, count);
  char* bytes = (char*)block;
  for (size_t i = count; i > 0; --i)
    if (bytes[i - 1] == (char)byte) return bytes + (i - 1);
  return NULL;
}

char* strchr(const char* text, int byte) {
  while ((*text != (char)byte) & (*text != 0)) ++text;
  return *text == (char)byte ? (char*)text : NULL;
}

char* strrchr(const char* text, int byte) {
  for (size_t i = __hector_length(text) + 1; i > 0; --i)
    if (text[i - 1] == (char)byte) return (char*)text + (i - 1);
  return NULL;
}

char* strstr(const char* text, const char* part) {
  size_t length = __hector_length(part);
  for (;; ++text) {
    if (compare_strings(text, part, length) == 0) return (char*)text;
    if (!*text) return NULL;
  }
}

static int contains(const char* set, char byte) {
  int found = 0;
  for (; *set; ++set) found |= *set == byte;
  return found;
}

static size_t span_inside(const char* text, const char* set) {
  size_t length = 0;
  while (contains(set, text[length])) ++length;
  return length;
}

static size_t span_outside(const char* text, const char* set) {
  size_t length = 0;
  while (!contains(set, text[length]) & (text[length] != 0)) ++length;
  return length;
}

size_t strspn(const char* text, const char* set) { return span_inside(text, set); }
size_t strcspn(const char* text, const char* set) { return span_outside(text, set); }

char* strpbrk(const char* text, const char* set) {
  text += span_outside(text, set);
  return *text ? (char*)text : NULL;
}

// Splitting.

static char* next_token(char* text, const char* separators, char** rest) {
  if (!text) text = *rest;
  if (*text) text += span_inside(text, separators);
  if (!*text) {
    *rest = text;
    return NULL;
  }
  char* end = text + span_outside(text, separators);
  if (*end) *end++ = 0;
  *rest = end;
  return text;
}

char* strtok_r(char* text, const char* separators, char** rest) { return next_token(text, separators, rest); }

char* strtok(char* text, const char* separators) {
  static char* rest;
  return next_token(text, separators, &rest);
}

char* strsep(char** rest, const char* separators) {
  char* text = *rest;
  if (!text) return NULL;
  char* end = text + span_outside(text, separators);
  if (*end) {
    *end = 0;
    *rest = end + 1;
  } else {
    *rest = NULL;
  }
  return text;
}
