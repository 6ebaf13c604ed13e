// Coerce: deductions from what the predicates mean. They sharpen "maybe" values, and find structures that
// stand for no heap. One wrong rule would prove anything, so each is tested on all small heaps.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "modules/shape/vocabulary.hpp"

namespace hector::shape {

struct Rule {
  std::string name;
  Changes reads;
  std::function<void(Structure&)> apply;
};

// The rules refer to the vocabulary, which must outlive them.
void add_graph_rules(const Vocabulary& vocabulary, std::vector<Rule>& rules);
void add_value_rules(const Vocabulary& vocabulary, std::vector<Rule>& rules);

class Coerce {
 public:
  explicit Coerce(const Vocabulary& vocabulary);

  // Applies the rules that read what has changed, until nothing does. False if the structure is impossible.
  bool operator()(Structure& structure) const;

  const std::vector<Rule>& rules() const { return rules_; }

 private:
  std::vector<Rule> rules_;
};

// Where any edge of the closure leads from `from`, null left out.
Bits steps(const Structure& structure, const Closure& closure, Node from);
// Where the neighbour's relation holds for `from`.
Bits related(const Structure& structure, const Neighbour& neighbour, Node from);

}  // namespace hector::shape
