// Flattens materials, surfaces and spectra into the arrays that an OpticsView reads.
#pragma once

#include <vector>

#include "core/model/run_settings.hpp"
#include "core/physics/optics_view.hpp"

namespace aktis {

/// Geant4's group velocity in mm/ns, c / (n + dn / d ln E) and at most c / n. Its points lie at the
/// first energy, in the middle of each interval but the last, and at the last energy.
Curve group_velocity(const Curve& refractive_index);

class OpticsTables {
 public:
  /// Throws InputError if the tables would be too large, or a surface is unmodelled.
  OpticsTables(const std::vector<Material>& materials, const std::vector<Surface>& surfaces,
               Velocity velocity, bool weighted = false);

  /// Whether a step needs more than the basic models: default surfaces, Rayleigh scattering and
  /// re-emission of one photon, without weights.
  bool needs_full_optics() const { return needs_full_; }
  /// Whether more than one photon can come out of a shifter.
  bool has_secondaries() const { return multiplies_; }

  /// If `binned`, the density is uniform between two points, with their mean.
  SpectrumRef add_spectrum(const Curve& density, bool binned = false);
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
    view.details = place("component details", details_);
    view.models = place("surface models", models_);
    view.geant4 = place("Geant4 surfaces", geant4_);
    view.films = place("thin films", films_);
    view.rows = place("angle tables", rows_);
    return view;
  }

 private:
  void lay_grid(std::vector<float> points);
  CurveRef add_curve(const Curve& curve);
  CurveRef add_length(const std::optional<Curve>& length);
  void add_medium(const Material& material, const Curve& velocity);
  std::uint32_t add_component(const Reemission& component);
  void add_mie(const Mie& mie);
  SurfaceModel add_model(const Surface& surface);
  std::uint32_t add_rows(const AngleTable& table);
  Geant4Record geant4_record(const Geant4Surface& surface);

  OpticsView scalars_;
  bool needs_full_ = false, multiplies_ = false;
  std::vector<Span> bins_, values_;
  std::vector<std::uint32_t> guide_;
  std::vector<SpectrumPiece> pieces_;
  std::vector<MediumRecord> media_;
  std::vector<ComponentRecord> components_;
  std::vector<SurfaceRecord> surfaces_;
  std::vector<ComponentDetail> details_;
  std::vector<SurfaceModel> models_;
  std::vector<Geant4Record> geant4_;
  std::vector<FilmRecord> films_;
  std::vector<AngleRecord> rows_;
};

/// Leaves each array where it is, for use on the host.
struct InPlace {
  template <class T>
  const T* operator()(const char* /*label*/, const std::vector<T>& values) const {
    return values.data();
  }
};

}  // namespace aktis
