#include <gtest/gtest.h>

#include <QApplication>
#include <cstdlib>

#include "gui/theme.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  hector::gui::use_style();
  const int status = RUN_ALL_TESTS();
  std::fflush(stdout);
  // As in the program itself: a run that was given up may still be using the solver's static objects.
  std::_Exit(status);
}
