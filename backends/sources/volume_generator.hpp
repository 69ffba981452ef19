// Isotropic light, uniform in a solid or a medium.
#pragma once

#include "backends/device/device_scene.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/locator_kernel.hpp"
#include "backends/sources/region_sampler.hpp"
#include "backends/sources/source_records.hpp"

namespace aktis {

/// The same lines for every seed.
struct TryLines {
  Region region;
  double* lengths;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    Location end;
    lengths[i] =
        region.follow(draw_uniforms(0, {i}, 0, 0), draw_uniforms(0, {i}, 0, 1), 1e300, end);
  }
};

struct EmitFill {
  Region region;
  OpticsView spectra;
  std::uint64_t seed;
  SourceRecord source;
  PulseRecord pulse;
  EvenRange range;
  Outlet outlet;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const PhotonId own = range.at(i), id = outlet.id(own.event, own.photon);
    const auto draw = [&](std::uint32_t block) { return draw_uniforms(seed, id, 0, block); };
    const Location at = region.sample([&](std::uint32_t block) { return draw(2 + block); });
    double time = source.time;
    if (pulse.shape != Pulse::Shape::instant) {
      const Uniforms more = draw(1);
      time += pulse.sample(spectra, more.open, more.c);
    }
    const Uniforms u = draw(0);
    outlet.put({at.position, time, emitted_light(source, u), spectra.sample(source.spectrum, u.d),
                at.volume, at.medium, id.event, id.photon});
  }
};

template <class Space>
class FillLight final : public LightPart {
 public:
  FillLight(const DeviceScene& stage, const Source& source, const VolumeSource& fill,
            std::uint64_t events)
      : seed_(stage.seed), counts_{source.photons} {
    const std::vector<RegionBox> boxes = region_boxes(stage.scene->data(), fill, source.where);
    const double photons = static_cast<double>(source.photons) * static_cast<double>(events);
    region_ = {stage.geometry, survey(space_, stage, bounds_of(boxes), 2 * photons, cells_),
               uploads_("region", boxes), static_cast<std::uint32_t>(boxes.size()),
               fill.medium.value_or(none)};
    // A few lines show that a region is bulky. Otherwise the longest line must be known too.
    if (RegionTrial(boxes.back(), try_lines(1 << 10)).points < 0.25) {
      // Each photon will take many tries, which pay for a finer atlas.
      region_.locator_grid =
          survey(space_, stage, bounds_of(boxes), 32 * photons + (1 << 18), cells_);
      region_.reach = RegionTrial(boxes.back(), try_lines(1 << 15)).choose(source.where);
    }
    OpticsTables spectra = empty_spectrum_tables();
    source_.time = source.time;
    source_.spectrum = add_wavelength(source, spectra);
    source_.polarization = cast<float>(source.polarization.value_or(Vec3d{}));
    pulse_ = add_pulse(source.pulse, spectra);
    spectra_ = spectra.view(uploads_);
  }

  const EventCounts& counts() const override { return counts_; }

  void emit(std::uint64_t first, std::uint32_t count, const Outlet& outlet) override {
    Kokkos::parallel_for("aktis::emit from a region", range_policy(space_, count),
                         EmitFill{region_, spectra_, seed_, source_, pulse_,
                                  EvenRange(first, counts_.each), outlet});
  }

 private:
  std::vector<double> try_lines(std::uint32_t count) const {
    Buffer<double, Space> lengths("lengths of lines");
    Kokkos::parallel_for("aktis::try lines", range_policy(space_, count),
                         TryLines{region_, lengths.reserve(count)});
    const Column<double> column = lengths.download(space_, count);
    return {column.begin(), column.end()};
  }

  Space space_;
  DeviceTables uploads_{backend_name<Space>()};
  Buffer<LocatorCell, Space> cells_{"atlas"};
  std::uint64_t seed_;
  EventCounts counts_;
  Region region_;
  SourceRecord source_;
  PulseRecord pulse_;
  OpticsView spectra_;
};

}  // namespace aktis
