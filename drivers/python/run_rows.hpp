// The rows of a run, gathered in memory.
#pragma once

#include "backends/readout/digitizer.hpp"
#include "drivers/python/array.hpp"

namespace aktis::python {

class RunRows {
 public:
  RunRows(const Keep& keep, const ReadoutKeep& readout) : keep_(keep), readout_(readout) {}

  void add(const Batch& batch);
  void add(const Digitized& rows);
  /// The groups hits, initial, final, tracks, photoelectrons and signals, as far as they are kept.
  Arrays take();

 private:
  struct HitPiles {
    GrowingArray<std::uint32_t> event, secondary, channel, flags;
    GrowingArray<std::uint64_t> photon;
    GrowingArray<double> time;
    GrowingArray<float> wavelength, weight;
    GrowingArray<Vec3f> position, direction;
    GrowingArray<std::int32_t> track;
  };
  struct PhotoelectronPiles {
    GrowingArray<std::uint32_t> event, secondary, channel, flags;
    GrowingArray<std::uint64_t> photon;
    GrowingArray<double> time;
    GrowingArray<float> charge;
  };
  struct SignalPiles {
    GrowingArray<std::uint32_t> event, channel, flags;
    GrowingArray<double> time, charge;
    GrowingArray<std::uint64_t> count;
  };

  Keep keep_;
  ReadoutKeep readout_;
  HitPiles hits_;
  PhotoelectronPiles photoelectrons_;
  SignalPiles signals_;
  GrowingArray<PhotonId> ids_, point_ids_;
  GrowingArray<PhotonState> initial_, final_, points_;
};

}  // namespace aktis::python
