// A module's options. It declares them as data, so that the configuration reader, `hector modules` and any
// form can serve a module that they have never heard of.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/program/program.hpp"

namespace hector {

struct OptionInfo {
  enum class Kind : std::uint8_t {
    Flag,      // Off unless given.
    Fields,    // A list of field names.
    Formulae,  // A list of formulae for each method, or one list for every method that has its names.
  };
  std::string name;
  Kind kind;
  std::string description;
  std::string object = {};  // For formulae about one object: the name that stands for it.
};

// What the user gave for one option. The text is read only when a module asks, against the program.
struct OptionValue {
  struct List {
    std::optional<Snippet> method;  // Empty for all methods, and for field names.
    std::vector<Snippet> items;
  };
  bool flag = false;
  std::vector<List> lists;
};

struct Options {
  NameMap<OptionValue> values;

  bool flag(std::string_view option) const;

  // These two throw InputError.
  std::vector<const Symbol*> fields(std::string_view option, const Program& program) const;
  // Empty for a method that has no list. The names in `open` are bound around each formula; without any,
  // a formula may say `old(x)`.
  IdVector<MethodId, std::optional<std::vector<Expr>>> formulae(
      std::string_view option, const Program& program, const std::vector<std::string>& open = {}) const;
};

}  // namespace hector
