// What a program is handed from outside. The front end calls these itself.
#include "common.h"

enum { MAX_OUTSIDE_POINTERS = 256 };

static struct {
  __PTRDIFF_TYPE__ key;
  void* object;
} known[MAX_OUTSIDE_POINTERS];
static int known_count;

// The object that the arbitrary bytes `key` stand for, made when they are first read as a pointer. Equal
// bytes give the same object, so pointers from outside may be aliases.
void* __hector_resolve(__PTRDIFF_TYPE__ key) {
  if (key == 0) return NULL;
  for (int i = 0; i < known_count; ++i) {
    if (known[i].key == key) return known[i].object;
  }
  if (known_count == MAX_OUTSIDE_POINTERS) __hector_unsupported("a 257th pointer from outside");
  known[known_count].key = key;
  return known[known_count++].object = __hector_outside();
}
