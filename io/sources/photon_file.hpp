// Photons from an HDF5, NumPy or text file. docs/reference/sources.md has the columns.
#pragma once

#include "core/base/error.hpp"
#include "core/model/source.hpp"

namespace aktis {

class ColumnFile;

/// The largest cosine between two perpendicular unit vectors that are rounded to three decimals.
inline constexpr double cosine_rounding = 0.002;

/// Throws InputError, which names a row that is at fault.
PhotonList read_photons(const ColumnFile& file, Warnings& warnings);

}  // namespace aktis
