// The standing of any version toward the bug that was seen at `--bad`.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "workflows/bisect/intake.hpp"
#include "workflows/bisect/search.hpp"

namespace hector::bisect {

class Versions {
 public:
  Versions(const Inquiry& inquiry, const Start& start, history::Outlines& outlines,
           const history::Ancestry& ancestry, Workbench& workbench, const workflows::Poll& poll);

  Finding judge(const Hash& commit, Effort effort);

  // That the parent is clean says little if the child took out a bug that ended the runs earlier, or one of
  // this kind that it may only have moved (forerunner.hpp). This looks for such a rival, once in each pair.
  // From then on a version is clean only if it has neither.
  bool finds_rival(const Hash& parent, Standing standing, const Hash& child, const Bug& in_child);
  // The same for a version that the answer does not rest on: a rival counts against that version alone.
  Finding reviewed(const Hash& commit, Finding finding, const Hash& affected, const Bug& in_affected);
  // The report's callers that no run was found from, if they test anything there that they do not at `--bad`.
  std::vector<std::string> stricter_callers(const Hash& commit);

 private:
  struct Rival {
    Bug bug;
    Hash seen_in;
    bool is_alike;  // Otherwise it comes first.
    bool needs_arrival = false;
  };

  Finding seek(const Hash& commit, const Trail& trail, Assignment assignment);
  std::optional<Rival> rival_in(const Hash& commit, Standing standing, const Hash& affected,
                                const Bug& in_affected);
  Finding despite(const Rival& rival, const Hash& commit, Finding finding);
  Finding seek_other(const Bug& bug, const Hash& seen_in, const Hash& commit, bool needs_arrival = false);
  Recipe recipe_for(const Hash& commit, const Trail& trail);
  std::optional<std::string> entry_in(const Trail& trail) const;

  const Inquiry& inquiry_;
  const Start& start_;
  history::Outlines& outlines_;
  Workbench& workbench_;
  Hash bad_;
  Carrier carrier_;
  double glance_;
  std::vector<Rival> rivals_;
  std::set<std::pair<Hash, Hash>> compared_;
};

}  // namespace hector::bisect
