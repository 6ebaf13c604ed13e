find_package(benchmark REQUIRED)

add_executable(hector_bench benchmarks.cpp interpreter.cpp)
target_compile_definitions(hector_bench PRIVATE
  HECTOR_PROGRAM="$<TARGET_FILE:hector>" HECTOR_CASES="${PROJECT_SOURCE_DIR}/tests/cases"
  HECTOR_WORKLOADS="${CMAKE_CURRENT_SOURCE_DIR}/workloads")
target_link_libraries(hector_bench PRIVATE hector_frontend benchmark::benchmark_main nlohmann_json::nlohmann_json fmt::fmt)
add_dependencies(hector_bench hector)
