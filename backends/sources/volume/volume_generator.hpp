// The generator of volume sources: isotropic light, uniform in a solid or a medium.
#pragma once

#include <algorithm>

#include "backends/device/memory/buffers.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/source_records.hpp"
#include "backends/sources/volume/region_cover.hpp"

namespace aktis {

/// Each thread makes `rows` photons, with one try in each pass of its loop. So the threads of a
/// warp do not wait for the one whose photon takes the most tries.
struct EmitFromVolume {
  static constexpr std::uint32_t row = 32, max_tries = 32000;

  RegionView region;
  OpticsView spectra;
  std::uint64_t seed;
  SourceRecord source;
  PulseRecord pulse;
  UniformRange range;
  PrimaryWriter writer;
  std::uint32_t photons, rows;

  std::uint32_t threads() const { return ((photons - 1) / (rows * row) + 1) * row; }

  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread / row * rows * row, end = min(first + rows * row, photons);
    AKTIS_NO_UNROLL
    for (std::uint32_t i = first + thread % row, tries = 0; i < end;) {
      const PhotonId own = range.at(i), id = writer.id(own.event, own.photon);
      const auto draw = [&](std::uint32_t block) { return draw_uniforms(seed, id, 0, 2 + block); };
      Location at;
      if (!region.try_point(draw, tries++, at)) at.volume = none;
      const bool done = at.volume != none || tries == max_tries;
      if (done) emit_at(at, id);
      // A compiler that saw the same branch twice would make an inner loop of the tries.
      const auto step = static_cast<std::uint32_t>(hide_from_optimizer(done ? 1.0 : 0.0));
      i += step * row;
      tries *= 1 - step;
    }
  }

  AKTIS_FUNCTION void emit_at(const Location& at, const PhotonId& id) const {
    double time = source.time;
    if (pulse.shape != Pulse::Shape::instant) {
      const Uniforms more = draw_uniforms(seed, id, 0, 1);
      time += pulse.sample(spectra, more.open, more.c);
    }
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    writer.put({at.position, time, emitted_light(source, u), spectra.sample(source.spectrum, u.d),
                at.volume, at.medium, id.event, id.photon});
  }
};

template <class Space>
class VolumeGenerator final : public PrimaryGenerator {
 public:
  VolumeGenerator(const DeviceScene& device, const Source& source, const VolumeSource& volume)
      : PrimaryGenerator(device) {
    counts_.each = source.photons;
    region_ =
        cover_region(device.scene->data(), volume, source.where).view(device.geometry, tables_);
    OpticsTables spectra;
    source_.time = source.time;
    source_.spectrum = spectra.add_spectrum(source.wavelength);
    source_.polarization = cast<float>(source.polarization.value_or(Vec3d{}));
    pulse_ = add_pulse(source.pulse, spectra);
    spectra_ = spectra.view(tables_);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    constexpr std::uint32_t least_threads = 1U << 18U, most_rows = 16;
    const EmitFromVolume kernel{
        region_, spectra_, device_.seed,
        source_, pulse_,   UniformRange(first, counts_.each),
        writer,  count,    std::clamp(count / least_threads, 2U, most_rows)};
    Kokkos::parallel_for("aktis::emit from a region",
                         range_policy<Space, NavigationBounds>(space_, kernel.threads()), kernel);
  }

 private:
  Space space_;
  RegionView region_;
  SourceRecord source_;
  PulseRecord pulse_;
  OpticsView spectra_;
};

}  // namespace aktis
