// Exit statuses. Scripts rely on them.
#pragma once

#include <cstdint>

namespace hector::cli {

enum class Status : std::uint8_t { Safe = 0, Unsafe = 1, BadInput = 2, Unknown = 3, InternalError = 70 };

// To `git bisect run`, 125 says that a commit cannot be judged, and 128 ends the search.
constexpr int for_git_bisect(Status status) {
  if (status == Status::InternalError) return 128;
  return status == Status::BadInput || status == Status::Unknown ? 125 : static_cast<int>(status);
}

}  // namespace hector::cli
