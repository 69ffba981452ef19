// The generator of volume sources: isotropic light, uniform in a solid or a medium.
#pragma once

#include "backends/device/memory/buffers.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/region_sampler.hpp"
#include "backends/sources/source_records.hpp"

namespace aktis {

/// Measures trial lines within a region.
struct TryLines {
  RegionSampler region;
  double* lengths;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    Location end;
    lengths[i] = region.trace_trial_line(i, 1e300, end);
  }
};

struct EmitFromVolume {
  RegionSampler region;
  OpticsView spectra;
  std::uint64_t seed;
  SourceRecord source;
  PulseRecord pulse;
  UniformRange range;
  PrimaryWriter writer;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const PhotonId own = range.at(i), id = writer.id(own.event, own.photon);
    const auto draw = [&](std::uint32_t block) { return draw_uniforms(seed, id, 0, block); };
    const Location at = region.sample([&](std::uint32_t block) { return draw(2 + block); });
    double time = source.time;
    if (pulse.shape != Pulse::Shape::instant) {
      const Uniforms more = draw(1);
      time += pulse.sample(spectra, more.open, more.c);
    }
    const Uniforms u = draw(0);
    writer.put({at.position, time, emitted_light(source, u), spectra.sample(source.spectrum, u.d),
                at.volume, at.medium, id.event, id.photon});
  }
};

template <class Space>
class VolumeGenerator final : public PrimaryGenerator {
 public:
  VolumeGenerator(const DeviceScene& device, const Source& source, const VolumeSource& volume,
                  std::uint64_t events)
      : PrimaryGenerator(device) {
    counts_.each = source.photons;
    const SceneData& scene = device.scene->data();
    const std::vector<RegionBox> boxes =
        tightened(scene, region_boxes(scene, volume, source.where));
    Bounds bounds;
    for (const RegionBox& box : boxes) bounds.add(box.world_bounds());
    const double photons = static_cast<double>(source.photons) * static_cast<double>(events);
    region_ = {device.geometry, build_locator(bounds, 2 * photons), tables_("region", boxes),
               static_cast<std::uint32_t>(boxes.size()), volume.medium.value_or(none)};
    // A few lines can show that point sampling works; line sampling needs their maximum too.
    if (RegionTrial(boxes.back(), try_lines(1 << 10)).points < 0.25) {
      // Each photon will take many tries, which pay for a finer locator grid.
      region_.locator_grid = build_locator(bounds, 32 * photons + (1 << 18));
      region_.max_length = RegionTrial(boxes.back(), try_lines(1 << 15)).choose(source.where);
    }
    OpticsTables spectra;
    source_.time = source.time;
    source_.spectrum = spectra.add_spectrum(source.wavelength);
    source_.polarization = cast<float>(source.polarization.value_or(Vec3d{}));
    pulse_ = add_pulse(source.pulse, spectra);
    spectra_ = spectra.view(tables_);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    Kokkos::parallel_for("aktis::emit from a region", range_policy(space_, count),
                         EmitFromVolume{region_, spectra_, device_.seed, source_, pulse_,
                                        UniformRange(first, counts_.each), writer});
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
  RegionSampler region_;
  SourceRecord source_;
  PulseRecord pulse_;
  OpticsView spectra_;
};

}  // namespace aktis
