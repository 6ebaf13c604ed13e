// Colours a program by the shape of its text alone, so that it works on a broken one.
#pragma once

#include <QRegularExpression>
#include <QSyntaxHighlighter>
#include <cstdint>
#include <filesystem>

class QPlainTextEdit;

namespace hector::gui {

struct Colours;

enum class Spelling : std::uint8_t { Facts, C, Ir };
Spelling spelling_of(const std::filesystem::path& file);

class Highlighter : public QSyntaxHighlighter {
 public:
  explicit Highlighter(QPlainTextEdit* view);

  // For the text that is set next.
  void set_spelling(Spelling spelling);
  Spelling spelling() const { return spelling_; }

 private:
  void highlightBlock(const QString& text) override;
  // Returns where it ends.
  qsizetype comment(const QString& text, qsizetype begin, qsizetype inside, const Colours& colours);

  QPlainTextEdit* view_;
  Spelling spelling_ = Spelling::Facts;
  QRegularExpression token_;
};

}  // namespace hector::gui
