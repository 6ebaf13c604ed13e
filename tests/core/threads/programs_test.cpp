// Pairs of programs with threads, one right and one flawed, under each prover.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/core/threads/exploring.hpp"

namespace hector::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

// `OR(a, b)` is `b` in the flawed program. `BOTH(f, g)` runs two functions at once, and joins them.
ProgramPointer with_threads(const std::string& text, bool is_flawed = false) {
  return compile_c(fmt::format("#define OR(right, flawed) {}\n", is_flawed ? "flawed" : "right") + R"(
#include <assert.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
int __VERIFIER_nondet_int(void);
void __VERIFIER_assume(int), __VERIFIER_atomic_begin(void), __VERIFIER_atomic_end(void);
#define any __VERIFIER_nondet_int
#define THREAD(name) void *name(void *arg)
#define BOTH(f, g) pthread_t one, two; pthread_create(&one, 0, f, 0); pthread_create(&two, 0, g, 0); \
  pthread_join(one, 0); pthread_join(two, 0)
#define LOCK pthread_mutex_lock(&m)
#define UNLOCK pthread_mutex_unlock(&m)
pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t c = PTHREAD_COND_INITIALIZER;
int x, y;
)" + text);
}

struct ThreadPair {
  const char* name;
  const char* property;
  const char* text;
};

void PrintTo(const ThreadPair& pair, std::ostream* out) { *out << pair.name; }

