// Tables of placements: x,y,z, optionally followed by r00,...,r22.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/math/transform.hpp"

namespace aktis {

/// The optional keys of "placements" in the config.
struct PlacementFormat {
  std::optional<double> unit_mm{};
  std::vector<std::string> ignore{};  ///< labels of columns
};

/// At least one placement, each with a true rotation, in the order of the rows. Throws InputError.
std::vector<Transform> read_placements(const std::filesystem::path& file, Warnings& warnings,
                                       const PlacementFormat& format = {});

/// read_placements for a table in memory. `name` is for messages.
std::vector<Transform> parse_placements(std::string text, const std::string& name,
                                        Warnings& warnings, const PlacementFormat& format = {});

/// Replaces each matrix by the nearest rotation. For a matrix that is far from any, throws
/// InputError at place(its index).
void orthonormalize_placements(std::vector<Transform>& placements,
                               const std::function<std::string(std::size_t)>& place,
                               Warnings& warnings);

}  // namespace aktis
