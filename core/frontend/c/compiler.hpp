// Runs clang: with no pass, since one may exploit undefined behaviour, and with the checks that keep what it
// would otherwise fold away.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/frontend/compiling.hpp"
#include "logic/budget.hpp"

namespace hector {

enum class Language : std::uint8_t { C, PreprocessedC, Cpp, PreprocessedCpp, Ir };
std::optional<Language> language_of(const std::filesystem::path& file);

// Where clang says that a constant expression overflows.
struct Remark {
  std::string file;
  std::uint32_t line;
};

struct Compiled {
  std::string code;  // Bitcode; or LLVM IR as it was given.
  std::vector<Remark> remarks;
};

// `text` stands for the file's contents. `is_alone` says that nothing is linked with it. Throws InputError
// with clang's own words, and LimitReached.
Compiled compile(const Unit& unit, const std::optional<std::string>& text, const Compiling& compiling,
                 bool is_alone, const Budget& budget);

}  // namespace hector
