#include "logic/rewrite.hpp"

#include <boost/container/small_vector.hpp>
#include <unordered_map>
#include <unordered_set>

#include "logic/interning.hpp"

namespace hector {
namespace {

// Walking a small expression twice is cheaper than remembering it.
constexpr std::uint32_t worth_remembering = 16;

class Rewriting {
 public:
  Rewriting(unsigned features, const Rewriter& rewriter) : features_(features), rewriter_(rewriter) {}

  Expr operator()(Expr expr) {
    if (!expr.has(features_)) return expr;
    const bool remember = expr.size() > worth_remembering;
    if (remember) {
      if (const auto known = done_.find(expr); known != done_.end()) return known->second;
    }
    boost::container::small_vector<Expr, 4> args;
    for (const Expr arg : expr.args()) args.push_back((*this)(arg));
    const std::span<const Expr> rewritten(args.data(), args.size());
    Expr result = rewriter_(expr, rewritten);
    if (result.empty()) result = rebuild(expr, rewritten);
    if (remember) done_.emplace(expr, result);
    return result;
  }

 private:
  unsigned features_;
  const Rewriter& rewriter_;
  std::unordered_map<Expr, Expr, Hash> done_;
};

Expr instantiate_under(Expr expr, std::span<const Expr> values, std::uint32_t depth) {
  if (expr.open_depth() <= depth) return expr;
  if (expr.is(Op::Bound)) return values[expr.index() - depth];
  std::vector<Expr> args;
  for (const Expr arg : expr.args()) {
    args.push_back(instantiate_under(arg, values, depth + binders(expr.op(), args.size())));
  }
  return rebuild(expr, args);
}

void walk(Expr root, const std::function<bool(Expr)>& enter) {
  std::unordered_set<Expr, Hash> seen;
  for (std::vector<Expr> pending{root}; !pending.empty();) {
    const Expr expr = pending.back();
    pending.pop_back();
    if (seen.insert(expr).second && enter(expr)) {
      pending.insert(pending.end(), expr.args().rbegin(), expr.args().rend());
    }
  }
}

void add_conjuncts(Expr formula, std::vector<Expr>& found) {
  if (formula.is(Op::And)) {
    for (const Expr part : formula.args()) add_conjuncts(part, found);
  } else if (formula.is(Op::Not) && formula[0].is(Op::Or)) {
    for (const Expr part : formula[0].args()) add_conjuncts(!part, found);
  } else if (!formula.is(Op::True)) {
    found.push_back(formula);
  }
}

}  // namespace

Expr rewrite(Expr expr, unsigned features, const Rewriter& rewriter) {
  return Rewriting(features, rewriter)(expr);
}

Expr substitute(Expr expr, const std::function<Expr(Expr)>& value) {
  return rewrite(expr, feature::variable, [&](Expr node, std::span<const Expr>) {
    return node.is(Op::Variable) ? value(node) : Expr();
  });
}

Expr instantiate(Expr expr, std::span<const Expr> values) { return instantiate_under(expr, values, 0); }

void visit(Expr expr, const std::function<void(Expr)>& visitor) {
  walk(expr, [&](Expr node) {
    visitor(node);
    return true;
  });
}

std::vector<Expr> occurrences(Expr expr, Op op) {
  std::vector<Expr> found;
  visit(expr, [&](Expr node) {
    if (node.is(op)) found.push_back(node);
  });
  return found;
}

std::vector<Expr> atoms(Expr formula) {
  std::vector<Expr> found;
  walk(formula, [&](Expr node) {
    const bool connective = node.is(Op::Not) || node.is(Op::And) || node.is(Op::Or) || node.is(Op::Iff);
    if (!connective && !node.is_constant()) found.push_back(node);
    return connective;
  });
  return found;
}

std::vector<Expr> conjuncts(Expr formula) {
  std::vector<Expr> found;
  add_conjuncts(formula, found);
  return found;
}

}  // namespace hector
