#include <fmt/core.h>

#include "tests/workflows/ruling.hpp"

namespace hector::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class Scanning : public Ruling {
 protected:
  Scanning() {
    folder().write(
        "null.yml",
        "name: made\nforall: {p: pointer}\nformula: G(return(make, p) && p == null -> G !access(p))\n");
  }

  // Each function whose name starts with `bad` must be reported, and no other.
  void expect_only_the_bad(const std::string& rule, const std::string& text) const {
    folder().write("a.c", prelude + text);
    std::vector<std::string> bad;
    for (std::size_t at = 0; (at = text.find("bad_", at)) != std::string::npos; ++at)
      bad.push_back(text.substr(at, text.find('(', at) - at));
    EXPECT_EQ(reported_functions("--rule " + rule + " a.c"), bad);
  }

  static constexpr const char* careless = "void f(void) {\n  make()->count = 1;\n}\n";
};

TEST_F(Scanning, FollowsAValueAndDiscardsWhatCannotHappen) {
  expect_only_the_bad("null.yml", R"(
static int is_missing(const void *p) { return !p; }
static void reset(struct item *p) { p->count = 0; }
void bad_member(struct item *s) { s->next = make(); step(); s->next->count = 1; }
void bad_callee(void) { reset(make()); }
void bad_other_test(struct item *q) { struct item *p = make(); if (!q) return; p->count = 1; }
void bad_fill(void) { memset(make(), 0, 4); }
static void bad_unused(void) { make()->count = 1; }
void hinted(void) { struct item *p = make(); if (__builtin_expect(!!(!p), 0)) return; p->count = 1; }
void helper(void) { struct item *p = make(); if (is_missing(p)) return; p->count = 1; }
void flagged(void) { struct item *p = make(); int rc = p ? 0 : -12; if (rc < 0) return; p->count = 1; }
void correlated(int n) { struct item *p = make(); if (n > 5 && !p) return; if (2 * (long)n > 20) p->count = 1; }
void same_member(struct item *s, struct item *t) { s->next = make(); if (!t->next) step(); t->next->count = 1; }
void other_null(struct item *q) { struct item *p = make(); if (!q) step(); q->count = p != 0; }
)");
}

TEST_F(Scanning, GetsPastLoopsBranchesAndAssembly) {
  std::string branches;
  for (int i = 0; i < 60; ++i) branches += "if (step()) s->count++;\n";
  expect_only_the_bad("null.yml", R"(
void bad_after_a_count(void) { for (int i = 0; i < 100; i++) if (step()) return; make()->count = 1; }
void bad_after_a_walk(struct item *h) { int n = 0; for (struct item *p = h->next; p != h; p = p->next) n++; if (n == 1) make()->count = 1; }
void bad_after_assembly(void) { int r; __asm__("mov $1, %0" : "=r"(r)); if (r) make()->count = 1; }
struct two { int a, b; }; void take(struct two); static void hand(struct two t) { take(t); }
void bad_after_a_struct(struct two t) { hand(t); make()->count = 1; }
void bad_after_a_jump(void) { __asm__ goto("jmp %l0" : : : : there); return; there: make()->count = 1; }
void bad_after_filling(void) { struct item *p = 0; void get(struct item **); get(&p); if (p->count) make()->count = 1; }
void bad_after_branches(struct item *s) { struct item *p = make(); )" +
                                      branches + "p->count = 1; }\n");
}

TEST_F(Scanning, HasAPackForLibc) {
  expect_only_the_bad("libc", R"(
void *memcpy(void *, const void *, size_t), adopt(void *), show(const void *);
void bad_null(void) { char *p = malloc(4); *p = 0; free(p); }
int bad_leak(void) { char *p = malloc(4); show(p); if (step()) return -1; free(p); return 0; }
void bad_twice(char *p) { free(p); if (step()) free(p); }
int bad_use(struct item *p) { free(p); return p->count; }
void bad_copy(struct item *s, char *from, size_t n) { if (n < 10) memcpy(s->name, from, n); }
void *bad_product(unsigned n) { return malloc(n * 16); }
int bad_unwritten(void) { int x; if (step()) x = 1; return x; }
char *strcpy(char *, const char *); size_t strlen(const char *);
void bad_copied_leak(void) { char *p = malloc(4); if (p) strcpy(p, "a"); }
char *copied(const char *s) { size_t n = strlen(s); char *p = malloc(n + 1); if (p) memcpy(p, s, n); return p; }
void small_buffer(int n) { char b[8], *p = n > 8 ? malloc(n) : b; show(p); if (p != b) free(p); }
int varying(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); n = __builtin_va_arg(l, int); __builtin_va_end(l); return n; }
void *returned(void) { return malloc(4); }
void stored(struct item *s) { s->data = malloc(4); }
void handed_on(void) { adopt(malloc(4)); }
void renewed(struct item *s) { free(s->data); s->data = malloc(4); free(s->data); s->data = 0; }
void bounded(struct item *s, char *from, size_t n) { if (n <= 8) memcpy(s->name, from, n); }
void *wide(unsigned n) { return malloc(n * sizeof(long)); }
int filled(void) { int x; adopt(&x); return x; }
)");
}

