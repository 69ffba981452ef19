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
    Pile<std::uint32_t> event, secondary, channel, flags;
    Pile<std::uint64_t> photon;
    Pile<double> time;
    Pile<float> wavelength, weight;
    Pile<Vec3f> position, direction;
    Pile<std::int32_t> track;
  };
  struct PhotoelectronPiles {
    Pile<std::uint32_t> event, secondary, channel, flags;
    Pile<std::uint64_t> photon;
    Pile<double> time;
    Pile<float> charge;
  };
  struct SignalPiles {
    Pile<std::uint32_t> event, channel, flags;
    Pile<double> time, charge;
    Pile<std::uint64_t> count;
  };

  Keep keep_;
  ReadoutKeep readout_;
  HitPiles hits_;
  PhotoelectronPiles photoelectrons_;
  SignalPiles signals_;
  Pile<PhotonId> ids_, point_ids_;
  Pile<PhotonState> initial_, final_, points_;
};

}  // namespace aktis::python
