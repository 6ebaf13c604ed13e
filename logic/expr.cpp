#include "logic/expr.hpp"

#include <algorithm>
#include <deque>
#include <memory_resource>
#include <mutex>

#include "logic/interning.hpp"

namespace hector {
namespace {

unsigned own_features(const Node& node, std::span<const Expr> args) {
  const unsigned timed = node.time >= Time::Call ? feature::step : 0;
  switch (node.op) {
    case Op::Variable: return feature::variable | timed;
    case Op::Input:
    case Op::Fresh: return feature::step;
    case Op::At:
    case Op::Ending: return feature::control;
    case Op::Leaked: return feature::leak | feature::heap | timed | (node.index != 0 ? feature::step : 0);
    case Op::Field:
    case Op::Allocated: return feature::heap | timed;
    case Op::Forall: return feature::quantifier;
    case Op::Reach:
    case Op::Closure: return feature::closure;
    case Op::Multiply: return args[0].is_constant() || args[1].is_constant() ? 0 : feature::nonlinear;
    case Op::Divide:
    case Op::Modulo: return args[1].is_constant() ? 0 : feature::nonlinear;
    default: return 0;
  }
}

std::uint64_t hash_of(const Node& node, std::span<const Expr> args) {
  std::uint64_t hash = mix(mix(Hash()(args), Hash()(node.op) << 8U | Hash()(node.time)), node.index);
  if (node.symbol != nullptr) hash = mix(hash, std::hash<const Symbol*>()(node.symbol));
  return node.number != nullptr ? mix(hash, node.number->hash()) : hash;
}

bool same(const Node& known, const Node& node, std::span<const Expr> args) {
  return known.op == node.op && known.time == node.time && known.index == node.index &&
         known.symbol == node.symbol && (node.number == nullptr || *known.number == *node.number) &&
         std::ranges::equal(std::span(known.args, known.arity), args);
}

}  // namespace

struct Logic::Tables {
  std::mutex mutex;
  std::deque<Symbol> symbols;
  std::deque<Integer> numbers;
  std::deque<Node> nodes;
  std::pmr::monotonic_buffer_resource arguments;
  IdSet ids;
};

Logic::Logic()
    : tables_(std::make_unique<Tables>()),
      true_(intern({.op = Op::True, .sort = Sort::Bool})),
      false_(intern({.op = Op::False, .sort = Sort::Bool})),
      null_(intern({.op = Op::Null, .sort = Sort::Ref})),
      zero_(number(0)) {}

Logic::~Logic() = default;

const Symbol& Logic::declare(Symbol symbol) {
  const std::lock_guard lock(tables_->mutex);
  return tables_->symbols.emplace_back(std::move(symbol));
}

Expr Logic::intern(Node node, std::span<const Expr> args) {
  Tables& tables = *tables_;
  const auto create = [&] {
    unsigned features = own_features(node, args);
    std::uint64_t size = 1;
    node.open_depth = node.op == Op::Bound ? node.index + 1 : 0;
    for (std::size_t i = 0; i < args.size(); ++i) {
      const Node& arg = *args[i].node_;
      features |= arg.features;
      size += arg.size;
      node.open_depth =
          std::max(node.open_depth, arg.open_depth - std::min(arg.open_depth, binders(node.op, i)));
    }
    node.features = static_cast<std::uint8_t>(features);
    node.size = static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX));
    if (node.number != nullptr) node.number = &tables.numbers.emplace_back(*node.number);
    if (!args.empty()) {
      Expr* copy = std::pmr::polymorphic_allocator<Expr>(&tables.arguments).allocate(args.size());
      std::uninitialized_copy(args.begin(), args.end(), copy);
      node.args = copy;
    }
    node.arity = static_cast<std::uint32_t>(args.size());
    node.id = static_cast<std::uint32_t>(tables.nodes.size());
    node.logic = this;
    return tables.nodes.emplace_back(node).id;
  };
  const std::lock_guard lock(tables.mutex);
  const auto matches = [&](std::uint32_t id) { return same(tables.nodes[id], node, args); };
  return Expr(&tables.nodes[tables.ids.find_or_add(hash_of(node, args), matches, create)]);
}

std::uint32_t binders(Op parent, std::size_t i) {
  switch (parent) {
    case Op::Forall: return 1;
    case Op::Reach: return i == 0 ? 1 : 0;
    case Op::Closure: return i < 2 ? static_cast<std::uint32_t>(i) + 1 : 0;
    default: return 0;
  }
}

}  // namespace hector
