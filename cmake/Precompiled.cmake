# Most of a source's compile time goes to library headers. They are precompiled once for each kind of target,
# and every target in the project gets the kind that its links call for.

set(hector_standard_headers
  <algorithm> <array> <atomic> <chrono> <cmath> <cstdint> <deque> <filesystem> <fstream> <functional> <map> <memory>
  <memory_resource> <mutex> <numeric> <optional> <ranges> <set> <span> <sstream> <string> <thread> <unordered_map>
  <unordered_set> <variant> <vector>)

function(hector_targets_in directory result)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    hector_targets_in(${child} more)
    list(APPEND targets ${more})
  endforeach()
  set(${result} ${targets} PARENT_SCOPE)
endfunction()

# Whether the target links a library whose name matches, itself or through the interfaces of ours.
function(hector_links target property pattern result)
  get_target_property(libraries ${target} ${property})
  set(found FALSE)
  foreach(library IN LISTS libraries)
    if(NOT found AND library MATCHES "^${pattern}")
      set(found TRUE)
    elseif(NOT found AND library MATCHES "^hector_")
      hector_links(${library} INTERFACE_LINK_LIBRARIES ${pattern} found)
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(hector_precompile target)
  set(kind standard)
  set(headers ${hector_standard_headers})
  set(libraries Threads::Threads)
  get_target_property(options ${target} COMPILE_OPTIONS)
  # A precompiled header serves only the optimisation level that it was made with.
  list(FILTER options INCLUDE REGEX "-O")
  if(options)
    string(MAKE_C_IDENTIFIER "${kind}${options}" kind)
  endif()
  hector_links(${target} LINK_LIBRARIES Qt6:: has_qt)
  hector_links(${target} LINK_LIBRARIES GTest:: has_gtest)
  if(has_qt)
    string(APPEND kind _qt)
    list(APPEND headers <QApplication> <QLabel> <QLayout> <QPainter> <QPlainTextEdit> <QTimer>)
    list(APPEND libraries Qt6::Widgets)
  elseif(has_gtest AND options)  # Optimised support code is not worth a header of its own.
    string(APPEND kind _gtest)
    list(APPEND headers <gmock/gmock.h>)
    list(APPEND libraries GTest::gmock)
  endif()

  set(owner hector_headers_${kind})
  if(NOT TARGET ${owner})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
    add_library(${owner} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
    target_compile_options(${owner} PRIVATE ${options})
    target_compile_definitions(${owner} PRIVATE $<$<BOOL:${has_qt}>:QT_NO_KEYWORDS>)
    target_link_libraries(${owner} PRIVATE ${libraries})
    target_precompile_headers(${owner} PRIVATE ${headers})
  endif()
  target_precompile_headers(${target} REUSE_FROM ${owner})
  # With flags that the header does not suit, a target builds as if there were none.
  target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
endfunction()

# Imported targets are seen only in the folder that found them.
if(HECTOR_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Widgets)
endif()
if(HECTOR_TESTS)
  find_package(GTest REQUIRED)
endif()

hector_targets_in(${PROJECT_SOURCE_DIR} hector_targets)
foreach(target IN LISTS hector_targets)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC_LIBRARY|EXECUTABLE)$")
    hector_precompile(${target})
  endif()
endforeach()
