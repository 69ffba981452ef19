// Reads the config's materials and surfaces.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

/// Reads a curve from which wavelengths can be drawn.
Curve read_spectrum(const Node& node, Context& context);

/// Fills a detector's materials and surfaces, and finds them by name.
class Optics {
 public:
  Optics(const Node& root, Context& context, Detector& detector);

  /// Adds a built-in material on its first use, unless the config defines one of that name.
  std::uint32_t material(const Node& name);
  std::uint32_t surface(const Node& name) const { return surfaces_.at(name); }

 private:
  Detector* detector_;
  NameIndex materials_{"material"}, surfaces_{"surface"};
};

}  // namespace aktis::config
