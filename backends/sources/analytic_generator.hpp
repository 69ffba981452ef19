// The generator of analytic sources: points, beams, cones and discs.
#pragma once

#include "backends/device/kokkos_ext.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/source_records.hpp"

namespace aktis {

/// The pulse and the shape of an analytic source, which its SourceRecord does not hold.
struct AnalyticRecord {
  PulseRecord pulse;
  EmissionCone cone;
  bool has_cone = false;
  double radius = 0;
  Vec3d centre, axis;        ///< of the disc
  LocatorGrid locator_grid;  ///< covers the disc
};

struct EmitAnalytic {
  GeometryView geometry;
  OpticsView spectra;
  std::uint64_t seed;
  SourceView sources;
  const AnalyticRecord* shapes;
  UniformRange range;
  PrimaryWriter writer;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const PhotonId own = range.at(i), id = writer.id(own.event, own.photon);
    const SourceRecord& source = sources.of(own.photon);
    const AnalyticRecord& shape = shapes[&source - sources.records];
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    Primary primary{source.position,
                    source.time,
                    shape.has_cone ? with_polarization(shape.cone.sample(source.direction, u),
                                                       source.polarization)
                                   : emitted_light(source, u),
                    spectra.sample(source.spectrum, u.d),
                    source.volume,
                    source.medium,
                    id.event,
                    id.photon};
    if (shape.radius > 0 || shape.pulse.shape != Pulse::Shape::instant) {
      const Uniforms more = draw_uniforms(seed, id, 0, 1);
      primary.time += shape.pulse.sample(spectra, more.open, more.c);
      if (shape.radius > 0) {
        const Vec3d point = shape.centre + point_in_disc(shape.axis, shape.radius, more.a, more.b);
        const Location at = shape.locator_grid.find(geometry, point, source.direction);
        primary.position = at.position;
        primary.volume = shape.locator_grid.start_volume(geometry, at);
        primary.medium = at.medium;
      }
    }
    writer.put(primary);
  }
};

/// Makes the photons of consecutive analytic sources with one kernel.
template <class Space>
class AnalyticGenerator final : public PrimaryGenerator {
 public:
  AnalyticGenerator(const DeviceScene& device, const std::vector<const Source*>& sources,
                    std::uint64_t events, Warnings& warnings)
      : PrimaryGenerator(device) {
    OpticsTables spectra;
    std::vector<SourceRecord> records;
    std::vector<AnalyticRecord> shapes;
    for (const Source* source : sources) {
      records.push_back(source_record(device.scene->data(), *source, spectra, warnings));
      records.back().end = counts_.each += source->photons;
      shapes.emplace_back().pulse = add_pulse(source->pulse, spectra);
      if (const auto* shape = std::get_if<DiscOrCone>(&source->kind)) {
        set_shape(*source, *shape, records.back().position, events, shapes.back());
      }
    }
    sources_ = {tables_("sources", records), static_cast<std::uint32_t>(records.size())};
    shapes_ = tables_("source shapes", shapes);
    spectra_ = spectra.view(tables_);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    Kokkos::parallel_for("aktis::emit from analytic sources", range_policy(space_, count),
                         EmitAnalytic{device_.geometry, spectra_, device_.seed, sources_, shapes_,
                                      UniformRange(first, counts_.each), writer});
  }

 private:
  /// Sets the cone and the disc of `record`. `centre` is the located position of the source, which
  /// differs from the given one if that lies on a face.
  void set_shape(const Source& source, const DiscOrCone& shape, const Vec3d& centre,
                 std::uint64_t events, AnalyticRecord& record) {
    const double sin = sincos_degrees(shape.half_angle / (shape.lambertian ? 1 : 2)).sin;
    record.cone = {static_cast<float>((shape.lambertian ? 1 : 2) * sin * sin), shape.lambertian};
    record.has_cone = true;
    record.radius = shape.radius;
    if (shape.radius == 0) return;
    // A disc on a face is lifted off it, so that the locator's cells around it hold no face.
    record.axis = source.direction.value_or(Vec3d{0, 0, 1});
    const double lift = centre == source.position ? 0 : 4 * surface_tolerance(device_.geometry);
    record.centre = fma(lift, record.axis, source.position);
    Bounds box;
    for (const Vec3d& corner : bounding_points(source)) box.add(fma(lift, record.axis, corner));
    record.locator_grid =
        build_locator(box, static_cast<double>(source.photons) * static_cast<double>(events));
  }

  Space space_;
  SourceView sources_;
  const AnalyticRecord* shapes_ = nullptr;
  OpticsView spectra_;
};

}  // namespace aktis
