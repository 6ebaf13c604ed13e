#include "cli/commands.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>

#include "cli/supervisor.hpp"
#include "core/check/properties.hpp"
#include "core/frontend/load.hpp"
#include "core/report/dot.hpp"
#include "core/report/files.hpp"
#include "core/report/json.hpp"
#include "core/report/text.hpp"
#include "modules/registry.hpp"

namespace hector::cli {
namespace {

using Command = Arguments::Command;

std::optional<Snippet> snippet(const char* flag, const std::optional<std::string>& text) {
  return text ? std::optional(Snippet(flag, *text)) : std::nullopt;
}

std::vector<Snippet> comma_separated(const char* flag, const std::string& list) {
  const std::shared_ptr<const Source> source = Source::of(flag, list);
  const std::string_view text = source->text();
  std::vector<Snippet> items;
  for (std::size_t begin = text.find_first_not_of(", "); begin != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(", ", begin), text.size());
    items.emplace_back(source, begin, end);
    begin = text.find_first_not_of(", ", end);
  }
  return items;
}

std::vector<Property> properties_of(const Arguments& arguments, const Program& program) {
  std::vector<Property> all;
  for (const std::string& name : arguments.properties) {
    if (std::ranges::count(all, name, &Property::name) == 0)
      all.push_back(named_property(program, {"--property", name}));
  }
  for (const std::string& text : arguments.ltl) all.push_back(ltl_property(program, {"--ltl", text}));
  for (const std::string& text : arguments.always)
    all.push_back(always_property(program, {"--always", text}));
  for (const std::string& text : arguments.never) all.push_back(never_property(program, {"--never", text}));
  for (const auto& [holds, released_by] : arguments.until) {
    all.push_back(until_property(program, {"--until", holds}, {"--until", released_by}));
  }
  if (arguments.trace_to) {
    all.push_back(
        trace_property(program, {"--trace-to", *arguments.trace_to}, snippet("--via", arguments.via)));
  }
  return all.empty() ? default_properties(program) : all;
}

Configuration configuration_of(const Arguments& arguments, const Registry& registry) {
  Configuration configuration;
  if (arguments.config) configuration = read_configuration(Source::read(*arguments.config), registry);
  if (arguments.modules) configuration.select(comma_separated("--modules", *arguments.modules), registry);
  configuration.sharing &= !arguments.no_sharing;
  configuration.refine &= !arguments.no_refine;
  configuration.prefer_strong |= arguments.prefer_strong;
  configuration.determinise |= arguments.determinise;
  return configuration;
}

// Before the analysis, so that its time is not lost to a slip.
void check_output_path(const Arguments& arguments, const std::filesystem::path& output) {
  std::vector<std::filesystem::path> inputs = arguments.files;
  if (arguments.config) inputs.emplace_back(*arguments.config);
  std::error_code ignored;
  for (const std::filesystem::path& input : inputs) {
    if (equivalent(input, output, ignored)) throw InputError(output, "the output would overwrite an input");
  }
  if (!is_directory(absolute(output, ignored).parent_path(), ignored)) {
    throw InputError(output, "cannot write the file: its folder does not exist");
  }
}

bool wants_colour(const Arguments& arguments) {
  if (arguments.colour != "auto") return arguments.colour == "always";
  const auto variable = [](const char* name) -> std::string_view {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  return isatty(STDOUT_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
}

void write_dot(const std::string& path, const Outcome& outcome, Command command) {
  const Result* shown = nullptr;
  for (const Result& result : outcome.results) {
    if (result.counterexample && (shown == nullptr || result.verdict > shown->verdict)) shown = &result;
  }
  std::ostringstream text;
  if (shown != nullptr && command == Command::Check) {
    write_trace_dot(text, *shown);
  } else if (outcome.model) {
    write_model_dot(text, *outcome.model);
  } else {
    std::cerr << printable(path) << ": warning: not written, because the run ended before it had a model\n";
    return;
  }
  write_atomically(path, text.view());
}

Status analyse(const Arguments& arguments) {
  if (arguments.dot) check_output_path(arguments, *arguments.dot);
  const bool shows_model = arguments.command == Command::Model;
  const Outcome outcome =
      supervise(arguments.limits, [arguments, shows_model](Budget& budget, const Progress& progress) {
        const Registry registry = builtin_modules();
        Request request{.program = load_program(arguments.files, snippet("--entry", arguments.entry)),
                        .configuration = configuration_of(arguments, registry),
                        .whole_model = shows_model};
        request.properties = properties_of(arguments, *request.program);
        return check(request, registry, budget, progress);
      });

  const TextStyle style{wants_colour(arguments), arguments.whole_trace, arguments.used_only};
  if (arguments.format == "json") {
    write_json(std::cout, outcome, shows_model);
  } else if (shows_model) {
    write_model_text(std::cout, outcome, style);
  } else {
    write_text(std::cout, outcome, style);
  }
  std::cout.flush();
  if (arguments.dot) write_dot(*arguments.dot, outcome, arguments.command);
  if (outcome.verdict() == Verdict::Unknown) return Status::Unknown;
  return outcome.verdict() == Verdict::Safe ? Status::Safe : Status::Unsafe;
}

}  // namespace

Status run(const Arguments& arguments) {
  if (arguments.command != Command::Modules) return analyse(arguments);
  (arguments.format == "json" ? write_modules_json : write_modules_text)(std::cout, builtin_modules());
  return Status::Safe;
}

}  // namespace hector::cli
