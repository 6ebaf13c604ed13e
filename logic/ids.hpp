// Dense identifiers. Each kind is its own enum, so that a location cannot index a table of edges.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace hector {

template <typename Id>
concept Identifier = std::is_enum_v<Id>;

template <Identifier Id>
constexpr std::uint32_t index(Id id) {
  return static_cast<std::uint32_t>(id);
}

// The identifiers from `first` up to, but without, `last`.
template <Identifier Id>
class IdRange {
 public:
  struct Iterator {
    std::size_t position;
    Id operator*() const { return static_cast<Id>(position); }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  IdRange() = default;
  IdRange(std::size_t first, std::size_t last)
      : first_(static_cast<std::uint32_t>(first)), last_(static_cast<std::uint32_t>(last)) {}
  Iterator begin() const { return {first_}; }
  Iterator end() const { return {last_}; }
  std::size_t size() const { return last_ - first_; }
  bool empty() const { return first_ == last_; }
  Id operator[](std::size_t offset) const { return static_cast<Id>(first_ + offset); }

 private:
  std::uint32_t first_ = 0;
  std::uint32_t last_ = 0;
};

template <Identifier Id, typename T>
class IdVector {
 public:
  IdVector() = default;
  explicit IdVector(std::size_t size, const T& value = T()) : items_(size, value) {}

  Id add(T item) {
    items_.push_back(std::move(item));
    return static_cast<Id>(items_.size() - 1);
  }
  void reserve(std::size_t size) { items_.reserve(size); }
  decltype(auto) operator[](Id id) { return items_[index(id)]; }
  decltype(auto) operator[](Id id) const { return items_[index(id)]; }
  IdRange<Id> ids() const { return {0, items_.size()}; }
  std::size_t size() const { return items_.size(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

 private:
  std::vector<T> items_;
};

}  // namespace hector
