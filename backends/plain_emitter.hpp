// Points and beams that are the same in every event.
#pragma once

#include "backends/emitter.hpp"
#include "backends/stage.hpp"
#include "core/error.hpp"
#include "core/source.hpp"

namespace aktis {

/// It runs no kernel: transport makes these photons itself.
class PlainEmitter final : public Emitter {
 public:
  /// Finds each source's medium.
  PlainEmitter(const Stage& stage, const std::vector<Source>& sources, std::uint64_t events,
               Warnings& warnings);

  std::uint64_t events() const override { return events_; }
  std::uint64_t first_of(std::uint64_t event) const override { return event * births_.per_event; }
  PhotonId id(std::uint64_t index) const override;
  Births emit(std::uint64_t first, std::uint32_t count) override;

 private:
  std::uint64_t events_;
  DeviceTables tables_;
  Births births_;
};

}  // namespace aktis
