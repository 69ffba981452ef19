// The closed surfaces that make up a mesh, and which of them are cavities.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// The indices of the triangles of one connected surface.
using Shell = std::vector<std::uint32_t>;

/// Splits a welded mesh into shells, and flips triangles so that each is wound consistently.
std::vector<Shell> wind_shells(Mesh& mesh);

/// For each consistently wound shell, whether it faces the wrong way. One that lies wholly inside a
/// body is a cavity and should face inwards; all others should face outwards.
std::vector<bool> misdirected_shells(const Mesh& mesh, const std::vector<Shell>& shells);

}  // namespace aktis
