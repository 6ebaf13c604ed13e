hector_part(logic
  SOURCES budget.cpp closure_axioms.cpp elaborate.cpp expr.cpp integer.cpp lexer.cpp monitor.cpp parser.cpp
          printer.cpp rewrite.cpp shorthands.cpp simplify.cpp slice.cpp source.cpp spelling.cpp temporal.cpp
          solver/encoding.cpp solver/solver.cpp
  USES Threads::Threads
  HIDES Boost::headers Z3::Z3)
