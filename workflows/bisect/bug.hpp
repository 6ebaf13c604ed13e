// One bug, in the terms of one version's source.
//
// Its identity is its kind and its site; and for a block that is leaked or used after a free, its origin too.
// The rest only guides the search.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "workflows/history/correspondence.hpp"

namespace hector::bisect {

using history::Hash;
using history::Spot;

enum class Kind : std::uint8_t {
  Any,
  Access,  // Any of the next three.
  Null,
  Bounds,
  UseAfterFree,
  DoubleFree,
  InvalidFree,
  Leak,
  Assertion,
  Overflow,
  Arithmetic,
  Reach,     // Of `--trace-to`: the site is the target, and the origin what `--via` names.
  Property,  // Any other violation. It has no site.
};

// As in `null-dereference`. They are part of the JSON format.
std::string_view key_of(Kind kind);
// Of those that a user may ask for.
std::vector<std::string> kind_keys();
std::optional<Kind> kind_named(std::string_view key);
// The named property that it violates; empty for the first kind and the last two.
std::string_view property_name(Kind kind);

// What stands in this version for a statement of the version where the bug was seen.
struct Place {
  std::vector<Spot> spots;  // The statement. A line of a report may hold several.
  // If it was rewritten or removed: other statements that may be doing its work.
  std::vector<Spot> doubtful = {};
  Spot function = {};  // The heading. It has no file if the function is absent.

  bool is_absent() const { return spots.empty() && doubtful.empty(); }
};

struct Bug {
  Kind kind = Kind::Any;
  std::string property = {};
  std::vector<Place> stack = {};  // The site, then its callers.
  std::vector<Place> origin =
      {};  // Where the block was allocated, if it leaks, or else freed; and the callers.
  std::vector<Spot> wrappers = {};  // Headings of the functions that were inside those two.
  std::string holder = {};          // The variable that held a leaked block at the site, if one did.
  // What the known run executes. A statement that this version lacks has no file.
  std::vector<Spot> path = {};
  std::vector<std::uint32_t> counts = {};  // How often it executes each.
  std::vector<std::uint32_t> order = {};   // Places in `path`, in the run's order, if that is known.
  // The site and the origin also stand for all that they call, except the functions of the two stacks.
  bool includes_callees = false;

  bool has_site() const { return kind != Kind::Property && !stack.empty(); }
};

// Null for a file that is not known.
using OutlineOf = std::function<const history::Outline*(const std::string& file)>;

Place place_of(const std::string& file, const history::Outline& outline,
               const std::vector<std::size_t>& statements);

// A fault inside `xfree` is its caller's. So both stacks lose the wrappers at their tops.
Bug without_wrappers(Bug bug, const OutlineOf& outline_of);

// As in "a.c:12 in parse".
std::string spot_text(const Spot& spot);
// As in "a null dereference at a.c:12 in parse".
std::string bug_text(const Bug& bug);
// For two of one version.
inline bool is_same_bug(const Bug& a, const Bug& b) { return bug_text(a) == bug_text(b); }
// "allocated", "freed" or "passed".
std::string_view origin_verb(Kind kind);

}  // namespace hector::bisect
