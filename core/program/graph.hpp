// Orders of directed graphs on the vertices 0 to n - 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace hector {

using Arc = std::pair<std::uint32_t, std::uint32_t>;

// Each vertex's strongly connected component. Arcs never lead to a component with a higher number.
std::vector<std::uint32_t> strong_components(std::size_t vertices, const std::vector<Arc>& arcs);

// The vertices in a weak topological order from vertex 0: each loop is contiguous and starts with its head.
std::vector<std::uint32_t> weak_topological_order(std::size_t vertices, const std::vector<Arc>& arcs);

}  // namespace hector
