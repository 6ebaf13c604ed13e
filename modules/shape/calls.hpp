// Calls and returns, after Rinetzky, Bauer, Reps, Sagiv and Wilhelm's semantics of local heaps.
//
// The callee gets a part of the heap that no edge leaves. The objects of that part that the caller still
// points to are its cutpoints: each gets a saved slot, by which the caller finds it again.
//
// A call that is not recursive passes the whole heap, and so loses nothing. A recursive one passes what its
// arguments and the globals reach, and has only a few saved slots, so that summaries stay finite. Further
// cutpoints are merely marked as `held`, and after the return a pointer to one may be to any of them.
#pragma once

#include <vector>

#include "modules/shape/assumption.hpp"

namespace hector::shape {

// How a caller's structure divides at a call. It depends on nothing else, so the return can work it out
// again.
struct Handover {
  Handover(const Domain& domain, const Structure& caller, const Edge& edge);

  Nodes passed = 0;          // Objects.
  std::vector<Node> saved;   // The cutpoint of each saved slot.
  std::uint64_t rooted = 0;  // Which of those are certainly not lost while the callee runs.
  Nodes unsaved = 0;         // The other cutpoints.
  std::vector<bool> needed;  // By slot of the caller: whether it must be restored.
  std::vector<Node> saved_numbers;
};

// `caller` may have been sharpened since the handover was worked out, but has the same nodes.
std::optional<Structure> enter(const Domain& domain, const Handover& handover, Structure caller,
                               const Step& step, Inbox* inbox);
Structures leave(const Domain& domain, const Handover& handover, const Structure& caller, Structure callee,
                 const Step& step, Inbox* inbox);

}  // namespace hector::shape
