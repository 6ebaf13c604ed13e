#include "gui/lessons.hpp"

#include <QDir>
#include <QRegularExpression>

#include "gui/theme.hpp"

namespace hector::gui {
namespace {

std::shared_ptr<const Source> resource(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) throw std::logic_error("a lesson lacks " + path.toStdString());
  return Source::of(QFileInfo(path).fileName().toStdString(), file.readAll().toStdString());
}

}  // namespace

Document::Contents Lesson::contents(const QString& link, const Registry& registry) const {
  Project project = read_project(resource(folder + "/" + link.section('#', 0, 0)), registry);
  const std::filesystem::path program = std::exchange(project.program, std::nullopt).value();
  return {std::string(resource(QDir::cleanPath(folder + "/" + qt(program.native())))->text()), project,
          std::nullopt, program.stem(), program.extension()};
}

std::vector<Lesson> all_lessons() {
  std::vector<Lesson> lessons;
  for (const QFileInfo& folder : QDir(":/lessons").entryInfoList(QDir::Dirs, QDir::Name)) {
    QStringList paragraphs =
        qt(resource(folder.filePath() + "/lesson.md")->text()).split("\n\n", Qt::SkipEmptyParts);
    for (QString& paragraph : paragraphs) paragraph = paragraph.simplified();
    lessons.push_back({folder.filePath(), paragraphs.at(0).mid(2), paragraphs.at(1), paragraphs.mid(2)});
  }
  return lessons;
}

QString link_in(const QString& page) {
  return QRegularExpression(R"(\]\(([^)]+)\))").match(page).captured(1);
}

}  // namespace hector::gui
