// What all the graphs of one program have in common, at one level of detail.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "core/program/liveness.hpp"
#include "modules/segments/footprints.hpp"
#include "modules/segments/graph.hpp"
#include "modules/segments/precision.hpp"

namespace hector::segments {

// Objects of different species never have one colour.
struct Species {
  std::uint32_t kind;        // The field `kind` of a C object.
  std::int64_t size;         // Negative if each object has a cell for it.
  std::uint32_t object = 0;  // The number of a static one.
  // Of a block whose kind has none, such as one from an allocation wrapper: the first that it is used as.
  TypeId type = TypeId::Unknown;
  std::int64_t tag = 0;
  bool is_writable = true;

  bool is_block() const { return kind >= index(ObjectKind::Heap); }
  bool may_be_summarised() const { return is_block() || kind == index(ObjectKind::Stack); }
  bool operator==(const Species&) const = default;
  std::uint64_t hash() const { return mix(mix(kind, size), mix(object, index(type))); }
};

constexpr NodeNumber gone = UINT32_MAX;

class Domain {
 public:
  Domain(const Task& given, Detail wanted);
  Domain(const Domain&) = delete;
  Domain& operator=(const Domain&) = delete;

  // Whether graphs and colours are kept apart by this value. It is true of finitely many.
  bool is_telling(Wide value) const;
  bool is_telling_offset(Expr term) const;
  bool is_counter(Expr variable) const { return std::ranges::binary_search(counters_, variable); }
  Interval rounded(const Interval& range) const;
  // `size` is the value of the allocation's own.
  SpeciesId species_of(const Allocate& allocation, Expr size);
  TypeId type_of(SpeciesId id) const;

  // Among a graph's roots; `gone` for a variable of another method.
  std::uint32_t root_of(MethodId method, const Symbol& variable) const;
  const Symbol* variable_at(MethodId method, std::size_t root) const;
  // Where the roots that are kept for the caller begin.
  std::size_t variables_of(MethodId method) const {
    return program.globals.size() + program.methods[method].variables.size();
  }
  Scalar zero(Sort sort) const;
  // The struct that the source says a variable points to.
  TypeId pointee_of(const Symbol& variable) const;

  const Summary& operator[](SummaryId id) const { return summaries_[index(id)]; }
  // Empty if it stands for no tree. Throws TooIntricate.
  std::optional<SummaryId> seal(Grammar grammar);
  // Of a pointer that is null, dangles, or has a telling offset; or of a summary.
  SummaryId summary_of(const Scalar& link);
  SummaryId united(SummaryId a, SummaryId b);
  // By old number. A pointer to a node that is gone dangles, and its marks are dropped.
  SummaryId renumbered(SummaryId id, const std::vector<NodeNumber>& numbers);

  const Task task;
  const Program& program;
  Logic& logic;
  const Detail detail;
  const Liveness liveness;
  const Footprints footprints;
  const std::int64_t pointer_bytes;
  bool sees_garbage = false;    // A property or a guard can tell whether objects are lost.
  bool counts_objects = false;  // One has a quantifier.
  bool keeps_bounds = false;    // See `extra::floor`.
  Numbers numbers;
  Interner<Species, SpeciesId> species;
  // The links of a species that lead down (true) or back, as first seen.
  std::map<std::pair<SpeciesId, std::int64_t>, bool> directions;
  std::size_t work = 0;

 private:
  class Sealing;

  std::vector<Expr> counters_;
  std::unordered_map<const Symbol*, TypeId> pointees_;
  std::vector<Wide> constants_;
  std::vector<Wide> stops_;
  Interner<std::vector<std::uint64_t>> looks_;
  Interner<Grammar, SummaryId> grammars_;
  std::deque<Summary> summaries_;
  std::unordered_map<Grammar, std::optional<SummaryId>, Hash> sealed_;
  std::unordered_map<std::vector<std::uint32_t>, SummaryId, Hash> changes_;
};

}  // namespace hector::segments
