// Sanitizers' reports and coverage: how they are read, and what a bisection makes of them.
#include <fmt/core.h>

#include "tests/workflows/bisecting.hpp"
#include "workflows/bisect/coverage.hpp"
#include "workflows/bisect/crash_report.hpp"

namespace hector::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

std::string reading_of(const std::string& text) {
  const bisect::CrashReport report = bisect::read_crash_report(*Source::of("log", text));
  std::string words(key_of(report.kind));
  for (const auto* stack : {&report.stack, &report.origin}) {
    words += " |";
    for (const auto& [function, file, line] : *stack) words += fmt::format(" {}@{}:{}", function, file, line);
  }
  return words;
}

bisect::Coverage coverage_in(const std::string& text) {
  return bisect::read_coverage(*Source::of("cov", text));
}

TEST(CrashReports, OfAddressSanitizerGiveBothStacks) {
  const std::string text =
      "starting\n\x1B[1m==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x60\x1B[0m\r\n"
      "READ of size 1 at 0x60 thread T0\r\n"
      "    #0 0x55 in ns::List<int>::get(int) const /my src/list.cpp:12:7\r\n"
      "    #1 0x56 in main app.c:30\r\n"
      "    #2 0x57 in _start (/bin/app+0x2210)\r\n\r\n"
      "0x60 is located 0 bytes inside of 8-byte region\r\nfreed by thread T0 here:\r\n"
      "    #0 0x58 in drop.part.0 list.c:5\r\n\r\n"
      "previously allocated by thread T0 here:\r\n    #0 0x59 in make list.c:2\r\n";
  EXPECT_EQ(reading_of(text),
            "use-after-free | get@/my src/list.cpp:12 main@app.c:30 _start@:0 | drop@list.c:5");
}

TEST(CrashReports, OfALeakGiveTheFirstDirectOne) {
  EXPECT_EQ(
      reading_of("==1==ERROR: LeakSanitizer: detected memory leaks\n\n"
                 "Direct leak of 8 byte(s) in 1 object(s) allocated from:\n    #0 0x1 in make a.c:3\n\n"
                 "Direct leak of 4 byte(s) in 1 object(s) allocated from:\n    #0 0x1 in other a.c:9\n"),
      "leak | | make@a.c:3");
}

TEST(CrashReports, OfKasanAreReadFromAKernelsLog) {
  const std::string text =
      R"([   41.120000][ T512] BUG: KASAN: slab-out-of-bounds in ring_put+0x4c/0x90 drivers/ring.c:41
[   41.120001][ T512] Write of size 4 at addr ffff888012345678 by task ring/512
[   41.120002][ T512] Call Trace:
[   41.120003][ T512]  <TASK>
[   41.120004][ T512]  kasan_report+0xd9/0x110 mm/kasan/report.c:601
[   41.120005][ T512]  slot_set drivers/ring.c:17 [inline]
[   41.120006][ T512]  ring_put+0x4c/0x90 drivers/ring.c:41
[   41.120007][ T512]  ? stale_frame+0x10/0x20
[   41.120008][ T512]  ring_ioctl.cold+0x1a/0x60 [ring]
[   41.120009][ T512]  </TASK>
[   41.120010][ T512] Allocated by task 512:
[   41.120011][ T512]  ring_open+0x2c/0x80 drivers/ring.c:9
)";
  EXPECT_EQ(reading_of(text),
            "out-of-bounds | kasan_report@mm/kasan/report.c:601 slot_set@drivers/ring.c:17 "
            "ring_put@drivers/ring.c:41 ring_ioctl@:0 |");
}

TEST(CrashReports, OfUndefinedBehaviourNeedNoStack) {
  EXPECT_EQ(reading_of("a.c:7:12: runtime error: signed integer overflow: 2147483647 + 1\n"),
            "overflow | @a.c:7 |");
}

