// Works the real window as a user would, with Qt Test's mouse and keyboard.
#pragma once

#include <QTemporaryDir>
#include <QTest>
#include <QTimer>
#include <deque>
#include <functional>
#include <memory>

#include "gui/session.hpp"
#include "gui/window.hpp"
#include "modules/registry.hpp"

class QDialog;

namespace hector::gui {

class FigureView;

// A program with this many states and more, and no straight run to fold.
QByteArray ladder(int rungs);

// Each member throws if the window does not have what it asks for.
class Driver {
 public:
  explicit Driver(Registry registry = builtin_modules());

  // Ends the window as a crash would, and starts another with the same folder.
  void restart();
  Window& window() { return *window_; }
  Session& session() { return window_->session(); }
  Document& document() { return window_->document(); }
  QString path(const QString& name) const { return folder_.filePath(name); }
  QString write(const QString& name, const QByteArray& content) const;
  QByteArray read(const QString& name) const;

  template <typename T>
  T& find(const QString& name) {
    T* found = window_->findChild<T*>(name);
    if (found == nullptr) throw std::runtime_error("the window has no " + name.toStdString());
    return *found;
  }
  FigureView& view(const QString& name);
  // Of a label or a text area.
  QString text(const QString& name);
  // Every line of a figure.
  QString drawn_text(const QString& name);
  std::vector<Verdict> verdicts();

  // Each of these then waits until all background work is done.
  void open(const QString& path);
  void trigger(const QString& action);
  void click(const QString& button);
  void type(const QString& field, const QString& text);
  void press(const QString& widget, Qt::Key key, Qt::KeyboardModifiers modifiers = {});
  void show(const QString& page);
  // On the first part of a figure with this in its text.
  void click_on(const QString& name, const QString& text, bool twice = false);
  void follow(const QString& link);
  void settle();
  static void wait_for(const std::function<bool()>& condition);

  // What to do with the dialogs that open next. One that nothing expects is closed, and `settle` throws.
  void answer_file(const QString& path);
  void answer_message(int button);
  QString last_message;

 private:
  void serve_dialog();
  void reveal(QWidget& widget);

  Registry registry_;
  QTemporaryDir folder_;
  std::unique_ptr<Window> window_;
  std::deque<std::function<void(QDialog&)>> answers_;
  QTimer watch_;
  bool was_surprised_ = false;
};

}  // namespace hector::gui
