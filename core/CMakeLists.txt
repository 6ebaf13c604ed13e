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
  SOURCES refine/configuration.cpp refine/lineup.cpp refine/strategy.cpp
  USES hector_check
  HIDES yaml-cpp)

hector_part(report
  SOURCES report/dot.cpp report/files.cpp report/json.cpp report/text.cpp report/trace.cpp report/wording.cpp
  USES hector_refine
  HIDES nlohmann_json::nlohmann_json)