const std::vector<ThreadPair> thread_pairs{
    {"switch_inside_a_statement", "assertions", R"(THREAD(f) { OR(LOCK, ); x++; OR(UNLOCK, ); return 0; }
       int main(void) { BOTH(f, f); assert(x == 2); })"},
    {"condition_freed_after_broadcast", "memory", R"(pthread_cond_t *shared;
       THREAD(f) { LOCK; while (!x) pthread_cond_wait(shared, &m); UNLOCK; return 0; }
       int main(void) { pthread_t t; shared = malloc(sizeof *shared); if (!shared) return 0;
         pthread_cond_init(shared, 0); pthread_create(&t, 0, f, 0);
         LOCK; x = 1; pthread_cond_broadcast(shared); UNLOCK; OR(pthread_cond_destroy(shared), ); free(shared); })"},
    {"barrier_freed_after_waiting", "memory", R"(THREAD(f) { pthread_barrier_wait(arg); return 0; }
       int main(void) { pthread_t t; pthread_barrier_t *b = malloc(sizeof *b); if (!b) return 0;
         pthread_barrier_init(b, 0, 2); pthread_create(&t, 0, f, b); pthread_barrier_wait(b);
         OR(pthread_barrier_destroy(b), ); free(b); })"},
    {"exit_in_a_once_routine", "deadlock", R"(pthread_once_t once = PTHREAD_ONCE_INIT;
       void first(void) { OR(pthread_exit(0), LOCK; LOCK); }
       THREAD(f) { pthread_once(&once, first); return 0; } int main(void) { BOTH(f, f); })"},
    {"initialising_a_mutex_in_use", "races", R"(THREAD(f) { LOCK; UNLOCK; return 0; }
       int main(void) { pthread_t t; OR(pthread_mutex_init(&m, 0), ); pthread_create(&t, 0, f, 0); OR(, pthread_mutex_init(&m, 0)); })"},
    {"state_of_the_library", "races", R"(void last(void) {}
       THREAD(f) { getenv("A"); random(); atexit(last); OR(, x++); return 0; }
       int main(void) { pthread_t t; pthread_create(&t, 0, f, 0); getenv("B"); random(); return x; })"},
    {"exit_of_main_in_a_section", "assertions", R"(THREAD(f) { assert(OR(x < 2, x < 1)); return 0; }
       int main(void) { pthread_t t; __VERIFIER_atomic_begin(); pthread_create(&t, 0, f, 0); x = 1; pthread_exit(0); })"},
    {"freed_attributes", "memory", R"(THREAD(f) { return 0; }
       int main(void) { pthread_t t; pthread_attr_t *a = malloc(sizeof *a); if (!a) return 0;
         pthread_attr_init(a); OR(, free(a)); pthread_create(&t, a, f, 0); })"},
    {"semaphore_in_a_small_block", "memory", R"(THREAD(f) { sem_post(arg); return 0; }
       int main(void) { pthread_t t; sem_t *s = malloc(OR(sizeof *s, sizeof s)); if (!s) return 0;
         sem_init(s, 0, 0); pthread_create(&t, 0, f, s); })"},
    {"exchange_whose_result_is_ignored", "assertions", R"(atomic_int busy;
       THREAD(f) { OR(while (atomic_exchange(&busy, 1)) {}, atomic_exchange(&busy, 1));
         x = 1; assert(x == 1); x = 0; busy = 0; return 0; }
       int main(void) { BOTH(f, f); })"},
    {"atomic_section", "assertions", R"(
       THREAD(f) { OR(__VERIFIER_atomic_begin(), ); x++; OR(__VERIFIER_atomic_end(), ); return 0; }
       int main(void) { BOTH(f, f); assert(x == 2); })"},
    {"atomic_function", "races", R"(void OR(__VERIFIER_atomic_add, add)(void) { x++; }
       THREAD(f) { OR(__VERIFIER_atomic_add, add)(); return 0; } int main(void) { BOTH(f, f); })"},
    {"c11_atomics", "assertions", R"(atomic_int n; THREAD(f) { OR(n++, n = n + 1); return 0; }
       int main(void) { BOTH(f, f); assert(n == 2); })"},
    {"spin_lock", "races", R"(atomic_int held;
       THREAD(f) { int free = 0; while (!atomic_compare_exchange_weak(&held, &free, 1)) OR(free = 0, ); x++; held = 0; return 0; }
       int main(void) { BOTH(f, f); })"},
    {"peterson", "assertions", R"(int wants[2], turn;
       void pass(int i) { for (;;) { OR(wants[i] = 1, turn = !i); OR(turn = !i, wants[i] = 1);
         while (wants[!i] && turn != i) {} x = i; assert(x == i); wants[i] = 0; } }
       THREAD(f) { pass(0); return 0; } THREAD(g) { pass(1); return 0; } int main(void) { BOTH(f, g); })"},
    {"endless_thread_hides_nothing", "assertions", R"(THREAD(f) { for (int i = 0;; i = !i) {} }
       THREAD(g) { assert(OR(!x, x)); return 0; } int main(void) { BOTH(f, g); })"},
    {"abort_hides_nothing", "assertions", R"(THREAD(f) { x = OR(0, 1); abort(); }
       THREAD(g) { assert(!x); return 0; } int main(void) { BOTH(f, g); })"},
    {"main_does_not_wait", "assertions", R"(THREAD(f) { assert(!x); return 0; }
       int main(void) { pthread_t t; pthread_create(&t, 0, f, 0); OR(pthread_join(t, 0), ); x = 1; })"},
    {"exit_and_result", "assertions", R"(void leave(void) { pthread_exit(OR(&x, &y)); }
       THREAD(f) { leave(); return 0; }
       int main(void) { pthread_t t; void *r; pthread_create(&t, 0, f, 0); pthread_join(t, &r); assert(r == &x); })"},
    {"thread_local", "assertions",
     R"(OR(_Thread_local, ) int own = 5; THREAD(f) { assert(++own == 6); return 0; }
       int main(void) { BOTH(f, f); })"},
    {"keys", "assertions", R"(pthread_key_t key; void drop(void *p) { ++*(int *)p; }
       THREAD(f) { assert(!pthread_getspecific(key)); pthread_setspecific(key, &x); return 0; }
       THREAD(g) { pthread_setspecific(key, OR(&y, 0)); return 0; }
       int main(void) { pthread_key_create(&key, drop); BOTH(f, g); assert(x == 1 && y == 1); })"},
    {"spurious_wake_up", "assertions", R"(
       THREAD(f) { LOCK; OR(while, if) (!x) pthread_cond_wait(&c, &m); assert(x); UNLOCK; return 0; }
       THREAD(g) { LOCK; x = 1; pthread_cond_signal(&c); UNLOCK; return 0; } int main(void) { BOTH(f, g); })"},
    {"lost_signal", "deadlock",
     R"(THREAD(f) { LOCK; OR(while (!x), ) pthread_cond_wait(&c, &m); UNLOCK; return 0; }
       THREAD(g) { LOCK; x = 1; pthread_cond_signal(&c); UNLOCK; return 0; } int main(void) { BOTH(f, g); })"},
    {"lock_order", "deadlock", R"(pthread_mutex_t n = PTHREAD_MUTEX_INITIALIZER;
       void pair(pthread_mutex_t *a, pthread_mutex_t *b) {
         pthread_mutex_lock(a); pthread_mutex_lock(b); pthread_mutex_unlock(b); pthread_mutex_unlock(a); }
       THREAD(f) { pair(&m, &n); return 0; } THREAD(g) { pair(OR(&m, &n), OR(&n, &m)); return 0; }
       int main(void) { BOTH(f, g); })"},
    {"recursive_mutex", "deadlock", R"(THREAD(f) { LOCK; LOCK; UNLOCK; UNLOCK; return 0; }
       int main(void) { pthread_mutexattr_t kind; pthread_mutexattr_init(&kind);
         OR(pthread_mutexattr_settype(&kind, PTHREAD_MUTEX_RECURSIVE), ); pthread_mutex_init(&m, &kind); BOTH(f, f); })"},
    {"readers_and_writer", "races", R"(pthread_rwlock_t rw = PTHREAD_RWLOCK_INITIALIZER;
       THREAD(f) { pthread_rwlock_rdlock(&rw); y = x; pthread_rwlock_unlock(&rw); return 0; }
       THREAD(g) { OR(pthread_rwlock_wrlock, pthread_rwlock_rdlock)(&rw); x = 1; pthread_rwlock_unlock(&rw); return 0; }
       int main(void) { BOTH(f, g); })"},
    {"semaphore", "races", R"(sem_t s; THREAD(f) { sem_wait(&s); x++; sem_post(&s); return 0; }
       int main(void) { sem_init(&s, 0, OR(1, 2)); BOTH(f, f); })"},
    {"barrier", "assertions", R"(pthread_barrier_t b; THREAD(f) { x = 1; pthread_barrier_wait(&b); return 0; }
       THREAD(g) { pthread_barrier_wait(&b); assert(x); return 0; }
       int main(void) { pthread_barrier_init(&b, 0, OR(2, 1)); BOTH(f, g); })"},
    {"once", "races", R"(pthread_once_t once = PTHREAD_ONCE_INIT; void set(void) { x = 1; }
       THREAD(f) { OR(pthread_once(&once, set), if (!x) set()); assert(x); return 0; } int main(void) { BOTH(f, f); })"},
    {"c11_threads", "races",
     R"(mtx_t lock; int f(void *arg) { mtx_lock(&lock); x++; mtx_unlock(&lock); return 0; }
       int main(void) { thrd_t t; mtx_init(&lock, mtx_plain); thrd_create(&t, f, 0); OR(f(0), x++); thrd_join(t, 0); })"},
    {"neighbouring_bytes", "races", R"(char text[8]; THREAD(f) { memset(text, 1, OR(4, 5)); return 0; }
       THREAD(g) { text[4] = 2; return 0; } int main(void) { BOTH(f, g); })"},
    {"local_of_another_thread", "races", R"(THREAD(f) { ++*(int *)arg; return 0; }
       int main(void) { int a = 0, b = 0; pthread_t t; pthread_create(&t, 0, f, &a); OR(b, a)++; pthread_join(t, 0); })"},
    {"use_after_free", "memory", R"(int *p; THREAD(f) { LOCK; free(p); OR(p = 0, ); UNLOCK; return 0; }
       THREAD(g) { LOCK; if (p) *p = 1; UNLOCK; return 0; } int main(void) { p = malloc(4); BOTH(f, g); })"},
    {"leak", "leaks", R"(void *p; THREAD(f) { OR(LOCK, ); if (!p) p = malloc(4); OR(UNLOCK, ); return 0; }
       int main(void) { BOTH(f, f); free(p); })"},
    {"order_that_a_formula_sees", "G(y == 1 -> x == 1)", R"(THREAD(f) { x = 1; return 0; }
       THREAD(g) { OR(while (!x) {}, ) y = 1; return 0; } int main(void) { BOTH(f, g); })"},
    {"order_that_a_monitor_sees", "!inMethod(use) W inMethod(prepare)",
     R"(void prepare(void) {} void use(void) {}
       THREAD(f) { prepare(); x = 1; return 0; } THREAD(g) { if (OR(x, 1)) use(); return 0; }
       int main(void) { BOTH(f, g); })"},
};

