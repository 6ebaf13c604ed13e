#include "gui/document.hpp"

#include <QTimer>

#include "core/frontend/facts.hpp"
#include "core/refine/project.hpp"
#include "core/report/files.hpp"
#include "gui/job.hpp"

namespace hector::gui {
namespace {

constexpr int typing_pause_ms = 200;

std::string settings_text(Project project) {
  project.program.reset();
  return project_text(project);
}

std::optional<std::string> text_on_disk(const std::filesystem::path& file) {
  try {
    return std::string(Source::read(file)->text());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Only a module knows how to read its options, so each is made, and dropped.
std::map<std::string, InputError> module_errors(const Program& program, const Configuration& configuration,
                                                const Registry& registry, const Budget& budget) {
  std::map<std::string, InputError> errors;
  Solver solver(budget);
  for (const auto& [name, options] : configuration.modules.value_or(std::vector<ModuleChoice>())) {
    try {
      find_module(registry, {"modules", name}).create({program, {}, solver, budget}, options);
    } catch (const InputError& error) {
      errors.emplace(name, error);
    }
  }
  return errors;
}

}  // namespace

std::vector<Question> asked(const Project& project) {
  if (!project.questions.empty()) return project.questions;
  return {{Question::Kind::Named, {{"property", "assertions"}}},
          {Question::Kind::Named, {{"property", "memory"}}}};
}

bool is_project_file(const std::filesystem::path& file) {
  return file.extension() == ".yml" || file.extension() == ".yaml";
}

Document::Document(Registry registry, QObject* parent)
    : QObject(parent),
      registry_(std::move(registry)),
      saved_text_(""),
      saved_settings_(settings_text({})),
      pause_(new QTimer(this)),
      job_(new Job(this)) {
  pause_->setSingleShot(true);
  pause_->setInterval(typing_pause_ms);
  connect(pause_, &QTimer::timeout, this, &Document::read);
  connect(job_, &Job::failed, this, [this](const QString& cause) {
    reading_.error.emplace(name(), cause.toStdString());
    announce_reading();
  });
}

std::string Document::name() const {
  const std::optional<Path>& file = contents_.project_file ? contents_.project_file : project().program;
  return file ? file->filename().string() : contents_.name;
}

std::string Document::program_name() const {
  return project().program ? project().program->filename().string() : contents_.name + ".hec";
}

void Document::set_text(std::string text) {
  if (text == contents_.text) return;
  contents_.text = std::move(text);
  touch();
}

void Document::edit(const std::function<void(Project&)>& change) {
  change(contents_.project);
  touch();
}

void Document::replace(Contents contents, bool saved) {
  const bool keeps_text = contents.text == contents_.text && contents.project.program == project().program;
  contents_ = std::move(contents);
  saved_text_ = saved ? std::optional(contents_.text) : std::nullopt;
  saved_settings_ = settings_text(saved ? project() : Project());
  on_disk_.clear();
  if (project().program) remember(*project().program);
  if (contents_.project_file) remember(*contents_.project_file);
  if (!keeps_text) reading_ = {};
  waiting_.clear();
  read();
  Q_EMIT replaced();
  Q_EMIT changed();
}

void Document::touch() {
  job_->abandon();
  pause_->start();
  Q_EMIT changed();
}

void Document::when_read(std::function<void()> action) {
  if (pause_->isActive()) read();
  if (!job_->is_running()) return action();
  waiting_.push_back(std::move(action));
}

// The same text keeps the same Program, so that a kept model and a selection outlive a change of settings.
void Document::read() {
  pause_->stop();
  std::string entry(project().entry ? project().entry->text() : "");
  job_->start([this, contents = contents_, registry = registry_, known = reading_.program,
               origin = program_name(), entry,
               same_entry = entry == read_entry_](Budget& budget) -> Job::Then {
    Reading reading{known};
    try {
      const std::shared_ptr<const Source> source = Source::of(origin, contents.text);
      if (!known || !same_entry || known->sources.front()->text() != source->text())
        reading.program = read_facts({source}, contents.project.entry);
      reading.module_errors =
          module_errors(*reading.program, contents.project.configuration, registry, budget);
    } catch (const InputError& error) {
      reading.error = error;
    }
    return [this, reading, entry] {
      reading_ = reading;
      if (!reading.error) read_entry_ = entry;
      announce_reading();
    };
  });
}

void Document::announce_reading() {
  Q_EMIT was_read();
  for (const std::function<void()>& action : std::exchange(waiting_, {})) action();
}

bool Document::are_settings_modified() const { return saved_settings_ != settings_text(project()); }

bool Document::has_same_work(const Contents& other) const {
  return other.text == text() && settings_text(other.project) == settings_text(project());
}

Document::Contents Document::load(const Path& file) const {
  const Path path = absolute(file).lexically_normal();
  if (!is_project_file(path)) return {std::string(Source::read(path)->text()), {.program = path}};
  Contents contents{text(), read_project(Source::read(path), registry_), path, contents_.name};
  std::optional<Path>& program = contents.project.program;
  program = program ? (path.parent_path() / *program).lexically_normal() : project().program;
  if (program) contents.text = Source::read(*program)->text();
  return contents;
}

void Document::remember(const Path& file) {
  if (std::optional<std::string> text = text_on_disk(file)) on_disk_[file] = std::move(*text);
}

bool Document::changed_on_disk(const Path& file) const {
  const auto known = on_disk_.find(file);
  return known != on_disk_.end() && text_on_disk(file).value_or(known->second) != known->second;
}

// A file that says the same already is left alone, with its line ends, its encoding and its comments.
void Document::save_program(const Path& file) {
  if (text_on_disk(file) != text()) write_atomically(file, text());
  if (contents_.project_file && project().program != file) saved_settings_.reset();
  contents_.project.program = file;
  saved_text_ = text();
  remember(file);
  Q_EMIT changed();
}

void Document::save_project(const Path& file) {
  Project stored = project();
  stored.program = stored.program.value().lexically_proximate(file.parent_path());
  if (contents_.project_file != file || are_settings_modified() || !exists(file) || changed_on_disk(file))
    write_atomically(file, project_text(stored));
  contents_.project_file = file;
  saved_settings_ = settings_text(project());
  remember(file);
  Q_EMIT changed();
}

}  // namespace hector::gui
