find_package(Qt6 REQUIRED COMPONENTS Widgets Svg Test)
add_compile_options(-O0)

hector_part(gui_driver SOURCES driver.cpp USES hector_gui hector_modules Qt6::Test)

add_executable(hector_gui_tests c_test.cpp files_test.cpp main.cpp window_test.cpp)
target_link_libraries(hector_gui_tests PRIVATE hector_gui_driver hector_test_support)
target_compile_definitions(hector_gui_tests PRIVATE HECTOR_PROGRAM="$<TARGET_FILE:hector>"
  HECTOR_PARITY="$<TARGET_FILE:parity>")
hector_loads_plugins(hector_gui_tests)
add_dependencies(hector_gui_tests hector parity)
gtest_discover_tests(hector_gui_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 600)

# Takes the pictures in docs/images, and measures the figures in docs/performance.md.
add_executable(hector_screenshots screenshots.cpp)
target_link_libraries(hector_screenshots PRIVATE hector_gui_driver)
add_dependencies(hector_screenshots hector-clang)
