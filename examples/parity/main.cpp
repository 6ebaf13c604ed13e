// Checks a project with Hector's modules and the tutorial's, and prints the model.
#include <iostream>

#include "core/frontend/load.hpp"
#include "core/report/text.hpp"
#include "examples/parity/parity.hpp"
#include "modules/registry.hpp"

int main(int argc, char** argv) try {
  using namespace hector;
  if (argc != 2) throw InputError("hector-parity", "expected one project file");
  Registry registry = builtin_modules();
  registry.push_back(parity_module());

  const std::filesystem::path file = argv[1];
  const Project project = read_project(Source::read(file), registry);
  if (!project.program) throw InputError(file, "this names no 'program'");
  const auto program = load_program({{file.parent_path() / *project.program}, project.entry});
  Budget budget;
  const Outcome outcome = check(
      {program, properties_of(*program, project.questions), project.configuration, true}, registry, budget);
  write_model_text(std::cout, outcome, {.used_only = true});
  return outcome.verdict() == Verdict::Safe ? 0 : outcome.verdict() == Verdict::Unsafe ? 1 : 3;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
