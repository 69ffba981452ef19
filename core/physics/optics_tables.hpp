// Flattens materials, surfaces and spectra into the arrays that an OpticsView reads.
#pragma once

#include <cstring>
#include <type_traits>
#include <vector>

#include "core/model/run_settings.hpp"
#include "core/physics/surfaces/surface.hpp"

namespace aktis {

/// Geant4's group velocity in mm/ns, c / (n + dn / d ln E) and at most c / n. Its points lie at the
/// first energy, in the middle of each interval but the last, and at the last energy.
Curve group_velocity(const Curve& refractive_index);

class OpticsTables {
 public:
  /// Throws InputError if the tables would be too large, or a surface is unmodelled.
  OpticsTables(const std::vector<Material>& materials, const std::vector<Surface>& surfaces,
               Velocity velocity, bool weighted = false);
  /// Tables without materials, to which sources add their spectra.
  OpticsTables() : OpticsTables({}, {}, Velocity::phase) {}

  /// Whether transport needs anything that BasicOptics lacks.
  bool needs_full_optics() const { return needs_full_optics_; }
  /// Whether more than one photon can come out of a shifter.
  bool has_secondaries() const { return has_secondaries_; }

  /// If `binned`, the density is uniform between two points, at their mean.
  SpectrumRef add_spectrum(const Curve& density, bool binned = false);
  SpectrumRef add_spectrum(const EmissionSpectrum& spectrum);

  // The next four are for a surface model's `add_to`.

  /// The curve must be constant, or one of those that the model's `fields` declares, since only
  /// their points are on the grid.
  CurveRef add_curve(const Curve& curve);
  /// Returns the shifter's index among the components.
  std::uint32_t add_shifter(const Reemission& shifter);
  void set_default_record(const DefaultSurfaceRecord& record) { default_surfaces_.back() = record; }

  /// Returns the offset for OpticsView::record. Consecutive records of one type form an array.
  template <class Record>
  std::uint32_t add_record(const Record& record) {
    static_assert(std::is_trivially_copyable_v<Record> && alignof(Record) <= 16);
    const std::size_t offset = records_.size() + (0 - records_.size()) % alignof(Record);
    AKTIS_EXPECT(offset < none);
    records_.resize(offset + sizeof(Record));
    std::memcpy(&records_[offset], &record, sizeof(Record));
    return static_cast<std::uint32_t>(offset);
  }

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
    view.default_surfaces = place("default surfaces", default_surfaces_);
    view.options = place("component options", options_);
    view.surfaces = place("surfaces", surfaces_);
    view.records = place("surface records", records_);
    return view;
  }

 private:
  void build_grid(std::vector<float> points);
  CurveRef add_length(const std::optional<Curve>& length);
  void add_medium(const Material& material, const Curve& velocity);
  void add_surface(const Surface& surface);

  OpticsView scalars_;
  bool needs_full_optics_ = false, has_secondaries_ = false;
  std::vector<Endpoints> bins_, values_;
  std::vector<std::uint32_t> guide_;
  std::vector<SpectrumPiece> pieces_;
  std::vector<MediumRecord> media_;
  std::vector<ComponentRecord> components_;
  std::vector<DefaultSurfaceRecord> default_surfaces_;
  std::vector<ComponentOptions> options_;
  std::vector<SurfaceRef> surfaces_;
  std::vector<unsigned char> records_;
};

/// The `place` for a view that is used on the host: it leaves each array where it is.
struct InPlace {
  template <class T>
  const T* operator()(const char* /*label*/, const std::vector<T>& values) const {
    return values.data();
  }
};

}  // namespace aktis
