// How to analyse: the settings that `--config` stores.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/sharing/module.hpp"

namespace hector {

struct ModuleChoice {
  std::string name;
  Options options;
};

struct Configuration {
  static constexpr int version = 1;

  // Without a list, the strategy chooses.
  std::optional<std::vector<ModuleChoice>> modules;
  bool sharing = true;
  bool refine = true;
  bool prefer_strong = false;
  bool determinise = false;

  // Runs only the named modules, with the options that they have here. Throws InputError.
  void select(const std::vector<Snippet>& names, const Registry& registry);
};

// Reads YAML. Throws InputError; formulae are checked later, against a program.
Configuration read_configuration(const std::shared_ptr<const Source>& source, const Registry& registry);

}  // namespace hector
