// The program's text, with its error marked in place and the selected statements lit.
#pragma once

#include <QPlainTextEdit>

class QSyntaxHighlighter;

namespace hector::gui {

class Document;
class Session;

class Editor : public QPlainTextEdit {
 public:
  Editor(Document& document, Session& session);

  void go_to_error();
  // The next occurrence, going round at the end. False if there is none.
  bool find_next(const QString& text);

 protected:
  void resizeEvent(QResizeEvent* event) override;
  void changeEvent(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void load();
  void select_at_cursor();
  void mark(bool reveal);
  void place_gutter();
  void paint_gutter();
  QTextCursor error_cursor() const;

  Document& document_;
  Session& session_;
  QWidget* gutter_;
  QSyntaxHighlighter* highlighter_;
  std::vector<int> lit_lines_;
  bool is_loading_ = false;
};

// The editor, with a bar to find text and a line for the error. Its `find` action opens the bar.
QWidget* editor_pane(Editor* editor, Document& document);

}  // namespace hector::gui
