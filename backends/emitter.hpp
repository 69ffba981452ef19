// Where a run's photons come from. No Kokkos is seen from here.
#pragma once

#include <cstdint>
#include <optional>

#include "core/birth.hpp"
#include "core/emission.hpp"

namespace aktis {

/// In device memory that the Emitter owns, and keeps until its next call.
struct Births {
  const Birth* photons = nullptr;
  const std::int32_t* tracks = nullptr;  ///< of each photon's parent particle; null without any
};

/// The photons of a run are numbered from 0, in the order of their events and then within each.
class Emitter {
 public:
  virtual ~Emitter() = default;

  virtual std::uint64_t events() const = 0;
  /// The number in the run of an event's first photon; for events(), that of all photons.
  virtual std::uint64_t first_of(std::uint64_t event) const = 0;
  virtual PhotonId id(std::uint64_t index) const = 0;
  std::uint64_t photons() const { return first_of(events()); }

  /// Makes the photons [first, first + count). Each depends on the seed and its id alone.
  virtual Births emit(std::uint64_t first, std::uint32_t count) = 0;

  /// Points and beams that are the same in every event, in device memory. Transport makes their
  /// photons itself, which saves their trip through memory, and never calls `emit`.
  virtual std::optional<SourceView> plain_sources() const { return std::nullopt; }
};

}  // namespace aktis
