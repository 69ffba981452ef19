#include "backends/maps/make/region_sampler.hpp"

#include <algorithm>
#include <numeric>

namespace aktis {

RegionTrial::RegionTrial(const RegionBox& last, const std::vector<double>& lengths)
    : max_length(*std::max_element(lengths.begin(), lengths.end())) {
  if (max_length == 0) return;
  const double mean =
      std::accumulate(lengths.begin(), lengths.end(), 0.0) / static_cast<double>(lengths.size());
  points = mean * last.areas / 4 / last.volumes;  // Cauchy: the mean length is 4 V / S
  lines = mean / max_length;
}

}  // namespace aktis
