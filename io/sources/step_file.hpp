// Particles' steps in an HDF5, NumPy or text file. docs/reference/sources.md has the columns.
#pragma once

#include <filesystem>
#include <vector>

#include "core/base/error.hpp"
#include "core/model/material.hpp"
#include "core/model/source.hpp"

namespace aktis {

class ColumnFile;

/// Throws InputError, which names a row that is at fault.
Steps read_steps(const ColumnFile& file, const std::vector<Material>& materials,
                 Warnings& warnings);

/// Writes text if the name ends in ".csv", and else HDF5. Reading gives the same bits again. The
/// file appears only once it is complete.
void write_steps(const std::filesystem::path& file, const Steps& steps,
                 const std::vector<Material>& materials);

}  // namespace aktis
