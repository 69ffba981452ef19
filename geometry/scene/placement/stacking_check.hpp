// Refuses solids that lie on top of each other, as those of a layout typed in metres do. All their
// pairs overlap, and to work out their nesting would take hours.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "geometry/scene/body.hpp"
#include "geometry/scene/placement/expansion.hpp"

namespace aktis {

class StackingCheck {
 public:
  StackingCheck(const Expansion& expansion, const std::vector<Body>& bodies)
      : expansion_(expansion), bodies_(bodies) {}

  /// Takes two closed solids that overlap, or two open sheets that meet; `a` is the smaller. Throws
  /// InputError for too many copies in nearly one place, or too many solids that all overlap.
  void add(std::uint32_t a, std::uint32_t b, const Transform& b_to_a, bool closed);

 private:
  const Bounds& bounds(std::uint32_t placed) const;
  /// Counts two copies that lie in nearly one place. Returns true if most copies of their item do
  /// so, or if one of the two lies on too many others.
  bool count_near_copies(std::uint32_t a, std::uint32_t b);
  /// The size of a set of solids, with `a` and `b` among them, that all overlap each other. The
  /// search is greedy, so a larger set may exist.
  std::size_t clique_size(std::uint32_t a, std::uint32_t b) const;
  [[noreturn]] void refuse(std::uint32_t a, std::uint32_t b, const std::string& cause) const;

  const Expansion& expansion_;
  const std::vector<Body>& bodies_;
  std::unordered_map<std::uint32_t, std::uint32_t> near_copies_;  ///< by placed solid
  /// By item: the copies that lie on no other, less those that do. It is filled when first needed.
  std::unordered_map<const Item*, std::int64_t> majority_apart_;
  /// The pairs whose centres are close, as adjacency lists and as a set.
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> partners_;
  std::unordered_set<std::uint64_t> pairs_;
};

}  // namespace aktis
