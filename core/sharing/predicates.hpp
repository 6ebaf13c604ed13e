// The common part of predicate abstraction (Graf and Saïdi): a value says which of its method's predicates
// hold. A module that derives from this only chooses how much of a step's outcome to keep.
#pragma once

#include <span>
#include <vector>

#include "core/sharing/module.hpp"
#include "core/sharing/premises.hpp"
#include "logic/interning.hpp"

namespace hector {

class PredicateModule : public Module {
 public:
  static std::vector<OptionInfo> options();

  PredicateModule(const Task& task, const Options& options);

  Values initial(const Step& start) override;
  Values successors(Value before, const Step& step, Inbox& inbox) override;
  Values leave(Value caller, Value callee, const Step& step, Inbox& inbox) override;
  std::vector<Expr> share(Value value, LocationId location, const Interest& interest) override;
  Truth ask(Value value, LocationId location, Expr question, Inbox& inbox) override;
  Description describe(Value value, LocationId location) const override;

 protected:
  using Vector = std::vector<Truth>;

  // Vectors that together cover every way in which the consistent `premises` let `goals` come out.
  virtual std::vector<Vector> abstract(std::span<const Expr> goals, Premises& premises) = 0;

 private:
  struct Vocabulary {
    std::vector<Expr> predicates;
    Interest interest;
  };

  const Vocabulary& vocabulary(LocationId location) const {
    return vocabularies_[program_.locations[location].method];
  }
  std::vector<Expr> literals(Value value, LocationId location) const;
  Values arrive(const Step& step, Premises& premises);

  const Program& program_;
  Prover prover_;
  IdVector<MethodId, Vocabulary> vocabularies_;
  Interner<Vector, Value> vectors_;
};

}  // namespace hector
