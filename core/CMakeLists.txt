hector_part(program
  SOURCES program/assembly.cpp program/effects.cpp program/formulae.cpp program/graph.cpp
          program/interpreter.cpp program/program.cpp program/property.cpp
  USES hector_logic
  HIDES Boost::headers)

hector_part(frontend
  SOURCES frontend/declarations.cpp frontend/facts.cpp frontend/load.cpp frontend/statements.cpp
  USES hector_program)

hector_part(sharing
  SOURCES sharing/bus.cpp sharing/module.cpp sharing/options.cpp sharing/predicates.cpp sharing/premises.cpp
          sharing/step.cpp
  USES hector_program)

hector_part(model
  SOURCES model/builder.cpp model/graph.cpp model/model.cpp model/observer.cpp
  USES hector_sharing)

hector_part(check
  SOURCES check/counterexample.cpp check/properties.cpp check/search.cpp check/shortest.cpp
          check/symbolic_run.cpp
  USES hector_model)

hector_part(refine
  SOURCES refine/comparison.cpp refine/configuration.cpp refine/kept_model.cpp refine/lineup.cpp
          refine/project.cpp refine/question.cpp refine/strategy.cpp
  USES hector_check
  HIDES yaml-cpp)

hector_part(report
  SOURCES report/diagram.cpp report/dot.cpp report/figure.cpp report/files.cpp report/html.cpp report/json.cpp
          report/model_diagram.cpp report/svg.cpp report/text.cpp report/trace.cpp report/wording.cpp
  USES hector_refine
  HIDES nlohmann_json::nlohmann_json)

# The web page's style and script are compiled in, so that the program needs no files beside it.
file(READ report/page.css PAGE_STYLE)
file(READ report/page.js PAGE_SCRIPT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.css report/page.js)
file(CONFIGURE OUTPUT generated/page_assets.inc @ONLY CONTENT [[
constexpr std::string_view page_style = R"asset(@PAGE_STYLE@)asset";
constexpr std::string_view page_script = R"asset(@PAGE_SCRIPT@)asset";
]])
target_include_directories(hector_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
