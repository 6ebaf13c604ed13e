// The selection in words: each module's value, a step's variables, and the formulae that were shared.
#pragma once

#include <QString>

namespace hector::gui {

class Session;

// Rich text, in the classes `faint`, `used` and `error`.
QString details_text(const Session& session, bool with_unused);
// Selects what one of its links stands for.
void follow_link(Session& session, const QString& link);

}  // namespace hector::gui
