// Predicts the hits by event and channel, as the product of the events' light by voxel and a map.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/maps/predict/deposits.hpp"
#include "backends/maps/predict/sparse_product.hpp"
#include "backends/maps/predict/voxel_media.hpp"

namespace aktis {

enum class Lookup { interpolated, nearest };

/// An event's mean numbers of photons: all, and those that the map does not describe.
struct MapCoverage {
  double photons = 0;
  double beyond_grid = 0;      ///< left out
  double in_empty_voxels = 0;  ///< left out, as no voxel around them has photons
  double mixed = 0;            ///< predicted from voxels that mostly hold other media
};

/// Both factors are rounded to whole multiples of a power of 2, so that the product's sums are
/// exact and every backend gives the same bits.
class Predictor {
 public:
  /// `map` and `media` must outlive it.
  Predictor(const std::string& backend, const LightMap& map, VoxelMedia& media, Lookup lookup);

  MapCoverage add_event(const std::vector<Deposit>& deposits);
  /// Whether enough events have been added for one product.
  bool full() const;
  /// Returns the expected hits of the events that were added since the last call.
  SparseRows<float> take();

 private:
  void add_line(const Deposit& deposit);
  /// The point lies in the grid, but for rounding.
  void add_point(const Vec3d& point, double photons, std::uint32_t medium);

  const LightMap* map_;
  VoxelMedia* media_;
  Lookup lookup_;
  double visibility_unit_ = 1;
  std::unique_ptr<SparseProduct> product_;
  std::vector<double> light_;           ///< of the current event, by voxel
  std::vector<std::uint32_t> touched_;  ///< the voxels in which light_ is not 0
  SparseRows<double> events_;           ///< by voxel, in `units_`
  std::vector<double> units_;           ///< by event
  MapCoverage coverage_;                ///< of the current event
  std::vector<double> cuts_;            ///< of the current deposit, as fractions of its length
};

/// A Poisson number for each entry, from the seed, the event and the channel. Zeros are left out.
SparseRows<std::uint64_t> sample_counts(const SparseRows<float>& expected,
                                        std::uint64_t first_event, std::uint64_t seed);

}  // namespace aktis
