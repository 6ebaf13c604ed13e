find_package(benchmark REQUIRED)

add_executable(hector_bench benchmarks.cpp)
target_compile_definitions(hector_bench PRIVATE
  HECTOR_PROGRAM="$<TARGET_FILE:hector>" HECTOR_CASES="${PROJECT_SOURCE_DIR}/tests/cases")
target_link_libraries(hector_bench PRIVATE benchmark::benchmark_main nlohmann_json::nlohmann_json fmt::fmt)
add_dependencies(hector_bench hector)
