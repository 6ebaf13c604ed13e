#include "gui/editor.hpp"

#include <QAction>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <QTextBlock>
#include <QVBoxLayout>

#include "gui/document.hpp"
#include "gui/session.hpp"
#include "gui/theme.hpp"

namespace hector::gui {
namespace {

constexpr std::size_t most_lit_lines = 50;

// By the shape of the text alone, so that it needs no list of keywords and works on a broken program.
class Highlighter : public QSyntaxHighlighter {
 public:
  explicit Highlighter(QPlainTextEdit* editor) : QSyntaxHighlighter(editor->document()), editor_(editor) {}

 private:
  enum Group { Comment = 1, Opening, Quoted, Fact, Fault, Function, Number };
  static constexpr int in_comment = 1;

  void highlightBlock(const QString& text) override {
    const Colours colours = colours_of(*editor_);
    setCurrentBlockState(0);
    qsizetype at = previousBlockState() == in_comment ? comment(text, 0, 0, colours) : 0;
    for (QRegularExpressionMatch match; (match = token_.match(text, at)).hasMatch();) {
      const int group = match.lastCapturedIndex();
      at = match.capturedEnd();
      if (group == Opening) {
        at = comment(text, match.capturedStart(), at, colours);
        continue;
      }
      QTextCharFormat format;
      format.setForeground(std::array{colours.ink, colours.faint, colours.faint, colours.safe, colours.accent,
                                      colours.error, colours.shared, colours.unknown}
                               .at(group));
      if (group == Fact) format.setFontWeight(QFont::Bold);
      setFormat(static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), format);
    }
  }

  // Returns where it ends.
  qsizetype comment(const QString& text, qsizetype begin, qsizetype inside, const Colours& colours) {
    const qsizetype close = text.indexOf("*/", inside);
    if (close < 0) setCurrentBlockState(in_comment);
    const qsizetype end = close < 0 ? text.size() : close + 2;
    setFormat(static_cast<int>(begin), static_cast<int>(end - begin), colours.faint);
    return end;
  }

  QPlainTextEdit* editor_;
  QRegularExpression token_{
      R"((%.*)|(/\*)|('[^']*')|(^\w+(?=\())|\b(asserterror|memerror)\b|\b(\w+(?=\())|\b(\d+|null|true|false)\b)"};
};

int line_of(const Range& range) { return static_cast<int>(range.source->line_of(range.begin)) - 1; }

// From 0. A location has no text of its own, so it is shown by the edges that leave it.
std::vector<int> lines_of(const Program& program, const Subject& subject) {
  std::vector<int> lines;
  const auto add = [&](EdgeId edge) {
    const Range& range = program.edges[edge].source;
    if (range.begin != range.end && lines.size() < most_lit_lines) lines.push_back(line_of(range));
  };
  if (subject.edge) {
    add(*subject.edge);
  } else if (subject.location) {
    for (const EdgeId edge : program.locations[*subject.location].outgoing) add(edge);
    if (!lines.empty()) return lines;
    for (const EdgeId edge : program.edges.ids()) {
      if (program.edges[edge].to == subject.location) add(edge);
    }
  }
  return lines;
}

}  // namespace

Editor::Editor(Document& document, Session& session)
    : document_(document),
      session_(session),
      gutter_(new QWidget(this)),
      highlighter_(new Highlighter(this)) {
  setObjectName("editor");
  setAccessibleName("Program");
  setFont(code_font());
  setFrameShape(QFrame::NoFrame);
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  setPlaceholderText("method(main, [n], []).");
  gutter_->installEventFilter(this);
  connect(this, &QPlainTextEdit::blockCountChanged, this, &Editor::place_gutter);
  connect(this, &QPlainTextEdit::updateRequest, gutter_, qOverload<>(&QWidget::update));
  connect(this, &QPlainTextEdit::textChanged, this, [this] {
    // Not toPlainText, which would replace the no-break spaces.
    if (!is_loading_)
      document_.set_text(
          this->document()->toRawText().replace(QChar::ParagraphSeparator, '\n').toStdString());
  });
  connect(this, &QPlainTextEdit::cursorPositionChanged, this, &Editor::select_at_cursor);
  connect(&document, &Document::replaced, this, &Editor::load);
  connect(&document, &Document::was_read, this, [this] { mark(false); });
  connect(&session, &Session::selected, this, [this] { mark(true); });
}

void Editor::load() {
  is_loading_ = true;
  if (toPlainText() != qt(document_.text())) setPlainText(qt(document_.text()));
  is_loading_ = false;
  mark(false);
}

void Editor::select_at_cursor() {
  const std::shared_ptr<const Program>& program = document_.reading().program;
  if (is_loading_ || !program || program->sources.front()->text() != document_.text()) return;
  const int line = textCursor().blockNumber();
  std::optional<EdgeId> best;
  for (const EdgeId id : program->edges.ids()) {
    const Edge& edge = program->edges[id];
    if (edge.source.begin == edge.source.end || line_of(edge.source) != line) continue;
    if (!best || program->locations[program->edges[*best].to].fault != Fault::None) best = id;
  }
  if (best) return session_.select({program, {.location = program->edges[*best].from, .edge = best}});
  for (const Method& method : program->methods) {
    if (line_of(method.source) == line) return session_.select({program, {method.start}});
  }
}

QTextCursor Editor::error_cursor() const {
  const std::optional<InputError>& error = document_.reading().error;
  if (!error || error->position().line == 0 || error->origin() != document_.program_name()) return {};
  const QTextBlock block = document()->findBlockByNumber(static_cast<int>(error->position().line) - 1);
  if (!block.isValid()) return {};
  // The column counts characters, and Qt counts UTF-16 units.
  const std::u32string before = block.text().toStdU32String().substr(0, error->position().column - 1);
  QTextCursor cursor(block);
  cursor.setPosition(block.position() + static_cast<int>(QString::fromStdU32String(before).size()));
  return cursor;
}

