// Points, beams, cones and discs.
#pragma once

#include <deque>

#include "backends/device/device_scene.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/locator_kernel.hpp"
#include "backends/sources/source_records.hpp"

namespace aktis {

/// What a source has beyond its SourceRecord.
struct LampRecord {
  PulseRecord pulse;
  EmissionCone cone;
  bool has_cone = false;
  double radius = 0;
  Vec3d centre, axis;        ///< of the disc
  LocatorGrid locator_grid;  ///< likewise
};

struct EmitLamps {
  GeometryView geometry;
  OpticsView spectra;
  std::uint64_t seed;
  SourceView sources;
  const LampRecord* lamps;
  EvenRange range;
  Outlet outlet;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const PhotonId own = range.at(i), id = outlet.id(own.event, own.photon);
    const SourceRecord& source = sources.of(own.photon);
    const LampRecord& lamp = lamps[&source - sources.records];
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    Primary birth{source.position,
                  source.time,
                  lamp.has_cone ? with_polarization(lamp.cone.sample(source.direction, u),
                                                    source.polarization)
                                : emitted_light(source, u),
                  spectra.sample(source.spectrum, u.d),
                  source.volume,
                  source.medium,
                  id.event,
                  id.photon};
    if (lamp.radius > 0 || lamp.pulse.shape != Pulse::Shape::instant) {
      const Uniforms more = draw_uniforms(seed, id, 0, 1);
      birth.time += lamp.pulse.sample(spectra, more.open, more.c);
      if (lamp.radius > 0) {
        const Vec3d point = lamp.centre + point_in_disc(lamp.axis, lamp.radius, more.a, more.b);
        const Location at = lamp.locator_grid.find(geometry, point, source.direction);
        birth.position = at.position;
        birth.volume = lamp.locator_grid.start_volume(geometry, at);
        birth.medium = at.medium;
      }
    }
    outlet.put(birth);
  }
};

/// Any number of such sources in a row, for one kernel.
template <class Space>
class Lamps final : public LightPart {
 public:
  Lamps(const DeviceScene& stage, const std::vector<const Source*>& sources, std::uint64_t events,
        Warnings& warnings)
      : stage_(stage) {
    OpticsTables spectra = empty_spectrum_tables();
    std::vector<SourceRecord> records;
    std::vector<LampRecord> lamps;
    for (const Source* source : sources) {
      records.push_back(source_record(stage.scene->data(), *source, spectra, warnings));
      records.back().end = counts_.each += source->photons;
      lamps.emplace_back().pulse = add_pulse(source->pulse, spectra);
      if (const auto* lamp = std::get_if<DiscOrCone>(&source->kind)) {
        shape(*source, *lamp, records.back().position, events, lamps.back());
      }
    }
    sources_ = {uploads_("sources", records), static_cast<std::uint32_t>(records.size())};
    lamps_ = uploads_("lamps", lamps);
    spectra_ = spectra.view(uploads_);
  }

  const EventCounts& counts() const override { return counts_; }

  void emit(std::uint64_t first, std::uint32_t count, const Outlet& outlet) override {
    Kokkos::parallel_for("aktis::emit from lamps", range_policy(space_, count),
                         EmitLamps{stage_.geometry, spectra_, stage_.seed, sources_, lamps_,
                                   EvenRange(first, counts_.each), outlet});
  }

 private:
  /// `centre` differs from the source's position if that lies on a face.
  void shape(const Source& source, const DiscOrCone& lamp, const Vec3d& centre,
             std::uint64_t events, LampRecord& record) {
    record.cone = cone_of(lamp);
    record.has_cone = true;
    record.radius = lamp.radius;
    if (lamp.radius == 0) return;
    // Lifted off that face, a disc may lie in clear cells.
    record.axis = source.direction.value_or(Vec3d{0, 0, 1});
    const double lift = centre == source.position ? 0 : 4 * surface_tolerance(stage_.geometry);
    record.centre = fma(lift, record.axis, source.position);
    Bounds box;
    for (const Vec3d& corner : bounding_points(source)) box.add(fma(lift, record.axis, corner));
    record.locator_grid = survey(space_, stage_, box,
                                 static_cast<double>(source.photons) * static_cast<double>(events),
                                 cells_.emplace_back("atlas"));
  }

  Space space_;
  DeviceScene stage_;
  DeviceTables uploads_{backend_name<Space>()};
  std::deque<Buffer<LocatorCell, Space>> cells_;
  EventCounts counts_;
  SourceView sources_;
  const LampRecord* lamps_ = nullptr;
  OpticsView spectra_;
};

}  // namespace aktis
