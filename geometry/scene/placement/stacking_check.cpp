#include "geometry/scene/placement/stacking_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace aktis {
namespace {

constexpr std::size_t max_clique = 16, max_near_copies = 3;

std::uint64_t unordered_pair_key(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

double median_of_three(double a, double b, double c) {
  return std::clamp(c, std::min(a, b), std::max(a, b));
}

/// Whether a copy is shifted against another by under a quarter of their size, along each axis.
/// Copies that share their origin are not: they are rotated about it, as spokes are, or repeated.
bool is_barely_shifted(const Bounds& bounds, const Transform& placement) {
  const Vec3d size = bounds.size(), other = bounds.transformed(placement).size();
  const double width = median_of_three(size.x, size.y, size.z);
  const Vec3d of_origin = absolute(placement.position);
  const Vec3d of_centre = absolute(placement.to_outer(bounds.centre()) - bounds.centre());
  const double rounding = 1e-4 * width;
  for (int axis = 0; axis < 3; ++axis) {
    const double limit = 0.25 * median_of_three(size[axis], other[axis], width) + rounding;
    if (std::max(of_origin[axis], of_centre[axis]) > limit) return false;
  }
  return norm(of_origin) > rounding;
}

}  // namespace

void StackingCheck::add(std::uint32_t a, std::uint32_t b, const Transform& b_to_a, bool closed) {
  const double size = largest_magnitude(bounds(a).size());
  if (expansion_.solids[a].item == expansion_.solids[b].item &&
      is_barely_shifted(bounds(a), b_to_a) && count_near_copies(a, b)) {
    refuse(
        a, b,
        fmt::format(
            "its copies lie on top of each other: {} is {:.4g} mm long, but only {:.4g} mm from {}",
            expansion_.label(std::max(a, b)), size, norm(b_to_a.position),
            expansion_.label(std::min(a, b))));
  }

  // Wedges that overlap at their tips, or sheets that meet at an axis, have their centres apart.
  const double distance = norm(b_to_a.to_outer(bounds(b).centre()) - bounds(a).centre());
  if (distance > (closed ? 0.5 : 0.1) * size) return;
  pairs_.insert(unordered_pair_key(a, b));
  partners_[a].push_back(b);
  partners_[b].push_back(a);
  if (clique_size(a, b) <= max_clique) return;
  refuse(
      a, b,
      fmt::format("more than {} solids lie on top of each other, among them {} and {}", max_clique,
                  expansion_.label(std::min(a, b)), expansion_.label(std::max(a, b))));
}

const Bounds& StackingCheck::bounds(std::uint32_t placed) const {
  return bodies_[expansion_.solids[placed].solid->shape].bounds();
}

bool StackingCheck::count_near_copies(std::uint32_t a, std::uint32_t b) {
  if (majority_apart_.empty()) {
    for (const PlacedSolid& placed : expansion_.solids) ++majority_apart_[placed.item];
  }
  std::int64_t& majority = majority_apart_[expansion_.solids[a].item];
  for (const std::uint32_t copy : {a, b}) {
    if (near_copies_[copy]++ == 0) majority -= 2;
  }
  return majority < 0 || std::max(near_copies_[a], near_copies_[b]) > max_near_copies;
}

std::size_t StackingCheck::clique_size(std::uint32_t a, std::uint32_t b) const {
  // Pairs come in the order of a BVH, so the latest partners lie near each other.
  constexpr std::size_t max_tried = 4 * max_clique;
  const std::vector<std::uint32_t>& partners = partners_.at(a);
  std::vector<std::uint32_t> clique{b};
  for (std::size_t i = partners.size() - std::min(partners.size(), max_tried); i < partners.size();
       ++i) {
    const auto overlaps = [&](std::uint32_t member) {
      return pairs_.count(unordered_pair_key(member, partners[i])) > 0;
    };
    if (std::all_of(clique.begin(), clique.end(), overlaps)) clique.push_back(partners[i]);
  }
  return clique.size() + 1;
}

void StackingCheck::refuse(std::uint32_t a, std::uint32_t b, const std::string& cause) const {
  throw InputError(
      expansion_.separating_item(std::min(a, b), std::max(a, b)).where,
      cause + ". Are their positions in metres? Aktis takes a length without a unit in mm.");
}

}  // namespace aktis
