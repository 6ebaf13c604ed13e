// How a program ends, and the control flow that Hector does not follow.
#include "common.h"

_Noreturn void abort(void) { __hector_end(); }
_Noreturn void _exit(UNUSED int status) { __hector_end(); }
_Noreturn void _Exit(UNUSED int status) { __hector_end(); }
_Noreturn void __cxa_pure_virtual(void) { __hector_end(); }

enum { MAX_HANDLERS = 64 };

// Just one of the two functions is set.
static struct handler {
  void (*plain)(void);
  void (*with_argument)(void*);
  void* argument;
} handlers[MAX_HANDLERS];
static int handler_count;

void* __dso_handle;

static int add_handler(void (*plain)(void), void (*with_argument)(void*), void* argument) {
  if (handler_count == MAX_HANDLERS) __hector_unsupported("a 65th exit handler");
  struct handler* handler = &handlers[handler_count++];
  handler->plain = plain;
  handler->with_argument = with_argument;
  handler->argument = argument;
  return 0;
}

int atexit(void (*function)(void)) { return add_handler(function, NULL, NULL); }

int __cxa_atexit(void (*function)(void*), void* argument, UNUSED void* library) {
  return add_handler(NULL, function, argument);
}

_Noreturn void exit(UNUSED int status) {
  // A handler may add others, which then run next.
  for (;;) {
    __hector_enter();
    if (handler_count == 0) break;
    struct handler* handler = &handlers[--handler_count];
    void (*plain)(void) = handler->plain;
    void (*with_argument)(void*) = handler->with_argument;
    void* argument = handler->argument;
    __hector_leave();
    plain ? plain() : with_argument(argument);
  }
  __hector_leave();
  __hector_end();
}

#define FAILS(name, A, B, C, D) \
  _Noreturn void name(UNUSED A a, UNUSED B b, UNUSED C c, UNUSED D d) { __hector_fail(); }

FAILS(__assert_fail, const char*, const char*, unsigned, const char*)
FAILS(__assert_perror_fail, int, const char*, unsigned, const char*)
FAILS(__assert_rtn, const char*, const char*, int, const char*)

_Noreturn void __assert(UNUSED const char* text, UNUSED const char* file, UNUSED int line) {
  __hector_fail();
}

// Guards a static local of C++. The compiler's own code tests the first byte.
struct guard {
  char done;
  char started;
};

int __cxa_guard_acquire(struct guard* guard) {
  if (guard->done) return 0;
  if (guard->started) __hector_unsupported("a thrown exception");
  guard->started = 1;
  return 1;
}

void __cxa_guard_release(struct guard* guard) {
  guard->started = 0;
  guard->done = 1;
}

void __cxa_guard_abort(struct guard* guard) { guard->started = 0; }

// Without longjmp these return only once.
int setjmp(UNUSED void* state) { return 0; }
int _setjmp(UNUSED void* state) { return 0; }
int __sigsetjmp(UNUSED void* state, UNUSED int save_mask) { return 0; }

#define JUMPS(name) UNSUPPORTED("longjmp", _Noreturn void, name, POINTER(state), INT(value))
JUMPS(longjmp)
JUMPS(_longjmp)
JUMPS(siglongjmp)
JUMPS(__longjmp_chk)

#define THROWS(name, ...) UNSUPPORTED("a thrown exception", void, name, __VA_ARGS__)
UNSUPPORTED("a thrown exception", void*, __cxa_allocate_exception, UNUSED size_t size)
THROWS(__cxa_throw, POINTER(exception), POINTER(type), POINTER(destructor))
THROWS(__cxa_rethrow, void)
THROWS(__cxa_bad_cast, void)
THROWS(__cxa_bad_typeid, void)
THROWS(__cxa_throw_bad_array_new_length, void)
THROWS(_ZSt16__throw_bad_castv, void)
THROWS(_ZSt17__throw_bad_allocv, void)
THROWS(_ZSt25__throw_bad_function_callv, void)
THROWS(_ZSt28__throw_bad_array_new_lengthv, void)
THROWS(_ZSt19__throw_logic_errorPKc, POINTER(message))
THROWS(_ZSt19__throw_range_errorPKc, POINTER(message))
THROWS(_ZSt20__throw_domain_errorPKc, POINTER(message))
THROWS(_ZSt20__throw_length_errorPKc, POINTER(message))
THROWS(_ZSt20__throw_out_of_rangePKc, POINTER(message))
THROWS(_ZSt21__throw_runtime_errorPKc, POINTER(message))
THROWS(_ZSt22__throw_overflow_errorPKc, POINTER(message))
THROWS(_ZSt23__throw_underflow_errorPKc, POINTER(message))
THROWS(_ZSt24__throw_invalid_argumentPKc, POINTER(message))
THROWS(_ZSt24__throw_out_of_range_fmtPKcz, POINTER(format), ...)
THROWS(_ZSt20__throw_system_errori, INT(code))

UNSUPPORTED("fork", int, fork, void)
UNSUPPORTED("fork", int, vfork, void)
UNSUPPORTED("a signal", void*, signal, INT(number), POINTER(handler))
UNSUPPORTED("a signal", void*, __sysv_signal, INT(number), POINTER(handler))
UNSUPPORTED("a signal", int, sigaction, INT(number), POINTER(action), POINTER(old_action))
UNSUPPORTED("a signal", int, raise, INT(number))
