#include "core/frontend/load.hpp"

#include <algorithm>
#include <array>

#include "core/frontend/facts.hpp"

namespace hector {

std::shared_ptr<const Program> load_program(const std::vector<std::filesystem::path>& files,
                                            const std::optional<Snippet>& entry) {
  constexpr auto other_languages =
      std::to_array<std::string_view>({".c", ".i", ".cpp", ".ll", ".bc", ".yml"});
  std::vector<std::shared_ptr<const Source>> sources;
  for (const std::filesystem::path& file : files) {
    if (std::ranges::count(other_languages, file.extension().native()) != 0) {
      throw InputError(file, "Hector reads only fact programs (.hec, .pl)");
    }
    sources.push_back(Source::read(file));
  }
  return read_facts(std::move(sources), entry);
}

}  // namespace hector
