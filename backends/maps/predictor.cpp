#include "backends/maps/predictor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/maps/stencil.hpp"
#include "core/poisson.hpp"

namespace aktis {
namespace {

// Rounding at most doubles an event's light, so a sum stays within the 53 bits of a double.
constexpr int light_bits = 23, visibility_bits = 29;

constexpr std::size_t most_entries = 1 << 23;  ///< of a factor, and of a product
constexpr double most_pieces = 1 << 16;        ///< of a deposit

/// The power of 2 in which `largest` has `bits` bits.
double unit_for(double largest, int bits) {
  return largest > 1e-100 ? std::ldexp(1.0, std::ilogb(largest) + 1 - bits) : 1;
}

}  // namespace

Predictor::Predictor(const std::string& backend, const LightMap& map, Lookup lookup)
    : map_(&map), lookup_(lookup), light_(map.layout.grid.voxels()) {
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

void Predictor::add_event(const std::vector<Deposit>& deposits) {
  const Vec3d size = map_->layout.grid.voxel_size();
  for (const Deposit& deposit : deposits) {
    const Vec3d way = deposit.end - deposit.start;
    const double voxels = norm(Vec3d{way.x / size.x, way.y / size.y, way.z / size.z});
    const int pieces = static_cast<int>(std::min(4 * voxels, most_pieces)) + 1;
    photons_ += deposit.photons;
    for (int i = 0; i < pieces; ++i) {
      add_point(fma((i + 0.5) / pieces, way, deposit.start), deposit.photons / pieces);
    }
  }
  std::sort(lit_.begin(), lit_.end());
  double total = 0;
  for (const std::uint32_t voxel : lit_) total += light_[voxel];
  units_.push_back(unit_for(total, light_bits));
  for (const std::uint32_t voxel : lit_) {
    events_.add(voxel, std::rint(std::exchange(light_[voxel], 0) / units_.back()));
  }
  events_.end_row();
  lit_.clear();
}

void Predictor::add_point(const Vec3d& point, double photons) {
  const VoxelGrid& grid = map_->layout.grid;
  const auto has_light = [&](std::uint32_t voxel) { return map_->rows.photons[voxel] > 0; };
  Stencil stencil;
  if (grid.contains(point) && lookup_ == Lookup::interpolated) {
    stencil = stencil_at(grid, point, has_light);
  } else if (grid.contains(point) && has_light(voxel_at(grid, point))) {
    stencil.shares[stencil.size++] = {voxel_at(grid, point), 1};
  }
  if (stencil.size == 0) unmapped_ += photons;
  for (const VoxelShare& share : stencil) {
    const double part = share.weight * photons;
    if (part > 0 && light_[share.voxel] == 0) lit_.push_back(share.voxel);
    light_[share.voxel] += part;
  }
}

bool Predictor::full() const {
  return events_.data.size() >= most_entries ||
         events_.rows() * (map_->layout.channels() + 1) >= most_entries;
}

SparseRows<float> Predictor::take() {
  const SparseRows<double> product = product_->of(events_);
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
