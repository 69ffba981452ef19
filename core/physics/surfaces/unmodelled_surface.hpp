// A placeholder for a surface that Aktis has no model for. It can be stored and replaced, but no
// run starts with it.
#pragma once

#include <string>

#include "core/physics/surfaces/surface_model.hpp"

namespace aktis {

struct UnmodelledSurface {
  std::string kind;  ///< for the message, such as "dielectric_LUT"

  void fields(FieldVisitor& f) { f.name("unmodelled", kind); }
  bool can_detect() const { return false; }
  SurfaceProbabilities approximate(double /*wavelength*/) const { return {}; }

  static constexpr SurfaceSampling sampling = SurfaceSampling::refused;
};

}  // namespace aktis
