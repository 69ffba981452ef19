// Flattens materials, surfaces and spectra into the arrays that an OpticsView reads.
#pragma once

#include <vector>

#include "core/description.hpp"
#include "core/optics.hpp"

namespace aktis {

/// Geant4's group velocity in mm/ns, c / (n + dn / d ln E) and at most c / n. Its points lie at the
/// first energy, in the middle of each interval but the last, and at the last energy.
Curve group_velocity(const Curve& refractive_index);

class OpticsTables {
 public:
  /// Throws InputError if the tables would be too large.
  OpticsTables(const std::vector<Material>& materials, const std::vector<Surface>& surfaces,
               Velocity velocity);

  SpectrumRef add_spectrum(const Curve& density);
  SpectrumRef add_spectrum(const UniformWavelength& range);

  /// `place` takes each array and returns a pointer to where kernels will find it.
  template <class Place>
  OpticsView view(Place&& place) const {
    OpticsView view = scalars_;
    view.bins = place("bins", bins_);
    view.guide = place("bin guide", guide_);
    view.values = place("curve values", values_);
    view.pieces = place("spectra", pieces_);
    view.media = place("media", media_);
    view.components = place("components", components_);
    view.surfaces = place("surfaces", surfaces_);
    return view;
  }

 private:
  void lay_grid(std::vector<float> points);
  CurveRef add_curve(const Curve& curve);
  CurveRef add_length(const std::optional<Curve>& length);

  OpticsView scalars_;
  std::vector<Span> bins_, values_;
  std::vector<std::uint32_t> guide_;
  std::vector<SpectrumPiece> pieces_;
  std::vector<MediumRecord> media_;
  std::vector<ComponentRecord> components_;
  std::vector<SurfaceRecord> surfaces_;
};

/// Leaves each array where it is, for use on the host.
struct InPlace {
  template <class T>
  const T* operator()(const char* /*label*/, const std::vector<T>& values) const {
    return values.data();
  }
};

}  // namespace aktis
