// Exit statuses. Scripts rely on them.
#pragma once

#include <cstdint>

namespace hector::cli {

enum class Status : std::uint8_t { Safe = 0, Unsafe = 1, BadInput = 2, Unknown = 3, InternalError = 70 };

}  // namespace hector::cli
