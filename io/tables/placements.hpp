// Tables of placements: x,y,z, optionally followed by r00,...,r22.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/math/transform.hpp"
#include "io/text/byte_stream.hpp"

namespace aktis {

/// The optional keys of "placements" in the config.
struct PlacementFormat {
  std::optional<double> unit_mm{};
  std::vector<std::string> ignore{};  ///< labels of columns
};

/// At least one placement, each with a true rotation, in the order of the rows. Throws InputError.
std::vector<Transform> read_placements(std::unique_ptr<ByteStream> bytes,
                                       const PlacementFormat& format, Warnings& warnings);

/// Replaces each matrix by the nearest rotation. For a matrix that is far from any, throws
/// InputError at place(its index).
void orthonormalize_placements(std::vector<Transform>& placements,
                               const std::function<std::string(std::size_t)>& place,
                               Warnings& warnings);

}  // namespace aktis