TEST_F(Scanning, HasAPackForPthreads) {
  expect_only_the_bad("pthreads", R"(#include <pthread.h>
#define LOCK(m) pthread_mutex_lock(m)
#define UNLOCK(m) pthread_mutex_unlock(m)
int bad_exit(pthread_mutex_t *m) { LOCK(m); if (step()) return -1; UNLOCK(m); return 0; }
void bad_loop(pthread_mutex_t *m) { while (step()) { LOCK(m); if (step()) continue; UNLOCK(m); } }
void bad_unlock(pthread_mutex_t *m) { if (step()) UNLOCK(m); UNLOCK(m); }
void two(pthread_mutex_t *m) { LOCK(m); LOCK(m + 1); UNLOCK(m + 1); UNLOCK(m); }
int optional(pthread_mutex_t *m, int locks) { if (locks) LOCK(m); step(); if (locks) UNLOCK(m); return -1; }
)");
}

TEST_F(Scanning, GivesThePathAndItsAssumptions) {
  folder().write("a.c", std::string(prelude) +
                            "void f(int n) {\n  struct item *p = make();\n  if (n == 7 && step() == -3)\n    "
                            "p->count = 1;\n}\n");
  const Scratch::Output output = hector("scan --rule null.yml a.c");
  EXPECT_EQ(output.status, 1);
  EXPECT_THAT(output.out,
              AllOf(HasSubstr("a.c:5:5: warning: the rule is broken, in f [made "), HasSubstr("p = make()"),
                    HasSubstr("assuming n is 7; make returns null; step returns -3")));
}

TEST_F(Scanning, ListsWhatItCannotFinishAndGoesOn) {
  folder().write("a.c", std::string(prelude) + careless);
  folder().write("broken.c", "int f( {\n");
  folder().write(
      "odd.c",
      std::string(prelude) +
          "void g(void *to) { if (step()) goto *to; here: to = &&here; make(); *(char *)to = 0; }\n");
  const nlohmann::json findings = scanned("--rule null.yml broken.c odd.c a.c");
  EXPECT_EQ(findings["reports"].size(), 1);
  ASSERT_EQ(findings["lapses"].size(), 2);
  EXPECT_THAT(findings["lapses"][0]["cause"], HasSubstr("broken.c:1:"));
  EXPECT_THAT(findings["lapses"][1]["cause"], HasSubstr("is not supported"));
  EXPECT_EQ(hector("scan --rule null.yml odd.c").status, 3);
  EXPECT_EQ(hector("scan --rule null.yml broken.c").status, 2);
  EXPECT_EQ(hector("scan --rule null.yml absent.c").status, 2);
  EXPECT_THAT(scanned("--rule null.yml a.c --timeout 0.000001")["lapses"][0]["cause"],
              HasSubstr("time limit"));
}

TEST_F(Scanning, CachesByTheContentsOfFilesHeadersAndRules) {
  folder().write("b.h", "#define CHECK(p) (void)p\n");
  folder().write("a.c",
                 std::string(prelude) +
                     "#include \"b.h\"\nvoid f(void) { struct item *p = make(); CHECK(p); p->count = 1; }\n");
  const auto counts = [&] {
    const nlohmann::json findings = scanned("--rule null.yml a.c");
    return std::vector<std::size_t>{findings["cached_files"], findings["reports"].size()};
  };
  EXPECT_THAT(counts(), ElementsAre(0, 1));
  EXPECT_THAT(counts(), ElementsAre(1, 1));
  folder().write("b.h", "#define CHECK(p) if (!p) return\n");
  EXPECT_THAT(counts(), ElementsAre(0, 0));
  folder().write("null.yml", "name: made\nformula: G !call(make)\n");
  EXPECT_THAT(counts(), ElementsAre(0, 1));
}

TEST_F(Scanning, ReportsAHeaderOnceAndMergesShards) {
  folder().write("b.h", std::string(prelude) + "static inline void shared(void) { make()->count = 1; }\n");
  nlohmann::json commands;
  for (const std::string name : {"a", "b", "c"}) {
    folder().write(name + ".c",
                   fmt::format("#include <b.h>\nvoid {}(void) {{ shared(); make()->count = N; }}\n", name));
    commands.push_back(
        {{"directory", "."}, {"file", name + ".c"}, {"command", "cc -I. -DN=2 -c " + name + ".c"}});
  }
  folder().write("compile_commands.json", commands.dump());
  EXPECT_THAT(reported_functions("--rule null.yml -p ."),
              ::testing::UnorderedElementsAre("a", "b", "c", "shared"));
  for (const int part : {1, 2})
    hector(fmt::format("scan --rule null.yml -p . --shard {0}/2 --format json > {0}.json", part));
  EXPECT_EQ(scanned("--merge 1.json 2.json")["reports"], scanned("--rule null.yml -p .")["reports"]);
  EXPECT_EQ(hector("scan --rule null.yml -p . --shard 3/2").status, 2);
}

