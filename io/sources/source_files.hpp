// Photons and particles' steps in an HDF5, NumPy or text file. docs/reference/sources.md has the
// columns.
#pragma once

#include <filesystem>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/material.hpp"
#include "core/model/source.hpp"

namespace aktis {

class ColumnFile;

/// The largest cosine between two perpendicular unit vectors that are rounded to three decimals.
inline constexpr double cosine_rounding = 0.002;

/// Both throw InputError, which names a row that is at fault.
PhotonList read_photons(const ColumnFile& file, Warnings& warnings);
Steps read_steps(const ColumnFile& file, const std::vector<Material>& materials,
                 Warnings& warnings);

/// Writes text if the name ends in ".csv", and else HDF5. Reading gives the same bits again. The
/// file appears only once it is complete.
void write_steps(const std::filesystem::path& file, const Steps& steps,
                 const std::vector<Material>& materials);

}  // namespace aktis
