#include "tests/gui/driver.hpp"

#include <QAbstractButton>
#include <QAbstractItemView>
#include <QApplication>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QScrollArea>
#include <QTabWidget>

#include "gui/figure_view.hpp"
#include "gui/files.hpp"
#include "gui/job.hpp"

namespace hector::gui {

QByteArray ladder(int rungs) {
  QByteArray text = "method(main, [], [x]).\n";
  for (int i = 0; i < rungs; ++i)
    text += QString("edge(main, %1, skip, %2). edge(main, %1, havoc(x), %3).\n")
                .arg(i)
                .arg(i + 1)
                .arg(i + 2)
                .toUtf8();
  return text;
}

Driver::Driver(Registry registry) : registry_(std::move(registry)) {
  QObject::connect(&watch_, &QTimer::timeout, [this] { serve_dialog(); });
  watch_.start(10);
  restart();
}

void Driver::restart() {
  window_.reset();
  window_ = std::make_unique<Window>(registry_, path("home"));
  window_->resize(1280, 800);
  window_->show();
  window_->activateWindow();
  if (!QTest::qWaitForWindowActive(window_.get())) throw std::runtime_error("the window did not appear");
  settle();
}

QString Driver::write(const QString& name, const QByteArray& content) const {
  QFile file(path(name));
  if (!file.open(QIODevice::WriteOnly) || file.write(content) != content.size())
    throw std::runtime_error("cannot write " + name.toStdString());
  return path(name);
}

QByteArray Driver::read(const QString& name) const {
  QFile file(path(name));
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

FigureView& Driver::view(const QString& name) { return find<FigureView>(name); }

QString Driver::text(const QString& name) {
  const QWidget& widget = find<QWidget>(name);
  return widget.property(widget.inherits("QAbstractScrollArea") ? "plainText" : "text").toString();
}

QString Driver::drawn_text(const QString& name) {
  const Diagram& diagram = view(name).figure().value().diagram;
  QStringList all;
  const auto add = [&](const auto& parts) {
    for (const auto& part : parts) {
      for (const Diagram::Line& line : part.lines) all << qt(line.text);
    }
  };
  add(diagram.nodes);
  add(diagram.arrows);
  return all.join('\n');
}

std::vector<Verdict> Driver::verdicts() {
  if (!session().run()) throw std::runtime_error("there is no run: " + text("problem").toStdString());
  std::vector<Verdict> all;
  for (const Result& result : session().run()->outcome.results) all.push_back(result.verdict);
  return all;
}

void Driver::wait_for(const std::function<bool()>& condition) {
  if (!QTest::qWaitFor(condition, 120'000)) throw std::runtime_error("the window never got there");
}

void Driver::settle() {
  document().when_read([] {});
  for (int round = 0; round < 2; ++round) {
    QTest::qWait(1);
    wait_for([&] {
      return !session().is_busy() && std::ranges::none_of(window_->findChildren<Job*>(), &Job::is_running);
    });
  }
  if (std::exchange(was_surprised_, false))
    throw std::runtime_error("an unexpected dialog opened: " + last_message.toStdString());
  if (!answers_.empty()) throw std::runtime_error("an expected dialog did not open");
}

void Driver::open(const QString& path) {
  window_->files().open(path);
  settle();
}

void Driver::trigger(const QString& action) {
  if (!find<QAction>(action).isEnabled()) throw std::runtime_error(action.toStdString() + " is disabled");
  find<QAction>(action).trigger();
  settle();
}

void Driver::reveal(QWidget& widget) {
  for (QWidget* each = &widget; each != nullptr; each = each->parentWidget()) {
    for (QTabWidget* tabs : window_->findChildren<QTabWidget*>()) {
      if (tabs->indexOf(each) >= 0) tabs->setCurrentWidget(each);
    }
    if (auto* area = qobject_cast<QScrollArea*>(each)) area->ensureWidgetVisible(&widget);
  }
  if (!widget.isVisible()) throw std::runtime_error(widget.objectName().toStdString() + " cannot be seen");
}

void Driver::click(const QString& button) {
  auto& found = find<QAbstractButton>(button);
  reveal(found);
  QTest::mouseClick(&found, Qt::LeftButton, {}, {8, found.height() / 2});
  settle();
}

void Driver::type(const QString& field, const QString& text) {
  auto& found = find<QWidget>(field);
  reveal(found);
  found.setFocus();
  for (const QChar letter : text)
    letter == '\n' ? QTest::keyClick(&found, Qt::Key_Return) : QTest::keyClick(&found, letter.toLatin1());
  settle();
}

void Driver::press(const QString& widget, Qt::Key key, Qt::KeyboardModifiers modifiers) {
  auto& found = find<QWidget>(widget);
  window_->activateWindow();
  wait_for([&] { return window_->isActiveWindow(); });
  reveal(found);
  found.setFocus();
  QTest::keyClick(&found, key, modifiers);
  settle();
}

void Driver::show(const QString& page) {
  reveal(find<QWidget>(page + "_page"));
  settle();
}

void Driver::click_on(const QString& name, const QString& text, bool twice) {
  FigureView& figure_view = view(name);
  reveal(figure_view);
  settle();
  const Figure& figure = figure_view.figure().value();
  std::optional<QPointF> point;
  const auto look = [&](const Diagram::Lines& lines, const std::vector<Figure::Box>& boxes) {
    for (std::size_t i = 0; i < lines.size() && !point; ++i) {
      if (qt(lines[i].text).contains(text))
        point = QPointF(boxes[i].x + boxes[i].width / 2, boxes[i].y + boxes[i].height / 2);
    }
  };
  for (std::size_t i = 0; i < figure.bodies.size(); ++i)
    look(figure.diagram.nodes[i].lines, figure.bodies[i].lines);
  for (std::size_t i = 0; i < figure.routes.size(); ++i)
    look(figure.diagram.arrows[i].lines, figure.routes[i].lines);
  if (!point) throw std::runtime_error("the figure does not say " + text.toStdString());
  figure_view.centerOn(*point);
  const QPoint position = figure_view.mapFromScene(*point);
  twice ? QTest::mouseDClick(figure_view.viewport(), Qt::LeftButton, {}, position)
        : QTest::mouseClick(figure_view.viewport(), Qt::LeftButton, {}, position);
  settle();
}

void Driver::follow(const QString& link) {
  Q_EMIT find<QLabel>("lesson").linkActivated(link);
  settle();
}

void Driver::answer_file(const QString& path) {
  answers_.emplace_back([this, path](QDialog& dialog) {
    auto* name = dialog.findChild<QLineEdit*>("fileNameEdit");
    was_surprised_ = name == nullptr;
    if (name == nullptr) return dialog.reject();
    // The dialog prefers a selected file to a typed name.
    dialog.findChild<QAbstractItemView*>("listView")->clearSelection();
    name->setText(path);
    // Queued, so that a question that the dialog then asks can be answered too.
    QMetaObject::invokeMethod(&dialog, &QDialog::accept, Qt::QueuedConnection);
  });
}

void Driver::answer_message(int button) {
  answers_.emplace_back([this, button](QDialog& dialog) {
    const auto* message = qobject_cast<QMessageBox*>(&dialog);
    QAbstractButton* found =
        message != nullptr ? message->button(static_cast<QMessageBox::StandardButton>(button)) : nullptr;
    was_surprised_ = found == nullptr;
    found != nullptr ? found->click() : dialog.reject();
  });
}

void Driver::serve_dialog() {
  auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
  if (dialog == nullptr) return;
  last_message = dialog->property("text").toString();
  if (answers_.empty()) {
    was_surprised_ = true;
    return dialog->reject();
  }
  const std::function<void(QDialog&)> answer = std::move(answers_.front());
  answers_.pop_front();
  answer(*dialog);
}

}  // namespace hector::gui
