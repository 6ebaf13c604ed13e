// Writing a project down: as the YAML that `read_project` reads, or as the command that repeats its run.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/refine/configuration.hpp"

namespace hector {

std::string project_text(const Project& project);

// For a POSIX shell. What no flag can say goes into a here-document, and so does `program_text`, which stands
// in for a program that is not in a file.
std::string command_line(const Project& project, std::optional<std::string_view> program_text = std::nullopt);

}  // namespace hector
