// From a grammar to a summary: drop the colours that no tree uses, and merge those that are alike.
#include <algorithm>
#include <bit>
#include <numeric>

#include "modules/segments/domain.hpp"

namespace hector::segments {
namespace {

constexpr std::size_t most_features = 64;
constexpr std::size_t most_colours = 200;

// How often each feature may occur, one bit a feature. With no bit at all, there is no such tree.
struct Counts {
  std::uint64_t never = 0;
  std::uint64_t once = 0;
  std::uint64_t often = 0;

  static Counts of(std::uint64_t features) { return {~features, features}; }
  bool is_possible() const { return (never | once | often) != 0; }
  Counts without(std::uint64_t features) const {
    return is_possible() ? Counts{never | features, once & ~features, often & ~features} : *this;
  }
  Counts operator|(const Counts& other) const {
    return {never | other.never, once | other.once, often | other.often};
  }
  Counts operator+(const Counts& other) const {
    if (!is_possible() || !other.is_possible()) return {};
    return {never & other.never, (never & other.once) | (once & other.never),
            often | other.often | (once & other.once)};
  }
  bool operator==(const Counts&) const = default;
};

// Slots other than numbers are the same in colours that are alike.
void absorb(Colour& colour, const Colour& alike) {
  colour.unwritten |= alike.unwritten;
  std::erase_if(colour.slots, [&](const Slot& slot) {
    const Slot* const other = alike.slot_at(slot.offset);
    return other == nullptr || other->size != slot.size || other->kind != slot.kind;
  });
  for (Slot& slot : colour.slots) {
    const Slot& other = *alike.slot_at(slot.offset);
    slot.ways.insert(slot.ways.end(), other.ways.begin(), other.ways.end());
    unite(slot.below, other.below);
    slot.data.unite(other.data);
  }
}

}  // namespace

class Domain::Sealing {
 public:
  Sealing(Domain& domain, Grammar grammar) : domain_(domain), grammar_(std::move(grammar)) {}

  std::optional<SummaryId> run() {
    for (std::size_t before = SIZE_MAX; before != grammar_.colours.size();) {
      before = grammar_.colours.size();
      count();
      if (!counts_of(grammar_.ways, 0).is_possible()) return std::nullopt;
      merge();
    }
    if (grammar_.colours.size() > most_colours) throw TooIntricate{"a summary has too many kinds of node"};
    count();
    const SummaryId id = domain_.grammars_.intern(grammar_);
    if (index(id) < domain_.summaries_.size()) return id;
    Summary& summary =
        domain_.summaries_.emplace_back(Summary{grammar_, listed(counts_of(grammar_.ways, 0))});
    for (const Counts& each : counts_) summary.within.push_back(listed(each));
    std::vector<std::uint64_t> outline;
    add_outline(summary.features, outline);
    summary.outline = domain_.looks_.intern(std::move(outline));
    return id;
  }

 private:
  std::uint64_t bit(const Feature& feature) {
    const auto place = static_cast<std::size_t>(std::ranges::find(features_, feature) - features_.begin());
    if (place == most_features) throw TooIntricate();
    if (place == features_.size()) features_.push_back(feature);
    return std::uint64_t{1} << place;
  }

  std::uint64_t bound_by(std::uint32_t binder) const {
    std::uint64_t bits = 0;
    for (std::size_t i = 0; binder != 0 && i < features_.size(); ++i) {
      const Feature& each = features_[i];
      if ((each.kind == Feature::Kind::Ancestor || each.kind == Feature::Kind::AncestorMark) &&
          each.who == binder)
        bits |= std::uint64_t{1} << i;
    }
    return bits;
  }

  Counts counts_of(const std::vector<Way>& link, std::uint32_t binder) {
    Counts all;
    for (const Way& way : link) {
      if (way.kind == Way::Kind::Colour) {
        all = all | counts_[way.target].without(bound_by(binder));
      } else if (way.kind == Way::Kind::Node || way.kind == Way::Kind::Ancestor) {
        const auto kind = way.kind == Way::Kind::Node ? Feature::Kind::Node : Feature::Kind::Ancestor;
        all = all | Counts::of(bit({kind, way.target, way.offset}));
      } else {
        all = all | Counts::of(0);
      }
    }
    return all;
  }

  // What tells a node from others by its own cells.
  std::vector<std::uint64_t> look_of(const Colour& colour) const {
    std::vector<std::uint64_t> look{index(colour.species)};
    for (const Slot& slot : colour.slots) {
      const Data& data = slot.data;
      if (slot.kind != Slot::Kind::Number || slot.offset < 0) continue;
      const bool is_constant = data.low == data.high && domain_.is_telling(data.low);
      const bool is_named = std::ranges::count(data.ghosts, is_equal, &std::pair<Expr, Order>::second) != 0;
      const bool has_traits = domain_.detail.counts && (is_named || (data.holds | data.fails) > 1);
      if (!is_constant && !has_traits) continue;
      look.insert(look.end(),
                  {static_cast<std::uint64_t>(slot.offset), static_cast<std::uint64_t>(slot.size)});
      if (is_constant) look.insert(look.end(), {0, static_cast<std::uint64_t>(data.low)});
      if (!is_constant)
        look.insert(look.end(), {is_named ? 1U : 2U, std::uint64_t{data.holds / 2} << 32U | data.fails / 2});
    }
    return look;
  }

