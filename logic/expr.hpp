// Terms and formulae of first-order logic with transitive closure: the language of the bus.
//
// An Expr is one word. Its nodes are hash-consed, so equal expressions are the same pointer, and its
// constructors fold (simplify.cpp). Bound variables are de Bruijn indices: formulae that differ only in
// those names are equal, and substitution cannot capture.
//
// A binder carries its domain as an argument, normally `allocated(#0)`. With that, everything that a
// statement can change is a Variable, Field or Allocated node, and a weakest precondition is a substitution.
#pragma once

#include <compare>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "logic/integer.hpp"

namespace hector {

enum class Sort : std::uint8_t { Bool, Int, Ref };

struct Symbol {
  enum class Kind : std::uint8_t { Global, Local, Field };
  std::string name;
  Sort sort;
  Kind kind;
  std::uint32_t slot;  // Its place among the globals, its method's variables, or the fields.
};

// Which state a variable or a heap read speaks of. The last two occur only in the step of a return.
enum class Time : std::uint8_t {
  Now,
  Entry,        // When the current method was entered: `old(x)`.
  Call,         // In the caller, just before the call.
  CallerEntry,  // When the caller was entered.
};

enum class Op : std::uint8_t {
  True,
  False,
  Number,
  Null,
  Variable,
  Bound,      // `index` binders out.
  Input,      // The arbitrary integer number `index`.
  Fresh,      // The object that the current step allocates. No variable or field holds it yet.
  At,         // Control is at location `index`.
  Ending,     // The entry method is about to return.
  Leaked,     // Some live object cannot be reached from the globals and the call stack.
  Field,      // (object)
  Allocated,  // (object)
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  IfThenElse,
  Equal,
  LessEqual,
  Not,
  And,
  Or,
  Iff,
  Forall,   // (domain, body), each binding #0.
  Reach,    // (successor of #0, source, target)
  Closure,  // (domain of #0, step from #1 to #0, source, target); reflexive if `index` is 1.
};

// What occurs anywhere in an expression, as a bit set.
namespace feature {
constexpr unsigned variable = 1;
constexpr unsigned heap = 2;
constexpr unsigned quantifier = 4;
constexpr unsigned closure = 8;
constexpr unsigned control = 16;
constexpr unsigned step = 32;  // Input, Fresh or the caller's time: it has no meaning in a single state.
constexpr unsigned leak = 64;
constexpr unsigned nonlinear = 128;
}  // namespace feature

class Logic;
struct Node;

class Expr {
 public:
  Expr() = default;
  // No conversion to bool: `!` is the negation of a formula.
  bool empty() const { return node_ == nullptr; }

  Op op() const;
  Sort sort() const;
  Time time() const;
  std::uint32_t index() const;
  const Symbol& symbol() const;
  const Integer& number() const;
  std::span<const Expr> args() const;
  Expr operator[](std::size_t i) const { return args()[i]; }

  bool is(Op op) const { return this->op() == op; }
  bool is_constant() const { return op() <= Op::Null; }
  bool has(unsigned features) const;
  // How many enclosing binders it needs; 0 for a closed expression.
  std::uint32_t open_depth() const;
  // Nodes when written out as a tree, saturating.
  std::uint32_t size() const;

  // Ordered by creation, never by address, so that runs are repeatable.
  std::uint32_t id() const;
  std::uint64_t hash() const { return id(); }
  bool operator==(const Expr&) const = default;
  std::strong_ordering operator<=>(const Expr& other) const { return id() <=> other.id(); }

  Logic& logic() const;

