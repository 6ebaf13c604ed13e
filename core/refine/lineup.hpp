// Which modules run in each round.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/refine/configuration.hpp"
#include "core/sharing/bus.hpp"

namespace hector {

class Lineup {
 public:
  Lineup(const Task& task, const Configuration& configuration, const Registry& registry);

  const std::vector<NamedModule>& modules() const { return modules_; }
  // Whether the choice is automatic and has modules left to try.
  bool has_reserves() const { return !reserves_.empty(); }

  // After a spurious counterexample: adds the next dearer modules, or refines the present ones, which comes
  // before adding exponential ones. False if neither is possible.
  bool strengthen(std::span<const EdgeId> spurious);
  // After a round that ran out of its time: goes on without the module that multiplied. False if that leaves
  // nothing worth trying.
  bool replace(std::size_t module);

 private:
  bool add_reserves();
  bool refine(std::span<const EdgeId> spurious);

  const Task& task_;
  bool may_refine_;
  std::vector<NamedModule> modules_;
  std::vector<const ModuleInfo*> reserves_;  // The cheapest last.
};

}  // namespace hector