class EachThreadPair : public ::testing::TestWithParam<ThreadPair> {};

TEST_P(EachThreadPair, IsToldApartByPathsAndByNoProverWrongly) {
  for (const bool is_flawed : {false, true}) {
    SCOPED_TRACE(is_flawed ? "flawed" : "right");
    const ProgramPointer program = with_threads(GetParam().text, is_flawed);
    const std::string property = GetParam().property;
    for (const bool reduces : {true, false})
      EXPECT_EQ(explore(program, property, reduces).value().is_violated, is_flawed) << reduces;
    const Result other = check_without_paths(program, property);
    EXPECT_NE(other.verdict, is_flawed ? Verdict::Safe : Verdict::Unsafe) << other.reason;
    EXPECT_EQ(run(request(program, {property})).verdict(), is_flawed ? Verdict::Unsafe : Verdict::Safe);
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, EachThreadPair, ::testing::ValuesIn(thread_pairs),
                         ::testing::PrintToStringParamName());

std::size_t traces_of(const std::string& body, std::size_t threads,
                      const std::string& property = "assertions") {
  const ProgramPointer program = with_threads(fmt::format(R"(int own[{0}];
    THREAD(f) {{ int *mine = arg; {1} return 0; }}
    int main(void) {{
      pthread_t all[{0}];
      for (int i = 0; i < {0}; i++) pthread_create(&all[i], 0, f, &own[i]);
      for (int i = 0; i < {0}; i++) pthread_join(all[i], 0);
      assert(own[0] < 9);
    }})",
                                                          threads, body));
  return explore(program, property, true).value().traces;
}

