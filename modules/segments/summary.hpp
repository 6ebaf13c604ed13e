// A summary stands for the nodes that hang from one pointer, however many: a list, a tree, a list of lists.
//
// It is a tree automaton, as in the forest automata of Habermehl et al. Each node has a colour, which says
// what its cells may hold. A node is owned by the one link that leads down to it. Any other pointer to it
// comes from itself, from below (`Parent`, `Ancestor`), or from a cell that names it by a `Mark`, as a list's
// tail pointer does. Colours merge when they look alike and have the same things below them, so there are
// finitely many.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include <bitset>
#include "modules/segments/numbers.hpp"

namespace hector::segments {

// A node of the graph, which is exactly one object.
using NodeNumber = std::uint32_t;
enum class SummaryId : std::uint32_t {};
enum class SpeciesId : std::uint32_t {};

// The bytes of an object that may be unwritten. The last bit stands for all the bytes from there on.
using Unwritten = std::bitset<256>;

// The graph is not worth following any further.
struct TooIntricate {
  const char* reason = "it became too intricate to follow";
};

// One thing that a link may lead to.
struct Way {
  enum class Kind : std::uint8_t {
    Null,
    Dangling,
    Self,
    Node,
    Ancestor,  // The nearest node above whose colour binds `target`.
    Colour,
  };
  Kind kind;
  std::uint32_t target = 0;
  std::int64_t offset = 0;

  auto operator<=>(const Way&) const = default;
  std::uint64_t hash() const { return mix(8ULL * target + index(kind), offset); }
};

// The pointer in one cell of `holder` leads to exactly one node, at `offset`: the one that has this mark.
struct Mark {
  std::uint32_t holder;
  bool is_ancestor;  // Otherwise the holder is a node of the graph.
  std::int64_t cell;
  std::int64_t offset;

  auto operator<=>(const Mark&) const = default;
  std::uint64_t hash() const { return mix(mix(2ULL * holder + (is_ancestor ? 1 : 0), cell), offset); }
};

// Sorted by their first parts. What is not listed may be in any order.
template <typename Other>
using Orders = std::vector<std::pair<Other, Order>>;

template <typename Other>
Order order_to(const Orders<Other>& orders, const Other& other) {
  const auto found = std::ranges::find(orders, other, &std::pair<Other, Order>::first);
  return found == orders.end() ? any_order : found->second;
}

template <typename Other>
void unite(Orders<Other>& orders, const Orders<Other>& added) {
  for (auto& [other, order] : orders) order |= order_to(added, other);
  std::erase_if(orders, [](const auto& each) { return each.second == any_order; });
}

// What is known of one integer cell, in every node of a colour.
struct Data {
  Wide low = -endless;
  Wide high = endless;
  std::uint32_t holds = 0;  // By predicate.
  std::uint32_t fails = 0;
  Orders<Expr> ghosts;
  Orders<std::int64_t> siblings;  // The node's other cells, by their offsets.

  Interval range() const { return {low, high}; }
  void unite(const Data& other);
  bool operator==(const Data&) const = default;
};

struct Slot {
  enum class Kind : std::uint8_t { Number, Link, Parent, Marked };
  std::int64_t offset;
  std::int64_t size;
  Kind kind;
  std::int64_t parent_offset = 0;
  std::vector<Way> ways = {};
  Data data = {};
  // For a link: how a cell of every node below it that has this node's species stands to that cell here.
  Orders<std::int64_t> below = {};

  bool operator==(const Slot&) const = default;
  std::uint64_t hash() const {
    return mix(mix(mix(offset, Hash()(ways)), mix(Hash()(data.low), Hash()(data.high))), Hash()(data.ghosts));
  }
};

struct Colour {
  SpeciesId species;
  std::uint32_t binds = 0;  // 0 for nothing.
  std::vector<Mark> marks = {};
  std::vector<Slot> slots = {};  // By offset. What they do not cover may be anything.
  Unwritten unwritten = {};

  const Slot* slot_at(std::int64_t offset) const;
  const Mark* mark(NodeNumber holder, std::int64_t cell) const;
  bool operator==(const Colour&) const = default;
  std::uint64_t hash() const { return mix(mix(index(species), Hash()(marks)), Hash()(slots)); }
};

// Something that occurs in a tree, and how often.
struct Feature {
  enum class Kind : std::uint8_t { Node, Mark, Ancestor, AncestorMark, Look };
  static constexpr std::uint8_t never = 1;
  static constexpr std::uint8_t once = 2;
  static constexpr std::uint8_t often = 4;

  Kind kind;
  std::uint32_t who;
  std::int64_t where;  // The offset that is pointed to, or the cell that a mark is for.
  std::uint8_t counts = once;

  bool is_of(NodeNumber node) const { return kind <= Kind::Mark && who == node; }
  auto operator<=>(const Feature&) const = default;
  std::uint64_t hash() const { return mix(mix(8ULL * who + index(kind), where), counts); }
};
using Features = std::vector<Feature>;

// A summary that is being made or changed.
struct Grammar {
  std::vector<Colour> colours;
  std::vector<Way> ways;  // Where the pointer that owns it may lead.

  // Adds the other's colours, and returns its ways in the new numbers.
  std::vector<Way> import(const Grammar& other);
  template <typename Visitor>
  void for_each_link(Visitor visitor) {
    visitor(ways);
    for (Colour& colour : colours) {
      for (Slot& slot : colour.slots) visitor(slot.ways);
    }
  }
  bool operator==(const Grammar&) const = default;
  std::uint64_t hash() const { return mix(Hash()(colours), Hash()(ways)); }
};

// With every colour in use, and no two alike.
struct Summary : Grammar {
  Features features;
  std::vector<Features> within;  // By colour: those of a node and all below it.
  std::uint32_t outline = 0;     // Summaries with the same one may be joined.

  const Feature* mark(NodeNumber holder, std::int64_t cell) const;
  // Whether a link may lead to a pointer to the node, or to the colour with the node's mark.
  bool leads_to(const std::vector<Way>& link, Feature::Kind kind, NodeNumber node) const;
  // Whether parent pointers lead from the marked node to the summary's owner.
  bool climbs_from(const Feature& marked) const;
};

}  // namespace hector::segments
