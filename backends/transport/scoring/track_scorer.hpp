// Keeps the state of each primary photon after every step. The lengths of the tracks must be known
// beforehand, so a batch with tracks is run twice.
#pragma once

#include "backends/transport/scoring/scorer.hpp"
#include "core/base/assert.hpp"

namespace aktis {

class TrackScorer final : public Scorer {
 public:
  struct Hooks {
    PhotonState* points;
    const std::uint32_t* offsets;

    AKTIS_FUNCTION void start(const ScoredPhoton& photon) const { store(photon); }

    AKTIS_FUNCTION void step(const StepStart& /*start*/, const ScoredPhoton& photon) const {
      store(photon);
    }

    AKTIS_FUNCTION void end(const ScoredPhoton& /*photon*/) const {}

    AKTIS_FUNCTION void store(const ScoredPhoton& photon) const {
      if (photon.ancestry.secondary != 0) return;
      const std::uint32_t point = offsets[photon.ancestry.primary] + photon.state.steps;
      AKTIS_ASSERT(point < offsets[photon.ancestry.primary + 1]);
      points[point] = photon.state;
    }
  };

  explicit TrackScorer(const std::string& backend)
      : points_(backend, "track points"), device_offsets_(backend, "track offsets") {}

  /// The index of each track's first point in the next batch, and then the number of all points.
  void set_offsets(std::vector<std::uint32_t> offsets) { offsets_ = std::move(offsets); }

  Hooks begin_batch(std::uint32_t photons) {
    AKTIS_EXPECT(offsets_.size() == std::size_t{photons} + 1);
    return {points_.reserve(offsets_.back()), device_offsets_.upload(offsets_)};
  }

  void end_batch(Batch& batch) override { batch.points = points_.download(offsets_.back()); }

 private:
  std::vector<std::uint32_t> offsets_;
  DeviceArray<PhotonState> points_;
  DeviceArray<std::uint32_t> device_offsets_;
};

}  // namespace aktis
