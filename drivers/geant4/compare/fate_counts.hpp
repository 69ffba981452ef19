// What became of the photons in one of the two programs.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/process.hpp"

namespace aktis::compare {

/// A sum over primary photons, each of which may add several once it has secondaries.
class CorrelatedCount {
 public:
  /// Adds to the share of this primary. Primaries come one after another.
  void add(std::uint64_t primary, std::uint64_t amount = 1);
  /// For a sum whose shares are not known.
  static CorrelatedCount of(std::uint64_t sum);

  std::uint64_t sum() const { return sum_; }
  /// The size of the share to which a unit belongs, on average: 1 without secondaries. The sum's
  /// variance is at most this many times a Poisson count's.
  double dispersion() const;

 private:
  std::uint64_t sum_ = 0, squares_ = 0;
  std::uint64_t primary_ = 0, share_ = 0;
};

struct HitPoint {
  double time = 0;
  float wavelength = 0;
  Vec3f position, direction;
};

/// All hits, or from one to two million of them that are evenly spread.
class HitSample {
 public:
  void add(const HitPoint& hit);
  const std::vector<HitPoint>& hits() const { return hits_; }

 private:
  std::vector<HitPoint> hits_;
  std::uint64_t seen_ = 0, stride_ = 1;
};

struct FateCounts {
  std::uint64_t photons = 0;
  CorrelatedCount secondaries;
  std::array<CorrelatedCount, fate_count> fates;  ///< by Process
  std::map<std::string, CorrelatedCount> detected_by_volume;
  HitSample sample;
  double seconds = 0;
};

/// The CPU time of this thread so far, which other load on the machine leaves alone.
double thread_seconds();

}  // namespace aktis::compare
