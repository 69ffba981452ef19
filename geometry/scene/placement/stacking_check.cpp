#include "geometry/scene/placement/stacking_check.hpp"

#include <algorithm>
#include <sstream>

#include "core/base/error.hpp"

namespace aktis {
namespace {

constexpr std::size_t largest_clique = 16, most_near_copies = 3;

std::uint64_t pair_of(std::uint32_t a, std::uint32_t b) {
  return std::uint64_t{std::min(a, b)} << 32U | std::max(a, b);
}

double median(double a, double b, double c) {
  return std::clamp(c, std::min(a, b), std::max(a, b));
}

/// Whether a copy is shifted against another by under a quarter of their size, along each axis.
/// Copies that share their origin are not: they are turned about it, as spokes are, or repeated.
bool is_barely_shifted(const Bounds& bounds, const Transform& placement) {
  const Vec3d size = bounds.size(), other = bounds.transformed(placement).size();
  const double width = median(size.x, size.y, size.z);
  const Vec3d of_origin = absolute(placement.position);
  const Vec3d of_centre = absolute(placement.to_outer(bounds.centre()) - bounds.centre());
  const double rounding = 1e-4 * width;
  for (int axis = 0; axis < 3; ++axis) {
    const double limit = 0.25 * median(size[axis], other[axis], width) + rounding;
    if (std::max(of_origin[axis], of_centre[axis]) > limit) return false;
  }
  return norm(of_origin) > rounding;
}

std::string length_text(double length) {
  std::ostringstream text;
  text.precision(4);
  text << length << " mm";
  return text.str();
}

}  // namespace

void PileCheck::add(std::uint32_t a, std::uint32_t b, const Transform& b_to_a, bool closed) {
  const double size = largest_magnitude(bounds(a).size());
  if (expansion_.solids[a].item == expansion_.solids[b].item &&
      is_barely_shifted(bounds(a), b_to_a) && are_piled(a, b)) {
    refuse(a, b,
           "its copies lie on top of each other: " + expansion_.label(std::max(a, b)) + " is " +
               length_text(size) + " long, but only " + length_text(norm(b_to_a.position)) +
               " from " + expansion_.label(std::min(a, b)));
  }

  // Wedges that overlap at their tips, or sheets that meet at an axis, have their centres apart.
  const double distance = norm(b_to_a.to_outer(bounds(b).centre()) - bounds(a).centre());
  if (distance > (closed ? 0.5 : 0.1) * size) return;
  pairs_.insert(pair_of(a, b));
  partners_[a].push_back(b);
  partners_[b].push_back(a);
  if (clique_size(a, b) <= largest_clique) return;
  refuse(a, b,
         "more than " + std::to_string(largest_clique) +
             " solids lie on top of each other, among them " + expansion_.label(std::min(a, b)) +
             " and " + expansion_.label(std::max(a, b)));
}

const Bounds& PileCheck::bounds(std::uint32_t placed) const {
  return bodies_[expansion_.solids[placed].solid->shape].bounds();
}

bool PileCheck::are_piled(std::uint32_t a, std::uint32_t b) {
  if (majority_apart_.empty()) {
    for (const PlacedSolid& placed : expansion_.solids) ++majority_apart_[placed.item];
  }
  std::int64_t& majority = majority_apart_[expansion_.solids[a].item];
  for (const std::uint32_t copy : {a, b}) {
    if (near_copies_[copy]++ == 0) majority -= 2;
  }
  return majority < 0 || std::max(near_copies_[a], near_copies_[b]) > most_near_copies;
}

std::size_t PileCheck::clique_size(std::uint32_t a, std::uint32_t b) const {
  // Pairs come in the order of a BVH, so the latest partners lie near each other.
  constexpr std::size_t most_tried = 4 * largest_clique;
  const std::vector<std::uint32_t>& partners = partners_.at(a);
  std::vector<std::uint32_t> clique{b};
  for (std::size_t i = partners.size() - std::min(partners.size(), most_tried); i < partners.size();
       ++i) {
    const auto overlaps = [&](std::uint32_t member) {
      return pairs_.count(pair_of(member, partners[i])) > 0;
    };
    if (std::all_of(clique.begin(), clique.end(), overlaps)) clique.push_back(partners[i]);
  }
  return clique.size() + 1;
}

void PileCheck::refuse(std::uint32_t a, std::uint32_t b, const std::string& cause) const {
  throw InputError(
      expansion_.item_that_separates(std::min(a, b), std::max(a, b)).where,
      cause + ". Are their positions in metres? Aktis takes a length without a " + "unit in mm.");
}

}  // namespace aktis