void Editor::go_to_error() {
  if (const QTextCursor cursor = error_cursor(); !cursor.isNull()) setTextCursor(cursor);
  setFocus();
}

bool Editor::find_next(const QString& text) {
  QTextCursor found = document()->find(text, textCursor());
  if (found.isNull()) found = document()->find(text);
  if (!found.isNull()) setTextCursor(found);
  return !found.isNull();
}

void Editor::mark(bool reveal) {
  const Colours colours = colours_of(*this);
  const Selection& selection = session_.selection();
  const bool is_of_this_text =
      selection.program && selection.program->sources.front()->text() == document_.text();
  lit_lines_ = is_of_this_text ? lines_of(*selection.program, selection.subject) : std::vector<int>();
  QList<QTextEdit::ExtraSelection> marks;
  for (const int line : lit_lines_) {
    QTextEdit::ExtraSelection& lit = marks.emplace_back();
    lit.cursor = QTextCursor(document()->findBlockByNumber(line));
    lit.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    lit.format.setBackground(colours.lit);
  }
  // The user's own selection of text has the same colour, and must stay visible.
  if (textCursor().hasSelection() && hasFocus()) marks.clear();
  if (QTextCursor cursor = error_cursor(); !cursor.isNull()) {
    cursor.movePosition(cursor.atBlockEnd() ? QTextCursor::PreviousCharacter : QTextCursor::EndOfWord,
                        QTextCursor::KeepAnchor);
    if (!cursor.hasSelection()) cursor.movePosition(QTextCursor::NextCharacter, QTextCursor::KeepAnchor);
    QTextEdit::ExtraSelection& wrong = marks.emplace_back();
    wrong.cursor = cursor;
    wrong.format.setBackground(colours.wash);
    wrong.format.setUnderlineColor(colours.error);
    wrong.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
  }
  setExtraSelections(marks);
  gutter_->update();
  if (!reveal || lit_lines_.empty() || std::ranges::count(lit_lines_, textCursor().blockNumber()) != 0)
    return;
  if (hasFocus() && !selection.subject.edge) return;
  is_loading_ = true;
  QTextCursor cursor(document()->findBlockByNumber(lit_lines_.front()));
  cursor.movePosition(QTextCursor::EndOfBlock);
  setTextCursor(cursor);
  is_loading_ = false;
}

void Editor::place_gutter() {
  const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10)) + "  ") + 4;
  setViewportMargins(width, 0, 0, 0);
  gutter_->setGeometry(contentsRect().left(), contentsRect().top(), width, contentsRect().height());
}

void Editor::paint_gutter() {
  const Colours colours = colours_of(*this);
  const QTextCursor error = error_cursor();
  QPainter painter(gutter_);
  painter.fillRect(gutter_->rect(), colours.window);
  painter.setFont(font());
  for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
    const QRectF row(1, blockBoundingGeometry(block).translated(contentOffset()).top(), gutter_->width() - 5,
                     fontMetrics().height());
    if (row.top() > gutter_->height()) break;
    const bool is_wrong = !error.isNull() && error.block() == block;
    const bool is_lit = std::ranges::count(lit_lines_, block.blockNumber()) != 0;
    painter.setPen(is_wrong ? colours.error : is_lit ? colours.accent : colours.faint);
    painter.drawText(row, Qt::AlignRight, QString::number(block.blockNumber() + 1));
    if (is_wrong || is_lit) painter.drawText(row, Qt::AlignLeft, is_wrong ? "✗" : "▶");
  }
}

void Editor::resizeEvent(QResizeEvent* event) {
  QPlainTextEdit::resizeEvent(event);
  place_gutter();
}

void Editor::changeEvent(QEvent* event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() != QEvent::PaletteChange) return;
  highlighter_->rehighlight();
  mark(false);
}

bool Editor::eventFilter(QObject* watched, QEvent* event) {
  if (watched != gutter_ || event->type() != QEvent::Paint)
    return QPlainTextEdit::eventFilter(watched, event);
  paint_gutter();
  return true;
}

QWidget* editor_pane(Editor* editor, Document& document) {
  auto* pane = new QWidget;
  auto* needle = new QLineEdit;
  QLabel* message = plain_label({}, Tone::Error);
  message->setObjectName("program_error");
  message->setMargin(5);
  message->hide();
  needle->setPlaceholderText("Find in the program");
  needle->setObjectName("needle");
  needle->hide();
  auto* layout = new QVBoxLayout(pane);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(editor, 1);
  layout->addWidget(needle);
  layout->addWidget(message);

  auto* find = new QAction("&Find in Program", pane);
  find->setObjectName("find");
  find->setShortcut(QKeySequence::Find);
  QObject::connect(find, &QAction::triggered, pane, [=] {
    needle->show();
    needle->setFocus();
    needle->selectAll();
  });
  QObject::connect(needle, &QLineEdit::returnPressed, pane, [=] { editor->find_next(needle->text()); });
  QObject::connect(needle, &QLineEdit::editingFinished, pane,
                   [=] { needle->setVisible(needle->hasFocus()); });
  QObject::connect(&document, &Document::was_read, pane, [=, &document] {
    const std::optional<InputError>& error = document.reading().error;
    message->setVisible(error && !document.text().empty());
    if (!error) return message->clear();
    const auto [line, column] = error->position();
    const bool is_here = line != 0 && error->origin() == document.program_name();
    message->setText((is_here ? QString("✗ Line %1, column %2: ").arg(line).arg(column) : "✗ ") +
                     qt(error->cause()));
  });
  return pane;
}

}  // namespace hector::gui
