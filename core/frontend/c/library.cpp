#include "core/frontend/c/library.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>

#define HECTOR_EMBED(name)                                                                             \
  asm(".pushsection .rodata\n.balign 16\nhector_models_" #name ":\n.incbin \"" HECTOR_MODELS "/" #name \
      ".bc\"\nhector_models_" #name "_end:\n.popsection");                                             \
  extern "C" __attribute__((visibility("hidden"))) const char hector_models_##name[],                  \
      hector_models_##name##_end[];

HECTOR_EMBED(i386)
HECTOR_EMBED(x86_64)

namespace hector {

std::string_view library_bitcode(DataModel model) {
  if (model == DataModel::Ilp32) return {hector_models_i386, hector_models_i386_end};
  return {hector_models_x86_64, hector_models_x86_64_end};
}

bool is_unmodelled_library_function(std::string_view name) {
  constexpr auto inputs =
      std::to_array<std::string_view>({"clock", "getpid", "getuid", "isatty", "listen", "socket"});
  constexpr auto prefixes = std::to_array<std::string_view>(
      {"__atomic_", "__sync_", "_ZSt", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx", "_ZTI", "_ZTV"});
  if (std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }))
    return true;
  if (std::ranges::count(inputs, name) != 0) return false;
  Dl_info found{};
  const void* symbol = dlsym(RTLD_DEFAULT, std::string(name).c_str());
  if (symbol == nullptr || dladdr(symbol, &found) == 0) return false;
  const std::string_view file = found.dli_fname;
  return std::ranges::any_of(
      std::array{"/libc.so", "/libm.so", "/libstdc++.so", "/libgcc_s.so", "san.so"},
      [&](const char* library) { return file.find(library) != std::string_view::npos; });
}

}  // namespace hector
