// What the library's models may ask of Hector. The front end lowers each call here to statements.
#pragma once

typedef __SIZE_TYPE__ size_t;
#define NULL ((void*)0)

// These need no model either: the allocator, which fails or not as `--malloc` says, and the block operations.
void* malloc(size_t size);
void free(void* block);
void* memcpy(void* to, const void* from, size_t count);
void* memmove(void* to, const void* from, size_t count);
void* memset(void* to, int byte, size_t count);

// A heap block with arbitrary contents. It never fails.
void* __hector_allocate(size_t size);
// An object that the program's environment owns: as large as it needs to be, arbitrary, and never lost.
void* __hector_outside(void);
// The bytes of the live object that `pointer` points into; 0 if there is none.
size_t __hector_size(const void* pointer);
// An invalid access, unless all the bytes may be read, or written.
void __hector_check_read(const void* pointer, size_t count);
void __hector_check_write(void* pointer, size_t count);
// An invalid free, unless `free` would accept it. Frees nothing.
void __hector_check_free(void* block);

// Any value, afresh at each call.
unsigned char __hector_input_byte(void);
int __hector_input_int(void);
long long __hector_input_long_long(void);
double __hector_input_double(void);
// Drops the runs in which `condition` is 0.
void __hector_require(int condition);

// The program ends.
_Noreturn void __hector_end(void);
// An assertion fails.
_Noreturn void __hector_fail(void);

// The arguments of the rest are string literals.
// If a run may get here, nothing is proved: "FILE:LINE: WHAT is not supported".
_Noreturn void __hector_unsupported(const char* what);
// What follows allows more than the real function does, so a run through here refutes nothing:
// "the run depends on WHAT, which is not modelled exactly".
void __hector_guess(const char* what);
// Listed with the verdict of every program that may call the enclosing function: "assuming TEXT".
void __hector_assuming(const char* text);
