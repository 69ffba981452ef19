// Lists the curves of a material or a surface, whatever its models.
#pragma once

#include <string>
#include <vector>

#include "core/model/material.hpp"

namespace aktis {

/// A curve that is looked up at a photon's wavelength, so not a spectrum.
struct NamedCurve {
  std::string key;  ///< its path in the config, below the material or surface
  const Curve* curve;
};

std::vector<NamedCurve> named_curves(const Material& material);
std::vector<NamedCurve> named_curves(const Surface& surface);

/// The curves by which a surface detects: one, or one for each row of a table by angle.
std::vector<const Curve*> efficiencies(const Surface& surface);
std::vector<Curve*> efficiencies(Surface& surface);

}  // namespace aktis
