add_executable(hector arguments.cpp batches.cpp bisection.cpp builds.cpp commands.cpp library.cpp main.cpp
  outputs.cpp rules.cpp supervisor.cpp)
# A sanitizer has an allocator of its own.
if(NOT HECTOR_SANITIZERS)
  target_sources(hector PRIVATE allocation.cpp)
endif()
target_compile_definitions(hector PRIVATE HECTOR_VERSION="${PROJECT_VERSION}")
target_link_libraries(hector PRIVATE hector_frontend hector_workflows hector_modules CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json)
# Relocating LLVM's tables at each start would take as long as a small proof.
target_link_options(hector PRIVATE -no-pie)
hector_loads_plugins(hector)
