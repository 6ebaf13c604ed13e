// BenchExec's task definitions, formats 1.0 and 2.0. The expected verdicts are never read.
#pragma once

#include "core/frontend/compiling.hpp"

namespace hector {

struct TaskFile {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> properties;  // Without those that ask for test coverage.
  std::optional<DataModel> data_model;
};

// Throws InputError.
TaskFile read_task_file(const std::filesystem::path& file);

}  // namespace hector