TEST(Reduction, CostsOneTraceForThreadsThatShareNothing) {
  for (const char* property : {"assertions", "races", "deadlock"})
    EXPECT_EQ(traces_of("++*mine; *mine += x;", 10, property), 1) << property;
}

TEST(Reduction, CostsOneTraceForEachOrderOfConflictingWrites) { EXPECT_EQ(traces_of("x = 1;", 3), 6); }

TEST(Reduction, NeedsNoAddressForADistanceInAGlobalArray) {
  EXPECT_EQ(traces_of("own[mine - own] = 1;", 4), 1);
}

TEST(Reduction, IsOffForAFormulaWithNext) {
  EXPECT_EQ(traces_of("++*mine;", 2, "G(x == 0)"), 1);
  EXPECT_GT(traces_of("++*mine;", 2, "G(x == 0 -> X x == 0)"), 1);
}

TEST(Interleavings, ProveEndlessLoopsOverUnboundedData) {
  const std::string text = R"(
    THREAD(f) { for (;;) { LOCK; if (x < 1000000) { x++; y += 2; } UNLOCK; } }
    THREAD(g) { LOCK; int a = x; UNLOCK; LOCK; assert(OR(2 * a <= y, 2 * a == y)); UNLOCK; return 0; }
    int main(void) { BOTH(f, g); })";
  const Result right = check_without_paths(with_threads(text), "assertions", true, 20'000);
  EXPECT_EQ(right.verdict, Verdict::Safe) << right.reason;
  EXPECT_THAT(right.reason, HasSubstr("on the interleavings"));
  EXPECT_EQ(check_without_paths(with_threads(text, true), "assertions", true, 20'000).verdict,
            Verdict::Unsafe);
}

TEST(AnyNumberOfThreads, IsProvedByWhatALockGuards) {
  const std::string text = R"(
    THREAD(f) { LOCK; if (x < 1000) { x++; OR(, UNLOCK; LOCK;) y++; } assert(x == y); UNLOCK; OR(, y = 0;) return 0; }
    int main(void) { pthread_t t; while (any()) pthread_create(&t, 0, f, 0); })";
  for (const char* property : {"assertions", "races"}) {
    const Result right = check_without_paths(with_threads(text), property);
    EXPECT_EQ(right.verdict, Verdict::Safe) << right.reason;
    EXPECT_THAT(right.reason, HasSubstr("one thread at a time"));
    EXPECT_EQ(run(request(with_threads(text, true), {property})).verdict(), Verdict::Unsafe);
  }
}

