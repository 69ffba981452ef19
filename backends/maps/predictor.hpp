// Counts for each event and channel, as the product of the events' light in each voxel and a map.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/maps/deposits.hpp"
#include "backends/maps/product.hpp"

namespace aktis {

enum class Lookup { interpolated, nearest };

/// Both factors are rounded to whole multiples of a power of 2, so that the product's sums are
/// exact and every backend gives the same bits.
class Predictor {
 public:
  /// `map` must outlive it.
  Predictor(const std::string& backend, const LightMap& map, Lookup lookup);

  void add_event(const std::vector<Deposit>& deposits);
  /// Whether enough events are in hand for one product.
  bool full() const;
  /// The expected hits of the events in hand, which it then forgets.
  SparseRows<float> take();

  double photons() const { return photons_; }
  /// Those from beyond the grid, or from where it has no light.
  double unmapped_photons() const { return unmapped_; }

 private:
  void add_point(const Vec3d& point, double photons);

  const LightMap* map_;
  Lookup lookup_;
  double visibility_unit_ = 1;
  std::unique_ptr<SparseProduct> product_;
  std::vector<double> light_;       ///< of the open event, by voxel
  std::vector<std::uint32_t> lit_;  ///< where that is not 0
  SparseRows<double> events_;       ///< by voxel, in `units_`
  std::vector<double> units_;       ///< by event
  double photons_ = 0, unmapped_ = 0;
};

/// A Poisson number for each entry, from the seed, the event and the channel. Zeros are left out.
SparseRows<std::uint64_t> sample_counts(const SparseRows<float>& expected,
                                        std::uint64_t first_event, std::uint64_t seed);

}  // namespace aktis