TEST_F(Scanning, ShowsOnlyWhatIsNewSinceABaseline) {
  folder().write("a.c", std::string(prelude) + careless);
  EXPECT_EQ(hector("scan --rule null.yml a.c --baseline known.json").status, 2);
  EXPECT_EQ(hector("scan --rule null.yml a.c --baseline known.json --update-baseline").status, 0);
  folder().write("a.c", std::string(prelude) + "\n\nvoid g(void) {}\n" + careless);
  EXPECT_EQ(hector("scan --rule null.yml a.c --baseline known.json").status, 0);
  folder().write("a.c", std::string(prelude) + "void g(void) {\n  make()->count = 1;\n}\n" + careless);
  EXPECT_THAT(reported_functions("--rule null.yml a.c --baseline known.json"), ElementsAre("g"));
}

TEST_F(Scanning, KeepsTextAsTextInSarifAndHtml) {
  folder().write("r.yml", "name: r\nmessage: <script>{0}</script>\nformula: G !call(make)\n");
  folder().write("a <b>.c",
                 std::string(prelude) + "// caf\xE9\r\nvoid f(void) { make()->data = \"<img>\"; }\r\n");
  const nlohmann::json result = nlohmann::json::parse(
      hector("scan --rule r.yml 'a <b>.c' --format sarif --html r.html").out)["runs"][0]["results"][0];
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%20%3Cb%3E.c");
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["region"]["startLine"], 3);
  EXPECT_THAT(result["message"]["text"], HasSubstr("{{0}}"));
  EXPECT_THAT(folder().read("r.html"),
              AllOf(HasSubstr("&lt;img&gt;"), Not(HasSubstr("<script>")), Not(HasSubstr("<b>"))));
}

TEST_F(Scanning, SharesItsRulesWithCheckAndCertify) {
  folder().write("a.c", std::string(prelude) +
                            "void take(void) {} void give(void) {} int main(void) { for (;;) { take(); if "
                            "(HOLDS) give(); } }\n");
  folder().write("r.yml", "name: r\nformula: G(call(take) -> X(!call(take) W call(give)))\n");
  EXPECT_EQ(hector("check a.c --rule r.yml --certificate p.yml -- -DHOLDS=1").status, 0);
  EXPECT_EQ(hector("certify a.c p.yml --rule r.yml -- -DHOLDS=1").status, 0);
  EXPECT_EQ(hector("check a.c --rule r.yml -- '-DHOLDS=step()'").status, 1);
}

TEST_F(Scanning, DoesNotPassWithARuleWhoseNamesNoFileHas) {
  folder().write("a.c", std::string(prelude) + careless);
  folder().write("typo.yml",
                 "name: typo\nforall: {p: pointer}\nformula: G(return(mak, p) -> G !call(drop, p))\n");
  for (const std::string format : {"text", "sarif"}) {
    const Scratch::Output output =
        hector("scan --rule typo.yml --rule libc a.c --html r.html --format " + format);
    EXPECT_EQ(output.status, 3);
    EXPECT_THAT(output.out, HasSubstr("the rule typo matches nothing: no file or header has the names"));
    EXPECT_THAT(folder().read("r.html"), HasSubstr("the rule typo matches nothing"));
  }
  EXPECT_EQ(scanned("--rule typo.yml a.c")["rules"][0]["checks"], 0);
}

TEST_F(Scanning, SaysThatARuleMatchesNothingWhereTheCodeAvoidsItsEvents) {
  folder().write("b.h", prelude);
  folder().write("a.c", "#include \"b.h\"\nvoid f(void) {}\n");
  folder().write("ban.yml", "name: ban\nformula: G !call(drop)\n");
  for (const std::string rule : {"ban.yml", "pthreads"}) {
    const Scratch::Output output = hector("scan a.c --rule " + rule);
    EXPECT_EQ(output.status, 0) << rule;
    EXPECT_THAT(output.out, HasSubstr("matches nothing")) << rule;
  }
}

TEST_F(Scanning, JudgesARuleByAllTheShards) {
  folder().write("a.c", "void f(void) {}\n");
  folder().write("b.c", std::string(prelude) + "void g(void) { if (make()) step(); }\n");
  for (const int part : {1, 2})
    EXPECT_EQ(hector(fmt::format("scan --rule null.yml a.c b.c --shard {0}/2 --format json > {0}.json", part))
                  .status,
              0);
  EXPECT_EQ(hector("scan --merge 1.json").status, 3);
  EXPECT_EQ(hector("scan --merge 1.json 2.json").status, 0);
}

}  // namespace
}  // namespace hector::testing
