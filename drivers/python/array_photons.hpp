// Photons that stay in the caller's arrays. They are checked once before a run, and converted piece
// by piece on their way to the device.
#pragma once

#include "core/model/photon_list.hpp"
#include "drivers/python/memory_columns.hpp"

namespace aktis::python {

/// As ColumnFile::photons_in_place. The result does not keep the table or its arrays alive.
std::shared_ptr<const PhotonRows> array_photons(const std::shared_ptr<const MemoryColumns>& table);

}  // namespace aktis::python