TEST(CrashReports, ThatCannotBeUsedAreRefusedAtTheirLine) {
  const auto refuses = [](const std::string& text, const std::string& words) {
    EXPECT_THAT([&] { reading_of(text); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refuses("", "log:1:1: error: expected a sanitizer's report");
  refuses("Segmentation fault\n" + std::string(100'000, '#'), "expected a sanitizer's report");
  refuses("\n==1==ERROR: AddressSanitizer: stack-overflow on address\n",
          "log:2:1: error: Hector has no property");
  refuses("==1==ERROR: AddressSanitizer: heap-buffer-overflow\n", "no call stack");
}

TEST(CoverageFiles, OfLcovAndGcovGiveTheSameCounts) {
  const bisect::Coverage expected{{"src/my a.c", {{3, 1}, {5, 1200}}}};
  EXPECT_EQ(coverage_in(
                "TN:\r\nSF:src/my a.c\r\nFN:3,f\r\nDA:3,1\r\nDA:4,0\r\nDA:5,1200,c2Vl\r\nend_of_record\r\n"),
            expected);
  EXPECT_EQ(
      coverage_in("        -:    0:Source:src/my a.c\n        -:    0:Runs:1\n        -:    2:// 9:9:\n"
                  "       1*:    3:f();\nbranch  0 taken 1\n    #####:    4:g();\n     1.2k:    5:h();\n"),
      expected);
}

TEST(CoverageFiles, ThatAreMalformedAreRefusedAtTheirLine) {
  const auto refuses = [](const std::string& text, const std::string& words) {
    EXPECT_THAT([&] { coverage_in(text); }, ThrowsMessage<InputError>(HasSubstr(words)));
  };
  refuses("SF:a.c\nDA:three,1\n", "cov:2:1: error: expected DA:LINE,COUNT");
  refuses("DA:3,1\n", "cov:1:1: error: expected SF:FILE");
  refuses("   1:   3:f();\n", "cov:1:1: error: expected '-: 0:Source:FILE'");
  refuses("{\"files\": []}\n", "cov:1:1: error: ");
}

class Reported : public Bisecting {
 protected:
  Reported() {
    const std::string library = R"(#include <stdlib.h>
static void mark(char* block, int at) {
  block[at] = 1;
}
void handle(int at) {
  char* block = calloc(8, 1);
  if (block == NULL) return;
  if (at >= 0 && at < 8) mark(block, at);
  free(block);
}
)";
    commit("Start", {{"lib/marks.c", library}});
    cause_ = commit("Allow the end", {{"lib/marks.c", edited(library, "at < 8", "at <= 8")}});
    commit("Move its lines", {{"lib/marks.c", "\n\n" + edited(library, "at < 8", "at <= 8")}});
    scratch().write(
        "driver.c",
        "#include <stdio.h>\nvoid handle(int);\nint main(void) {\n  handle(getchar() - '0');\n}\n");
    EXPECT_EQ(
        scratch()
            .run("gcc -g -fsanitize=address driver.c repo/lib/marks.c -o app && echo 8 | ./app 2>report")
            .status,
        1);
  }

  std::string cause_;
};

TEST_F(Reported, ABugNeedsNothingButItsReport) {
  const nlohmann::json found = answer("--report report");
  EXPECT_EQ(found["first_bad"], cause_);
  EXPECT_EQ(found["bug"]["entry"], "handle");
  EXPECT_EQ(found["bug"]["stack"][0]["line"], 5);
}

TEST_F(Reported, ADriverAndCoverageGiveTheSameAnswerWithAndWithoutGuidance) {
  ASSERT_EQ(
      scratch()
          .run("gcc --coverage driver.c repo/lib/marks.c -o app && echo 8 | ./app && gcov -t *.gcda >lines")
          .status,
      0);
  for (const std::string guidance : {"", "--no-guidance"}) {
    const nlohmann::json found = answer("driver.c lib/marks.c --report report --coverage lines " + guidance);
    EXPECT_EQ(found["first_bad"], cause_);
    EXPECT_EQ(found["bug"]["entry"], "main");
    EXPECT_THAT(found["notes"].dump(), HasSubstr("the proof covers the runs with driver.c"));
  }
}

TEST_F(Reported, CoverageThatMisleadsOnlyOrdersTheSearch) {
  scratch().write("lines", "SF:lib/marks.c\nDA:9,5\nDA:11,1\n");
  EXPECT_EQ(first_bad("--report report --coverage lines"), cause_);
}

TEST_F(Reported, AnOverflowOfMemoryFromOutsideAsksForADriver) {
  scratch().write("inner",
                  "==1==ERROR: AddressSanitizer: heap-buffer-overflow\n    #0 0x1 in clear lib/clear.c:2\n");
  commit("Clear", {{"lib/clear.c", "void clear(char* block) {\n  block[8] = 0;\n}\n"}});
  const std::string message = refusal("--report inner");
  EXPECT_THAT(message, HasSubstr("neither proved nor refuted"));
  EXPECT_THAT(message, HasSubstr("needs a driver"));
}

TEST_F(Reported, EvidenceOfAnotherProgramIsRefused) {
  scratch().write("lines", "SF:other.c\nDA:1,1\n");
  EXPECT_THAT(refusal("--report report --coverage lines"),
              HasSubstr("lines: error: it covers no file of HEAD"));
  scratch().write("other", "==1==ERROR: AddressSanitizer: heap-buffer-overflow\n    #0 0x1 in f other.c:3\n");
  EXPECT_THAT(refusal("--report other"), HasSubstr("other:1:1: error: no frame of this report"));
  EXPECT_THAT(refusal("--report missing"), HasSubstr("missing: error: "));
}

}  // namespace
}  // namespace hector::testing
