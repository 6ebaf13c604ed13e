// Allocation, in terms of malloc and free.
#include "common.h"

enum { MALLOC_ALIGNMENT = 16 };

static void* refuse(void) {
  __hector_errno = ENOMEM;
  return NULL;
}

static void* allocate(size_t size) {
  void* block = malloc(size);
  return block ? block : refuse();
}

// Divides by the element's size, which is nearly always a constant.
static int product_overflows(size_t count, size_t size) { return size != 0 && count > SIZE_MAX / size; }

void* calloc(size_t count, size_t size) {
  if (product_overflows(count, size)) return refuse();
  void* block = allocate(count * size);
  if (block) memset(block, 0, count * size);
  return block;
}

static void* resize(void* block, size_t size) {
  __hector_assuming("realloc always moves the block");
  if (!block) return allocate(size);
  if (size == 0) {
    free(block);
    return NULL;
  }
  __hector_check_free(block);
  void* moved = allocate(size);
  if (!moved) return NULL;
  size_t old_size = __hector_size(block);
  memcpy(moved, block, old_size < size ? old_size : size);
  free(block);
  return moved;
}

void* realloc(void* block, size_t size) { return resize(block, size); }

void* reallocarray(void* block, size_t count, size_t size) {
  return product_overflows(count, size) ? refuse() : resize(block, count * size);
}

static int is_power_of_two(size_t value) { return (value != 0) & ((value & (value - 1)) == 0); }

static void* allocate_aligned(size_t alignment, size_t size) {
  if (alignment > MALLOC_ALIGNMENT) __hector_unsupported("an alignment above 16");
  return allocate(size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  // Some versions of glibc round it up, and others fail.
  if (!is_power_of_two(alignment)) __hector_unsupported("an alignment that is not a power of two");
  return allocate_aligned(alignment, size);
}

int posix_memalign(void** result, size_t alignment, size_t size) {
  if (!is_power_of_two(alignment) | (alignment < sizeof(void*))) return EINVAL;
  void* block = allocate_aligned(alignment, size);
  if (!block) return ENOMEM;
  *result = block;
  return 0;
}

// The front end knows this function by its name, and takes its blocks for no struct.
static char* duplicate(const char* text, size_t length) {
  char* copy = malloc(length + 1);
  if (!copy) return NULL;
  memcpy(copy, text, length);
  copy[length] = 0;
  return copy;
}

char* strdup(const char* text) { return duplicate(text, __hector_length(text)); }
char* strndup(const char* text, size_t limit) { return duplicate(text, __hector_length_within(text, limit)); }

// The mangled names of C++'s operators spell size_t as `m` (unsigned long) or `j` (unsigned int).
#ifdef __LP64__
#define SIZED(before, after) before##m##after
#else
#define SIZED(before, after) before##j##after
#endif

#define NEW SIZED(_Znw, )
#define NEW_ARRAY SIZED(_Zna, )
#define DELETE _ZdlPv
#define DELETE_ARRAY _ZdaPv

const char _ZSt7nothrow = 0;

void* NEW(size_t size) {
  __hector_assuming("operator new never fails");
  return __hector_allocate(size, MALLOC_ALIGNMENT, 0);
}

void DELETE(void* block) {
  __hector_assuming("delete, delete[] and free are each given a block of their own kind");
  free(block);
}

// These do call public names: C++ requires that a program which replaces the plain forms gets these calls
// too.
void* NEW_ARRAY(size_t size) { return NEW(size); }
void* SIZED(_Znw, RKSt9nothrow_t)(size_t size, UNUSED const void* tag) { return NEW(size); }
void* SIZED(_Zna, RKSt9nothrow_t)(size_t size, UNUSED const void* tag) { return NEW_ARRAY(size); }
void DELETE_ARRAY(void* block) { DELETE(block); }
void SIZED(_ZdlPv, )(void* block, UNUSED size_t size) { DELETE(block); }
void SIZED(_ZdaPv, )(void* block, UNUSED size_t size) { DELETE_ARRAY(block); }
void _ZdlPvRKSt9nothrow_t(void* block, UNUSED const void* tag) { DELETE(block); }
void _ZdaPvRKSt9nothrow_t(void* block, UNUSED const void* tag) { DELETE_ARRAY(block); }
