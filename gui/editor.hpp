// The program's text, with its error marked in place and the selected statements lit.
#pragma once

#include "gui/code_view.hpp"

namespace hector::gui {

class Document;
class Session;

class Editor : public CodeView {
 public:
  Editor(Document& document, Session& session);

  void go_to_error();
  // The next occurrence, going round at the end. False if there is none.
  bool find_next(const QString& text);

 private:
  void load_document();
  void take_text();
  void select_at_cursor();
  void follow(bool reveals);
  bool shows(const Source* source) const;
  QTextCursor error_cursor() const;

  Document& document_;
  Session& session_;
  bool is_loading_ = false;
};

// The editor, with a bar to find text and a line for the error. Its `find` action opens the bar. While the
// selection is in another file, that file takes the editor's place.
QWidget* editor_pane(Editor* editor, Document& document, Session& session);

}  // namespace hector::gui
