#include "modules/shape/rules.hpp"

#include <boost/container/small_vector.hpp>

namespace hector::shape {

Coerce::Coerce(const Vocabulary& vocabulary) {
  add_graph_rules(vocabulary, rules_);
  add_value_rules(vocabulary, rules_);
}

bool Coerce::operator()(Structure& structure) const {
  // For each rule, what has changed since it last ran.
  boost::container::small_vector<Changes, 128> unseen(rules_.size(), std::exchange(structure.changes, 0));
  for (bool again = true; again && !structure.impossible;) {
    again = false;
    for (std::size_t i = 0; i < rules_.size() && !structure.impossible; ++i) {
      if ((std::exchange(unseen[i], 0) & rules_[i].reads) == 0) continue;
      rules_[i].apply(structure);
      if (structure.changes == 0) continue;
      for (Changes& changes : unseen) changes |= structure.changes;
      structure.changes = 0;
      again = true;
    }
  }
  return !structure.impossible;
}

}  // namespace hector::shape
