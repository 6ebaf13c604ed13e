// The lessons in examples/lessons, which are compiled into the program.
//
// A lesson is a Markdown file: a title, a summary, then one paragraph a page. A page may link to a project
// beside it, which the link loads and checks. The verdicts that the page has in bold are its claims about
// that project, and a test holds it to them.
#pragma once

#include <QStringList>
#include <vector>

#include "gui/document.hpp"

namespace hector::gui {

struct Lesson {
  QString folder;
  QString title;
  QString summary;
  QStringList pages;

  // `link` is a project's file name, and may go on with `#` and the view to show.
  Document::Contents contents(const QString& link, const Registry& registry) const;
};

std::vector<Lesson> all_lessons();
// Empty if the page has none.
QString link_in(const QString& page);

}  // namespace hector::gui
