// Files to a program, by whichever front end their names call for.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "core/program/program.hpp"

namespace hector {

// `entry` overrides the program's own choice. Throws InputError.
std::shared_ptr<const Program> load_program(const std::vector<std::filesystem::path>& files,
                                            const std::optional<Snippet>& entry = std::nullopt);

}  // namespace hector
