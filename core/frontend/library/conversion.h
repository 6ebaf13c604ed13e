// What the formats of sprintf and sscanf have in common.
#pragma once

#include "common.h"

// Reads a width or a precision; 0 if there are no digits.
static inline int read_count(const char** format) {
  int count = 0;
  for (; BETWEEN(**format, '0', '9'); ++*format) {
    if (count >= __INT_MAX__ / 10) __hector_unsupported("a field as wide as INT_MAX");
    count = count * 10 + (**format - '0');
  }
  return count;
}

// Reads a length modifier, and returns the size of the integer that it stands for.
static inline size_t read_size(const char** format) {
  char letter = *(*format)++;
  switch (letter) {
    case 'h':
    case 'l':
      if (**format != letter) return letter == 'h' ? sizeof(short) : sizeof(long);
      ++*format;
      return letter == 'h' ? sizeof(char) : sizeof(long long);
    case 'j':
    case 'q':
    case 'L': return sizeof(long long);
    case 't':
    case 'z': return sizeof(size_t);
    default: --*format; return sizeof(int);
  }
}

static inline int is_floating(char letter) {
  int lower = TO_LOWER(letter);
  return (lower == 'a') | BETWEEN(lower, 'e', 'g');
}

static inline void store_integer(void* to, size_t size, unsigned long long value) {
  switch (size) {
    case sizeof(char): *(unsigned char*)to = value; break;
    case sizeof(short): *(unsigned short*)to = value; break;
    case sizeof(int): *(unsigned*)to = value; break;
    default: *(unsigned long long*)to = value;
  }
}
