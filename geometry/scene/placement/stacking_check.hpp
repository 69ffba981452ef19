// Refuses solids that lie on top of each other, as those of a layout typed in metres do. All their
// pairs overlap, and to relate them would take hours.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "geometry/scene/body.hpp"
#include "geometry/scene/placement/expansion.hpp"

namespace aktis {

class PileCheck {
 public:
  PileCheck(const Expansion& expansion, const std::vector<Body>& bodies)
      : expansion_(expansion), bodies_(bodies) {}

  /// Takes two closed solids that overlap, or two open sheets that meet; `a` is the smaller. Throws
  /// InputError for too many copies in nearly one place, or too many solids that all overlap.
  void add(std::uint32_t a, std::uint32_t b, const Transform& b_to_a, bool closed);

 private:
  const Bounds& bounds(std::uint32_t placed) const;
  /// Takes two copies in nearly one place, and tells whether such are more than chance would give.
  bool are_piled(std::uint32_t a, std::uint32_t b);
  /// Greedily, of the solids that both overlap: the number that all overlap each other.
  std::size_t clique_size(std::uint32_t a, std::uint32_t b) const;
  [[noreturn]] void refuse(std::uint32_t a, std::uint32_t b, const std::string& cause) const;

  const Expansion& expansion_;
  const std::vector<Body>& bodies_;
  std::unordered_map<std::uint32_t, std::uint32_t> near_copies_;  ///< by placed solid
  /// By item: its copies, less twice those in near_copies_. Empty until that has any.
  std::unordered_map<const Item*, std::int64_t> majority_apart_;
  /// Both hold the pairs whose centres are close.
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> partners_;
  std::unordered_set<std::uint64_t> pairs_;
};

}  // namespace aktis
