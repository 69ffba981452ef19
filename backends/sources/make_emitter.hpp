// The Emitter for any mix of sources. This header does not include Kokkos.
#pragma once

#include <memory>
#include <vector>

#include "backends/transport/emitter.hpp"
#include "core/base/error.hpp"
#include "core/model/source.hpp"

namespace aktis {

struct DeviceScene;

/// Within an event, photons are numbered through the sources in order. Rows of events from `events`
/// on are ignored. The scene and its device tables must outlive the emitter; the sources need not.
/// Throws InputError for a source whose light cannot be made.
std::unique_ptr<Emitter> make_emitter(const DeviceScene& device, const std::vector<Source>& sources,
                                      std::uint64_t events, Warnings& warnings);

}  // namespace aktis
