// The window and the files on the disk, which other programs may change.
#include <QDir>
#include <QMessageBox>

#include "tests/gui/driver.hpp"
#include "tests/gui/says.hpp"

namespace hector::gui {
namespace {

using ::testing::ElementsAre;
using ::testing::Not;
using enum Verdict;

QByteArray asserting(const QByteArray& formula) {
  return "method(main, [], [x]).\nedge(main, 0, assign(x, 1), 1).\nedge(main, 1, assert(" + formula +
         "), 2).\n";
}

void open_c_project(Driver& user) {
  user.write("n.h", "#define N 0\n");
  user.write("a.c",
             "#include \"n.h\"\nvoid reach_error(void);\nint main(void) {\n  if (N) reach_error();\n}\n");
  user.open(user.write("a.yml", "program: a.c\nproperties: [assertions]\n"));
}

TEST(WindowFiles, SaveAsAProjectLeavesTheOriginalProgramAlone) {
  Driver user;
  user.open(user.write("a.hec", asserting("x == 1")));
  user.type("editor", "% mine\n");
  user.answer_file(user.path("copy"));
  user.trigger("save_as");
  user.press("editor", Qt::Key_End, Qt::ControlModifier);
  user.type("editor", "% more\n");
  user.trigger("save");
  EXPECT_EQ(user.read("a.hec"), asserting("x == 1"));
  EXPECT_EQ(user.read("copy.hec"), "% mine\n" + asserting("x == 1") + "% more\n");
  EXPECT_THAT(QString(user.read("copy.yml")), Says("copy.hec"));
}

TEST(WindowFiles, SaveAsUnderTheSameNameAsksFirst) {
  Driver user;
  user.open(user.write("a.hec", asserting("x == 1")));
  user.type("editor", "% mine\n");
  user.answer_file(user.path("a.yml"));
  user.answer_message(QMessageBox::Cancel);
  user.trigger("save_as");
  EXPECT_THAT(user.last_message, Says("a.hec, which exists"));
  EXPECT_EQ(user.read("a.hec"), asserting("x == 1"));
  EXPECT_TRUE(user.window().isWindowModified());
}

TEST(WindowFiles, SaveAsInAnotherFolderStillFindsTheHeaders) {
  Driver user;
  open_c_project(user);
  user.type("editor", "// mine\n");
  QDir().mkpath(user.path("other"));
  user.answer_file(user.path("other/b.yml"));
  user.trigger("save_as");
  EXPECT_THAT(QString(user.read("a.c")), Not(Says("mine")));
  EXPECT_THAT(user.text("c.flags"), Says("-iquote"));
  user.restart();
  user.open(user.path("other/b.yml"));
  user.trigger("run");
  EXPECT_THAT(user.text("editor"), Says("// mine"));
  EXPECT_THAT(user.verdicts(), ElementsAre(Safe));
}

TEST(WindowFiles, AnExportDoesNotReplaceAHeader) {
  Driver user;
  open_c_project(user);
  user.trigger("run");
  user.answer_file(user.path("n.h"));
  user.answer_message(QMessageBox::Yes);
  user.answer_message(QMessageBox::Ok);
  user.trigger("html");
  EXPECT_THAT(user.last_message, Says("would overwrite an input"));
  EXPECT_EQ(user.read("n.h"), "#define N 0\n");
}

TEST(WindowFiles, ACheckIsOfTheProgramAndTheProjectAsTheyAreOnTheDisk) {
  Driver user;
  user.write("a.hec", asserting("x == 1"));
  user.open(user.write("a.yml", "program: a.hec\nproperties: [assertions]\n"));
  user.trigger("build");
  user.write("a.hec", asserting("x == 2"));
  user.trigger("run");
  EXPECT_THAT(user.verdicts(), ElementsAre(Unsafe));
  EXPECT_THAT(user.text("editor"), Says("x == 2"));
  EXPECT_FALSE(user.window().isWindowModified());
  user.write("a.yml", "program: a.hec\nproperties: [memory]\n");
  user.trigger("run");
  EXPECT_THAT(user.verdicts(), ElementsAre(Safe));
  user.write("a.yml", "program: [\n");
  user.trigger("run");
  EXPECT_THAT(user.text("problem"), Says("a.yml"));
}

TEST(WindowFiles, AKeptModelDoesNotOutliveAChangeOfAHeaderOrOfTheProgram) {
  Driver user;
  open_c_project(user);
  user.trigger("build");
  user.write("n.h", "#define N 1\n");
  user.trigger("run");
  EXPECT_THAT(user.verdicts(), ElementsAre(Unsafe));
  user.write("a.c", "int main(void) {}\n");
  user.trigger("run");
  EXPECT_THAT(user.verdicts(), ElementsAre(Safe));
}

TEST(WindowFiles, ResultsAreMarkedWhenTheUserComesBackFromEditingAHeader) {
  Driver user;
  open_c_project(user);
  user.trigger("run");
  EXPECT_EQ(user.text("stale"), "");
  QWidget elsewhere;
  elsewhere.show();
  elsewhere.activateWindow();
  Driver::wait_for([&] { return elsewhere.isActiveWindow(); });
  user.write("n.h", "#define N 1\n");
  user.press("editor", Qt::Key_Home);
  EXPECT_THAT(user.text("stale"), Says("out of date"));
}

TEST(WindowFiles, UnsavedWorkOutlastsAChangeOnTheDiskAndTheResultsSaySo) {
  Driver user;
  user.open(user.write("a.hec", asserting("x == 1")));
  user.type("editor", "% mine\n");
  user.write("a.hec", asserting("x == 2"));
  user.trigger("run");
  EXPECT_THAT(user.text("editor"), Says("% mine"));
  EXPECT_EQ(user.verdicts().front(), Safe);
  EXPECT_TRUE(user.find<QWidget>("problem").isVisible());
  EXPECT_THAT(user.text("problem"), Says("a.hec was changed by another program"));
}

}  // namespace
}  // namespace hector::gui
