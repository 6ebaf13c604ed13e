hector_part(logic
  SOURCES budget.cpp closure_axioms.cpp elaborate.cpp expr.cpp floats.cpp integer.cpp lexer.cpp linear.cpp
          machine.cpp monitor.cpp parser.cpp printer.cpp rewrite.cpp shorthands.cpp simplify.cpp slice.cpp
          source.cpp spelling.cpp temporal.cpp solver/bits.cpp solver/encoding.cpp solver/solver.cpp
  USES Threads::Threads
  HIDES Boost::headers Z3::Z3)
