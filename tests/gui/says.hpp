// A matcher for the text of a widget.
#pragma once

#include <gmock/gmock.h>

namespace hector::gui {

MATCHER_P(Says, part, "") {
  *result_listener << "the text is: " << arg.toStdString();
  return arg.contains(part);
}

}  // namespace hector::gui
