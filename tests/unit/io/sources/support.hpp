// Reads steps and photons by the name of their file.
#pragma once

#include "io/sources/column_file.hpp"
#include "io/sources/source_files.hpp"

namespace aktis::test {

inline Steps read_steps(const std::filesystem::path& file, const std::vector<Material>& materials,
                        Warnings& warnings) {
  return aktis::read_steps(*open_columns(file, "steps"), materials, warnings);
}

inline PhotonList read_photons(const std::filesystem::path& file, Warnings& warnings) {
  return aktis::read_photons(*open_columns(file, "photons"), warnings);
}

}  // namespace aktis::test
