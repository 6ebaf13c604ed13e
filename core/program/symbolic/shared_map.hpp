// An ordered map from integers whose copies share pages until one of them writes. Paths fork often, and each
// then changes little.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace hector {

// What `shared` points to, made this owner's alone.
template <typename T>
T& unshared(std::shared_ptr<T>& shared) {
  if (shared.use_count() > 1) shared = std::make_shared<T>(*shared);
  return *shared;
}

// Keys that differ only in their last `page_bits` share a page.
template <typename T, unsigned page_bits = 5>
class SharedMap {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  // What a copy costs.
  std::size_t pages() const { return pages_.size(); }

  const T* find(std::int64_t key) const {
    const std::size_t at = page_for(key);
    if (at == pages_.size() || pages_[at].first != key >> page_bits) return nullptr;
    const Page& page = *pages_[at].second;
    const auto found = std::ranges::lower_bound(page, key, {}, &Item::first);
    return found != page.end() && found->first == key ? &found->second : nullptr;
  }

  T& operator[](std::int64_t key) {
    auto slot = pages_.begin() + static_cast<std::ptrdiff_t>(page_for(key));
    if (slot == pages_.end() || slot->first != key >> page_bits)
      slot = pages_.emplace(slot, key >> page_bits, std::make_shared<Page>());
    Page& page = unshared(slot->second);
    auto found = std::ranges::lower_bound(page, key, {}, &Item::first);
    if (found == page.end() || found->first != key) {
      found = page.emplace(found, key, T());
      ++size_;
    }
    return found->second;
  }

  // For a map whose keys are 0, 1, 2 and so on.
  void append(T value) { (*this)[static_cast<std::int64_t>(size_)] = std::move(value); }

  void erase(std::int64_t key) {
    if (find(key) == nullptr) return;
    const auto slot = pages_.begin() + static_cast<std::ptrdiff_t>(page_for(key));
    Page& page = unshared(slot->second);
    page.erase(std::ranges::lower_bound(page, key, {}, &Item::first));
    --size_;
    if (page.empty()) pages_.erase(slot);
  }

  // In order, for the keys from `first` up to, but without, `last`. The visitor must not change the map.
  template <typename Visitor>
  void for_each(std::int64_t first, std::int64_t last, Visitor visitor) const {
    for (std::size_t at = page_for(first); at < pages_.size(); ++at) {
      const Page& page = *pages_[at].second;
      for (auto each = std::ranges::lower_bound(page, first, {}, &Item::first); each != page.end(); ++each) {
        if (each->first >= last) return;
        visitor(each->first, each->second);
      }
    }
  }

  template <typename Visitor>
  void for_each(Visitor visitor) const {
    for_each(INT64_MIN / 2, INT64_MAX, visitor);
  }

 private:
  using Item = std::pair<std::int64_t, T>;
  using Page = std::vector<Item>;
  using Slot = std::pair<std::int64_t, std::shared_ptr<Page>>;

  // The first page that is not before the key's.
  std::size_t page_for(std::int64_t key) const {
    const std::int64_t number = key >> page_bits;
    if (number >= 0 && number < std::ssize(pages_) && pages_[number].first == number) return number;
    return std::ranges::lower_bound(pages_, number, {}, &Slot::first) - pages_.begin();
  }

  std::vector<Slot> pages_;
  std::size_t size_ = 0;
};

}  // namespace hector