  // A least fixed point.
  void count() {
    features_.clear();
    counts_.assign(grammar_.colours.size(), {});
    std::vector<Counts> own;
    for (const Colour& colour : grammar_.colours) {
      std::uint64_t bits = 0;
      for (const Mark& mark : colour.marks)
        bits |= bit(
            {mark.is_ancestor ? Feature::Kind::AncestorMark : Feature::Kind::Mark, mark.holder, mark.cell});
      if (domain_.detail.counts)
        bits |= bit({Feature::Kind::Look, domain_.looks_.intern(look_of(colour)), 0});
      own.push_back(Counts::of(bits));
    }
    for (bool has_grown = true; std::exchange(has_grown, false);) {
      for (std::size_t i = 0; i < own.size(); ++i) {
        const Colour& colour = grammar_.colours[i];
        Counts sum = own[i];
        for (const Slot& slot : colour.slots) {
          if (slot.kind == Slot::Kind::Link) sum = sum + counts_of(slot.ways, colour.binds);
        }
        has_grown = std::exchange(counts_[i], sum) != sum || has_grown;
      }
    }
  }

  Features listed(const Counts& counts) const {
    Features found;
    for (std::uint64_t rest = counts.once | counts.often; rest != 0; rest &= rest - 1) {
      const int place = std::countr_zero(rest);
      const auto has = [&](std::uint64_t bits, std::uint8_t count) { return ((bits >> place) & 1U) * count; };
      found.emplace_back(features_[place]).counts =
          static_cast<std::uint8_t>(has(counts.never, Feature::never) | has(counts.once, Feature::once) |
                                    has(counts.often, Feature::often));
    }
    std::ranges::sort(found);
    return found;
  }

  // Of pointers it matters only that there are some. Where one alone is needed, the counts are asked again.
  static void add_outline(const Features& features, std::vector<std::uint64_t>& outline) {
    outline.push_back(features.size());
    for (const Feature& each : features) {
      const std::uint64_t counts =
          each.kind == Feature::Kind::Look ? each.counts : each.counts & Feature::never;
      outline.insert(outline.end(), {std::uint64_t{each.who} << 16U | counts << 8U | index(each.kind),
                                     static_cast<std::uint64_t>(each.where)});
    }
  }

  std::uint32_t identity_of(Colour& colour) {
    std::vector<std::uint64_t> identity = look_of(colour);
    identity.insert(identity.end(), {identity.size(), colour.binds, colour.marks.size()});
    std::ranges::sort(colour.marks);
    for (const Mark& mark : colour.marks) {
      identity.insert(identity.end(),
                      {2ULL * mark.holder + (mark.is_ancestor ? 1 : 0), static_cast<std::uint64_t>(mark.cell),
                       static_cast<std::uint64_t>(mark.offset)});
    }
    for (const Slot& slot : colour.slots) {
      if (slot.kind == Slot::Kind::Number) continue;
      identity.insert(identity.end(), {static_cast<std::uint64_t>(slot.offset), index(slot.kind),
                                       static_cast<std::uint64_t>(slot.parent_offset)});
      if (slot.kind == Slot::Kind::Link) add_outline(listed(counts_of(slot.ways, 0)), identity);
    }
    return domain_.looks_.intern(std::move(identity));
  }

  void merge() {
    grammar_.for_each_link([&](std::vector<Way>& link) {
      std::erase_if(link, [&](const Way& way) {
        return way.kind == Way::Kind::Colour && !counts_[way.target].is_possible();
      });
    });
    std::vector<std::pair<std::uint32_t, std::uint32_t>> used;  // Identities and colours.
    std::vector<std::uint32_t> numbers(grammar_.colours.size(), gone);
    const auto use = [&](const std::vector<Way>& link) {
      for (const Way& way : link) {
        if (way.kind == Way::Kind::Colour && std::exchange(numbers[way.target], 0) == gone)
          used.emplace_back(identity_of(grammar_.colours[way.target]), way.target);
      }
    };
    use(grammar_.ways);
    for (std::size_t next = 0; next < used.size();) {
      for (const Slot& slot : grammar_.colours[used[next++].second].slots) use(slot.ways);
    }
    std::ranges::sort(used);
    std::vector<Colour> merged;
    for (std::size_t i = 0; i < used.size(); ++i) {
      Colour& colour = grammar_.colours[used[i].second];
      i > 0 && used[i].first == used[i - 1].first ? absorb(merged.back(), colour)
                                                  : merged.push_back(std::move(colour));
      numbers[used[i].second] = merged.size() - 1;
    }
    grammar_.colours = std::move(merged);
    grammar_.for_each_link([&](std::vector<Way>& link) {
      for (Way& way : link) way.target = way.kind == Way::Kind::Colour ? numbers[way.target] : way.target;
      sort_unique(link);
    });
  }

  Domain& domain_;
  Grammar grammar_;
  Features features_;
  std::vector<Counts> counts_;  // By colour.
};

std::optional<SummaryId> Domain::seal(Grammar grammar) {
  if (const auto found = sealed_.find(grammar); found != sealed_.end()) return found->second;
  work += grammar.colours.size();
  const std::optional<SummaryId> id = Sealing(*this, grammar).run();
  sealed_.emplace(std::move(grammar), id);
  return id;
}

}  // namespace hector::segments
