#include "core/frontend/load.hpp"

#include <algorithm>

#include "core/frontend/c/compiler.hpp"
#include "core/frontend/c/read.hpp"
#include "core/frontend/compile_commands.hpp"
#include "core/frontend/facts.hpp"
#include "core/frontend/property_file.hpp"
#include "core/frontend/task_file.hpp"

namespace hector {
namespace {

namespace fs = std::filesystem;

bool is_task(const fs::path& file) { return file.extension() == ".yml" || file.extension() == ".yaml"; }

}  // namespace

bool is_compiled(const fs::path& file) { return language_of(file).has_value(); }

std::vector<fs::path> apply_conventions(Subjects& subjects, const std::vector<fs::path>& property_files) {
  Compiling& compiling = subjects.compiling;
  std::vector<fs::path> own;
  const auto task_file = std::ranges::find_if(subjects.files, is_task);
  compiling.is_competition = task_file != subjects.files.end() || !property_files.empty();
  if (compiling.is_competition) compiling.malloc_may_fail = compiling.malloc_may_fail.value_or(false);
  if (task_file != subjects.files.end()) {
    if (subjects.files.size() > 1)
      throw InputError(*task_file, "a task definition names its own files, so it must come alone");
    TaskFile task = read_task_file(*task_file);
    subjects.files = std::move(task.inputs);
    own = std::move(task.properties);
    if (!compiling.data_model) compiling.data_model = task.data_model;
  }
  const bool has_entry = subjects.entry.has_value();
  for (const fs::path& file : property_files.empty() ? own : property_files) {
    const std::string entry = read_property_file(Source::read(file)).entry;
    if (has_entry || std::ranges::none_of(subjects.files, is_compiled)) continue;
    if (subjects.entry && subjects.entry->text() != entry)
      throw InputError(file, "the property files name different entry functions");
    subjects.entry.emplace(file.string(), entry);
  }
  return own;
}

std::shared_ptr<const Program> load_program(const Subjects& subjects, const Budget& budget) {
  const std::vector<fs::path>& files = subjects.files;
  const Compiling& compiling = subjects.compiling;
  if (!compiling.promises.empty() && !subjects.entry)
    throw InputError("hector", "--buffer, --string and --nonnull describe parameters, so they need --entry");
  if (compiling.database)
    return read_c(read_compile_commands(*compiling.database, files), subjects.entry, compiling, budget);
  if (std::ranges::any_of(files, is_compiled)) {
    std::vector<Unit> units;
    for (const fs::path& file : files) {
      if (!is_compiled(file))
        throw InputError(file, "this is not named as C, C++ or LLVM IR, and the other files are");
      units.push_back({file});
    }
    return read_c(units, subjects.entry, compiling, budget);
  }
  if (!compiling.rules.empty()) throw InputError(files.at(0), "a rule does not apply to a fact program");
  if (!compiling.promises.empty() || !compiling.keep_globals.empty())
    throw InputError(files.at(0),
                     "--buffer, --string, --nonnull and --keeps-globals do not apply to a fact program");
  std::vector<std::shared_ptr<const Source>> sources;
  for (const fs::path& file : files)
    sources.push_back(sources.empty() && compiling.unsaved ? Source::of(file, *compiling.unsaved)
                                                           : Source::read(file));
  return read_facts(std::move(sources), subjects.entry);
}

}  // namespace hector