TEST(AnyNumberOfThreads, IsNotProvedByABound) {
  const ProgramPointer program = with_threads(R"(THREAD(f) { LOCK; x++; assert(x < 100); UNLOCK; return 0; }
    int main(void) { pthread_t t; while (any()) pthread_create(&t, 0, f, 0); })");
  EXPECT_EQ(check_without_paths(program, "assertions", true, 150).verdict, Verdict::Unknown);
}

TEST(WeakOrders, AreNeverProvedSafe) {
  for (const char* order : {"relaxed", "release"}) {
    const Outcome outcome = run(request(with_threads(fmt::format(R"(atomic_int ready;
      THREAD(f) {{ x = 1; atomic_store_explicit(&ready, 1, memory_order_{}); return 0; }}
      THREAD(g) {{ if (ready) assert(x); return 0; }} int main(void) {{ BOTH(f, g); }})",
                                                                 order)),
                                        {"assertions"}));
    EXPECT_EQ(outcome.verdict(), Verdict::Unknown);
    EXPECT_THAT(outcome.results[0].reason, HasSubstr("memory order"));
  }
}

TEST(Threads, ThatJoinMainAreNotProvedSafe) {
  const Outcome outcome = run(request(with_threads(R"(pthread_t first;
    THREAD(f) { pthread_join(first, 0); assert(0); }
    int main(void) { pthread_t t; first = pthread_self(); pthread_create(&t, 0, f, 0); pthread_exit(0); })"),
                                      {"assertions"}));
  EXPECT_THAT(outcome.results[0].reason, HasSubstr("joining the main thread"));
}

TEST(Deadlock, NeedsNoSecondThread) {
  const std::string text = "int main(void) { LOCK; OR(UNLOCK, ); LOCK; }";
  EXPECT_EQ(run(request(with_threads(text), {"deadlock", "races"})).verdict(), Verdict::Safe);
  EXPECT_EQ(run(request(with_threads(text, true), {"deadlock"})).verdict(), Verdict::Unsafe);
  EXPECT_NE(check_without_paths(with_threads(text, true), "deadlock").verdict, Verdict::Safe);
}

TEST(Threads, AssumeSequentialConsistencyOnlyIfRacesAreNotChecked) {
  const ProgramPointer program = with_threads("THREAD(f) { return 0; } int main(void) { BOTH(f, f); }");
  const auto is_assumed = Contains(HasSubstr("sequentially consistent"));
  EXPECT_THAT(run(request(program, {"assertions"})).assumptions, is_assumed);
  EXPECT_THAT(run(request(program)).assumptions, ::testing::Not(is_assumed));
}

TEST(AnyNumberOfThreads, DoesNotProveThatJoinsAreValid) {
  const ProgramPointer program = with_threads(R"(THREAD(f) { return 0; }
    int main(void) { pthread_t t; for (int i = 0; any(); i += i < 99) {
      if (i < 99) pthread_create(&t, 0, f, 0); pthread_join(t, 0); } })");
  EXPECT_EQ(check_without_paths(program, "memory", true, 150).verdict, Verdict::Unknown);
}

}  // namespace
}  // namespace hector::testing
