// What the readers of integers and of floating-point numbers share.
#pragma once

#include "common.h"

// A byte that is a digit in no base gives UINT_MAX.
static inline unsigned digit_value(char c) {
  int lower = c | 32;
  return (((c - '0' + 1) & -BETWEEN(c, '0', '9')) | ((lower - 'a' + 11) & -BETWEEN(lower, 'a', 'z'))) - 1;
}

// A narrow copy of as much of a wide string as could be a numeral. The caller releases it.
const char* __hector_narrow_numeral(const int* text);

// The body of a function that reads from the wide `text` and sets `end`. `reading` is the same for `narrow`
// and `stop`.
#define READ_WIDE(type, reading)                        \
  const char* narrow = __hector_narrow_numeral(text);   \
  char* stop = NULL;                                    \
  type value = reading;                                 \
  if (end && stop) *end = (int*)text + (stop - narrow); \
  __hector_release(narrow);                             \
  return value
