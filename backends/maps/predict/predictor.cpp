#include "backends/maps/predict/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/maps/stencil.hpp"
#include "core/base/assert.hpp"
#include "core/math/poisson.hpp"

namespace aktis {
namespace {

// Rounding at most doubles an event's light, so a sum stays within the 53 bits of a double.
constexpr int light_bits = 23, visibility_bits = 29;

constexpr std::size_t max_entries = 1 << 23;  ///< in a factor or a product

/// The power of 2 that, as a unit, gives `largest` this many bits.
double unit_for(double largest, int bits) {
  return largest > 1e-100 ? std::ldexp(1.0, std::ilogb(largest) + 1 - bits) : 1;
}

/// The fractions of a line's length between which it lies in the grid; they do not ascend if it
/// misses. The margin keeps light that lies on a side of the grid, and was moved a little when it
/// was located.
std::pair<double, double> clip_to_grid(const VoxelGrid& grid, const Vec3d& start,
                                       const Vec3d& delta) {
  constexpr double margin = 1e-5;  // mm
  double from = 0, to = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double below = grid.lower[axis] - margin - start[axis];
    const double above = grid.upper[axis] + margin - start[axis];
    if (delta[axis] != 0) {
      from = std::max(from, (delta[axis] > 0 ? below : above) / delta[axis]);
      to = std::min(to, (delta[axis] > 0 ? above : below) / delta[axis]);
    } else if (below > 0 || above < 0) {
      return {0, 0};
    }
  }
  return {from, to};
}

}  // namespace

Predictor::Predictor(const std::string& backend, const LightMap& map, VoxelMedia& media,
                     Lookup lookup)
    : map_(&map), media_(&media), lookup_(lookup), light_(map.layout.grid.voxels()) {
  const SparseRows<float>& visibility = map.rows.visibility;
  if (!visibility.data.empty()) {
    visibility_unit_ = unit_for(*std::max_element(visibility.data.begin(), visibility.data.end()),
                                visibility_bits);
  }
  SparseRows<double> whole{visibility.indptr, visibility.indices, {}};
  whole.data.reserve(visibility.data.size());
  for (const float value : visibility.data)
    whole.data.push_back(std::rint(value / visibility_unit_));
  product_ = make_product(backend, whole, map.layout.channels());
}

MapCoverage Predictor::add_event(const std::vector<Deposit>& deposits) {
  coverage_ = {};
  for (const Deposit& deposit : deposits) add_line(deposit);
  std::sort(touched_.begin(), touched_.end());
  double total = 0;
  for (const std::uint32_t voxel : touched_) total += light_[voxel];
  units_.push_back(unit_for(total, light_bits));
  for (const std::uint32_t voxel : touched_) {
    events_.add(voxel, std::rint(std::exchange(light_[voxel], 0) / units_.back()));
  }
  events_.end_row();
  touched_.clear();
  return coverage_;
}

/// Between the planes through the voxels' centres and sides, the interpolation's weights are cubic
/// along a line, which Gauss's rule of two points integrates exactly.
void Predictor::add_line(const Deposit& deposit) {
  const VoxelGrid& grid = map_->layout.grid;
  const Vec3d delta = deposit.end - deposit.start;
  const auto [from, to] = clip_to_grid(grid, deposit.start, delta);
  coverage_.photons += deposit.photons;
  coverage_.beyond_grid += deposit.photons * (1 - std::max(to - from, 0.0));
  if (from >= to) return;
  if (delta == Vec3d{}) return add_point(deposit.start, deposit.photons, deposit.medium);
  cuts_ = {from, to};
  const Vec3d half = 0.5 * grid.voxel_size();
  for (int axis = 0; axis < 3; ++axis) {
    const double start = (deposit.start[axis] - grid.lower[axis]) / half[axis];
    const double rate = delta[axis] / half[axis];
    const double a = start + from * rate, b = start + to * rate;
    for (auto plane = static_cast<std::int64_t>(std::min(a, b)) + 1;
         static_cast<double>(plane) < std::max(a, b); ++plane) {
      cuts_.push_back((static_cast<double>(plane) - start) / rate);
    }
  }
  std::sort(cuts_.begin(), cuts_.end());
  for (std::size_t i = 1; i < cuts_.size(); ++i) {
    const double length = cuts_[i] - cuts_[i - 1];
    for (const double node : {0.21132486540518713, 0.7886751345948129}) {
      add_point(fma(cuts_[i - 1] + node * length, delta, deposit.start),
                deposit.photons * length / 2, deposit.medium);
    }
  }
}

void Predictor::add_point(const Vec3d& point, double photons, std::uint32_t medium) {
  const VoxelGrid& grid = map_->layout.grid;
  const Vec3d within = lowest(highest(point, grid.lower), grid.upper);
  const auto stencil_among = [&](const auto& usable) {
    if (lookup_ == Lookup::interpolated) return stencil_at(grid, within, usable);
    const std::uint32_t own = voxel_at(grid, within);
    Stencil nearest;
    if (usable(own)) nearest.shares[nearest.size++] = {own, 1};
    return nearest;
  };
  const auto has_photons = [&](std::uint32_t voxel) { return map_->rows.photons[voxel] > 0; };
  Stencil stencil = stencil_among(
      [&](std::uint32_t voxel) { return has_photons(voxel) && media_->represents(voxel, medium); });
  if (stencil.size == 0) {
    stencil = stencil_among(has_photons);
    (stencil.size == 0 ? coverage_.in_empty_voxels : coverage_.mixed) += photons;
  }
  for (const VoxelShare& share : stencil) {
    const double part = share.weight * photons;
    if (part > 0 && light_[share.voxel] == 0) touched_.push_back(share.voxel);
    light_[share.voxel] += part;
  }
}

bool Predictor::full() const {
  return events_.data.size() >= max_entries ||
         events_.rows() * (map_->layout.channels() + 1) >= max_entries;
}

SparseRows<float> Predictor::take() {
  const SparseRows<double> product = product_->of(events_);
  AKTIS_ASSERT(product.rows() == units_.size());
  SparseRows<float> expected;
  for (std::size_t event = 0; event < product.rows(); ++event) {
    const double unit = units_[event] * visibility_unit_;
    for (std::uint64_t i = product.indptr[event]; i < product.indptr[event + 1]; ++i) {
      if (product.data[i] == 0) continue;
      expected.add(product.indices[i], static_cast<float>(product.data[i] * unit));
    }
    expected.end_row();
  }
  events_ = {};
  units_.clear();
  return expected;
}

SparseRows<std::uint64_t> sample_counts(const SparseRows<float>& expected,
                                        std::uint64_t first_event, std::uint64_t seed) {
  constexpr std::uint64_t stream = 0x7072656469637421;  // no photon's history uses this key
  SparseRows<std::uint64_t> counts;
  for (std::size_t row = 0; row < expected.rows(); ++row) {
    for (std::uint64_t i = expected.indptr[row]; i < expected.indptr[row + 1]; ++i) {
      const PhotonId id{expected.indices[i], static_cast<std::uint32_t>(first_event + row)};
      const std::uint64_t count = poisson_number(expected.data[i], [&](std::uint32_t draw) {
        return draw_uniforms(seed ^ stream, id, 0, draw);
      });
      if (count > 0) counts.add(expected.indices[i], count);
    }
    counts.end_row();
  }
  return counts;
}

}  // namespace aktis