 private:
  friend class Logic;
  explicit Expr(const Node* node) : node_(node) {}
  const Node* node_ = nullptr;
};

struct Node {
  Op op;
  Sort sort;
  Time time = Time::Now;
  std::uint8_t features = 0;
  std::uint32_t index = 0;
  const Symbol* symbol = nullptr;
  const Integer* number = nullptr;
  const Expr* args = nullptr;
  std::uint32_t arity = 0;
  std::uint32_t id = 0;
  std::uint32_t open_depth = 0;
  std::uint32_t size = 1;
  Logic* logic = nullptr;
};

inline Op Expr::op() const { return node_->op; }
inline Sort Expr::sort() const { return node_->sort; }
inline Time Expr::time() const { return node_->time; }
inline std::uint32_t Expr::index() const { return node_->index; }
inline const Symbol& Expr::symbol() const { return *node_->symbol; }
inline const Integer& Expr::number() const { return *node_->number; }
inline std::span<const Expr> Expr::args() const { return {node_->args, node_->arity}; }
inline bool Expr::has(unsigned features) const { return (node_->features & features) != 0; }
inline std::uint32_t Expr::open_depth() const { return node_->open_depth; }
inline std::uint32_t Expr::size() const { return node_->size; }
inline std::uint32_t Expr::id() const { return node_->id; }
inline Logic& Expr::logic() const { return *node_->logic; }

// Owns symbols and expressions. Several threads may use one.
class Logic {
 public:
  Logic();
  ~Logic();
  Logic(const Logic&) = delete;
  Logic& operator=(const Logic&) = delete;

  const Symbol& declare(Symbol symbol);

  Expr boolean(bool value) const { return value ? true_ : false_; }
  Expr null() const { return null_; }
  // What an unwritten variable or field of this sort holds.
  Expr zero(Sort sort) const { return sort == Sort::Ref ? null_ : zero_; }
  Expr number(const Integer& value) {
    return intern({.op = Op::Number, .sort = Sort::Int, .number = &value});
  }
  Expr variable(const Symbol& symbol, Time time = Time::Now) {
    return intern({.op = Op::Variable, .sort = symbol.sort, .time = time, .symbol = &symbol});
  }
  Expr bound(std::uint32_t index) { return intern({.op = Op::Bound, .sort = Sort::Ref, .index = index}); }
  Expr input(std::uint32_t index) { return intern({.op = Op::Input, .sort = Sort::Int, .index = index}); }
  Expr fresh() { return intern({.op = Op::Fresh, .sort = Sort::Ref}); }
  Expr at(std::uint32_t location) { return intern({.op = Op::At, .sort = Sort::Bool, .index = location}); }
  Expr ending() { return intern({.op = Op::Ending, .sort = Sort::Bool}); }
  // Each `index` is its own atom: a step that can lose an object maps 0 to 1.
  Expr leaked(std::uint32_t index = 0, Time time = Time::Now) {
    return intern({.op = Op::Leaked, .sort = Sort::Bool, .time = time, .index = index});
  }

  // The node as given, with no folding. Only the constructors below should need it.
  Expr intern(Node node, std::span<const Expr> args = {});

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
  Expr true_, false_, null_, zero_;
};

// How many variables `parent` binds in its argument `i`.
std::uint32_t binders(Op parent, std::size_t i);

Expr field(const Symbol& field, Expr object, Time time = Time::Now);
Expr allocated(Expr object, Time time = Time::Now);
// `op` is Add, Subtract, Multiply, Divide or Modulo.
Expr arithmetic(Op op, Expr a, Expr b);
Integer arithmetic(Op op, const Integer& a, const Integer& b);
Expr if_then_else(Expr condition, Expr then, Expr otherwise);
Expr equal(Expr a, Expr b);
Expr less_equal(Expr a, Expr b);
Expr less(Expr a, Expr b);
Expr operator!(Expr formula);
Expr operator&&(Expr a, Expr b);
Expr operator||(Expr a, Expr b);
Expr conjunction(Logic& logic, std::span<const Expr> formulae);
Expr disjunction(Logic& logic, std::span<const Expr> formulae);
Expr implies(Expr a, Expr b);
Expr iff(Expr a, Expr b);
// Over the live objects.
Expr forall(Expr body);
Expr exists(Expr body);
Expr reach(const Symbol& link, Expr source, Expr target);
Expr closure(Expr step, Expr source, Expr target, bool reflexive);

// `original`'s operator on other arguments, folded again.
Expr rebuild(Expr original, std::span<const Expr> args);

}  // namespace hector
