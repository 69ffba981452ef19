// Makes the photons of any sources on the device. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <vector>

#include "backends/transport/emitter.hpp"
#include "core/base/error.hpp"
#include "core/model/source.hpp"

namespace aktis {

struct DeviceScene;

/// Within an event, photons are numbered through the sources in order. Rows of later events than
/// `events` are left out. The stage's scene and tables must outlive the emitter; the sources need
/// not. Throws InputError for a source that cannot shine as it asks to.
std::unique_ptr<Emitter> make_emitter(const DeviceScene& stage, const std::vector<Source>& sources,
                                      std::uint64_t events, Warnings& warnings);

}  // namespace aktis
