// Materials from published formulas. docs/reference/materials.md gives their sources and ranges.
#pragma once

#include <optional>
#include <string_view>

#include "core/base/format.hpp"
#include "core/model/material.hpp"

namespace aktis {

/// water, liquid_argon, liquid_xenon, fused_silica, borosilicate, acrylic.
Words builtin_material_names();

/// Each material has a refractive index over its formula's range of validity. The two noble liquids
/// scatter and scintillate; none absorbs.
std::optional<Material> builtin_material(std::string_view name);

}  // namespace aktis
