// A memory graph, after Dudka, Peringer and Vojnar: single objects with their cells, and summaries of the
// rest.
#pragma once

#include <cstdint>
#include <vector>

#include "modules/segments/summary.hpp"

namespace hector::segments {

// What a variable or a cell holds. A term is over the ghosts.
struct Scalar {
  enum class Kind : std::uint8_t {
    Unknown,   // As a pointer it may lead anywhere, even into a summary.
    Number,    // `term`.
    Null,      // Plus the offset `term`.
    Pointer,   // Into the node `target`, at the offset `term`.
    Dangling,  // Into some dead object.
    // Only a cell holds these two.
    Summary,  // It owns the summary `target`, whose length is `term` if lengths are kept.
    Marked,   // It points to the summarised node that has its mark.
  };
  Kind kind = Kind::Unknown;
  std::uint32_t target = 0;
  Expr term = {};

  static Scalar number(Expr term) { return {Kind::Number, 0, term}; }
  bool is(Kind wanted) const { return kind == wanted; }
  SummaryId summary() const { return SummaryId{target}; }
  bool operator==(const Scalar&) const = default;
  std::uint64_t hash() const { return mix(8ULL * target + index(kind), term.empty() ? 0 : term.hash()); }
};

// The offsets of cells that are no part of the object.
namespace extra {
constexpr std::int64_t size = -1;        // Unless its species has one.
constexpr std::int64_t terminator = -2;  // An offset at which as many bytes as the cell has are 0.
// These two say nothing. They keep a ghost alive, so that a search tree's bounds outlive the nodes that set
// them.
constexpr std::int64_t floor = -3;
constexpr std::int64_t ceiling = -4;
constexpr std::int64_t written = -5;  // An offset before which no byte is unwritten.
}  // namespace extra

// A fact program's field is one byte, at its slot. A cell with the number 0 may be of any size.
struct Cell {
  std::int64_t offset;
  std::int64_t size;
  Scalar value;

  std::int64_t end() const { return offset + size; }
  bool is_zero() const {
    return value.is(Scalar::Kind::Number) && value.term == value.term.logic().zero(Sort::Int);
  }
  bool operator==(const Cell&) const = default;
  std::uint64_t hash() const { return mix(offset, value.hash()); }
};

struct Block {
  SpeciesId species;
  bool is_live = true;
  std::vector<Cell> cells = {};  // By offset. What they do not cover may be anything.
  Unwritten unwritten = {};

  Cell* cell_at(std::int64_t offset) {
    const auto found = std::ranges::find(cells, offset, &Cell::offset);
    return found == cells.end() ? nullptr : &*found;
  }
  const Cell* cell_at(std::int64_t offset) const { return const_cast<Block*>(this)->cell_at(offset); }
  // It overlaps no other, unless one has its offset. That one is replaced.
  void put(const Cell& cell) {
    const auto place = std::ranges::lower_bound(cells, cell.offset, {}, &Cell::offset);
    place != cells.end() && place->offset == cell.offset ? void(*place = cell)
                                                         : void(cells.insert(place, cell));
  }
  bool operator==(const Block&) const = default;
  std::uint64_t hash() const { return mix(index(species), Hash()(cells)); }
};

// One cell of one node.
struct Place {
  NodeNumber node;
  std::int64_t offset;

  auto operator<=>(const Place&) const = default;
};

struct Graph {
  MethodId method{};
  // The globals, then the method's variables, then what is kept for the caller: see calls.cpp.
  std::vector<Scalar> roots;
  // A static object is among them once it has been named.
  std::vector<Block> nodes;
  Known known = Known::Nothing;
  std::uint32_t ghosts = 0;  // The next free number.
  std::uint32_t origin = 0;  // The key that the method was entered with.
  bool may_have_lost = false;
  bool has_outer_blocks = false;  // Which the callers kept to themselves.

  Scalar& at(const Place& place) { return nodes[place.node].cell_at(place.offset)->value; }
  // Calls `visitor(place, summary)` for each.
  template <typename Visitor>
  void for_each_summary(Visitor visitor) const {
    for (NodeNumber node = 0; node < nodes.size(); ++node) {
      for (const Cell& cell : nodes[node].cells) {
        if (cell.value.is(Scalar::Kind::Summary)) visitor(Place{node, cell.offset}, cell.value.summary());
      }
    }
  }
  template <typename Visitor>
  void for_each_scalar(Visitor visitor) {
    for (Scalar& root : roots) visitor(root);
    for (Block& node : nodes) {
      for (Cell& cell : node.cells) visitor(cell.value);
    }
  }
  bool operator==(const Graph&) const = default;
  std::uint64_t hash() const { return mix(mix(Hash()(roots), Hash()(nodes)), mix(index(known), origin)); }
};

}  // namespace hector::segments
