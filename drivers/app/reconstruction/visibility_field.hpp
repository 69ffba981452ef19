// The visibility of the channels from each voxel: read from a map, or simulated when first needed.
#pragma once

#include <unordered_map>

#include "backends/maps/make/mapper.hpp"
#include "backends/transport/scoring/integer_sums.hpp"

namespace aktis {

struct VoxelRow {
  const MapRows* rows;
  std::size_t row;

  std::uint64_t photons() const { return rows->photons[row]; }
  std::uint64_t first_entry() const { return rows->visibility.indptr[row]; }
  std::uint64_t end_entry() const { return rows->visibility.indptr[row + 1]; }
};

class VisibilityField {
 public:
  virtual ~VisibilityField() = default;

  virtual const MapLayout& layout() const = 0;
  /// The result is valid until `trim_cache` is called.
  virtual VoxelRow row(std::uint32_t voxel) = 0;
  /// Whether a row holds the visibility at its voxel's centre, and not the mean over the voxel.
  virtual bool is_point_sampled() const = 0;
  /// About how many rows a fit should try in order to choose its starting point.
  virtual double start_points() const = 0;
  /// May free memory. No result depends on it.
  virtual void trim_cache() {}
};

class StoredField final : public VisibilityField {
 public:
  explicit StoredField(const LightMap& map) : map_(map) {}

  const MapLayout& layout() const override { return map_.layout; }
  VoxelRow row(std::uint32_t voxel) override { return {&map_.rows, voxel}; }
  bool is_point_sampled() const override { return false; }
  double start_points() const override { return 512; }

 private:
  const LightMap& map_;
};

/// Simulates a point source at each voxel's centre. All points use the same random numbers, so that
/// the noise largely cancels between neighbours.
class LiveField final : public VisibilityField {
 public:
  /// The simulation and the settings must outlive it.
  LiveField(Simulation& simulation, const MapSettings& map, MapLayout layout)
      : layout_(std::move(layout)), mapper_(simulation, map) {}

  const MapLayout& layout() const override { return layout_; }
  bool is_point_sampled() const override { return true; }
  double start_points() const override { return 27; }

  VoxelRow row(std::uint32_t voxel) override {
    auto known = points_.find(voxel);
    if (known == points_.end()) {
      const TalliedVoxels point = mapper_.run_point(voxel);
      add_totals(totals_, point.totals);
      cells_ += point.cells.size();
      known = points_.emplace(voxel, point.rows()).first;
    }
    return {&known->second, 0};
  }

  void trim_cache() override {
    if (cells_ < max_cells) return;
    points_.clear();
    cells_ = 0;
  }

  /// The totals of all that has been simulated.
  const Totals& totals() const { return totals_; }

 private:
  static constexpr std::uint64_t max_cells = 1 << 26;

  MapLayout layout_;
  Mapper mapper_;
  std::unordered_map<std::uint32_t, MapRows> points_;
  std::uint64_t cells_ = 0;
  Totals totals_;
};

}  // namespace aktis
