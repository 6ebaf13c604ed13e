// A question about all the runs of a program. Every kind is a temporal safety formula.
#pragma once

#include <string>
#include <vector>

#include "core/program/program.hpp"
#include "logic/temporal.hpp"

namespace hector {

struct Proposition {
  std::string text;
  // Names mean different things in different methods. May hold At and Ending atoms.
  IdVector<MethodId, Expr> in_method;

  // With the control atoms decided. `outermost` says that the call stack has one frame.
  Expr at(const Program& program, LocationId location, bool outermost) const;
};

struct Property {
  std::string name;
  Temporal formula;
  std::vector<Proposition> propositions;
  // For reports, as in "a run fails an assertion": what a violating run does.
  std::string violation;
  std::vector<std::string> assumptions = {};
  std::vector<std::string> warnings = {};
};

}  // namespace hector
