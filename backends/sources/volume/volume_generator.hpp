// The generator of volume sources: isotropic light, uniform in a solid or a medium.
#pragma once

#include <algorithm>

#include "backends/device/memory/buffers.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/source_records.hpp"
#include "backends/sources/volume/region_cover.hpp"

namespace aktis {

/// Each thread makes `rows` photons. It first makes those that need no ray, and then the others,
/// with one try in each pass of a loop. So few threads of a warp wait for another's rays.
struct EmitFromVolume {
  static constexpr std::uint32_t row = 32, most_rows = 32, max_tries = 32000;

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
    AKTIS_EXPECT(rows <= most_rows);
    const std::uint32_t first = thread / row * rows * row + thread % row;
    std::uint8_t waiting[most_rows];
    std::uint32_t count = 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t i = 0; i < rows && first + i * row < photons; ++i) {
      if (!try_photon<false>(first + i * row, 0)) waiting[count++] = static_cast<std::uint8_t>(i);
    }
    AKTIS_NO_UNROLL
    for (std::uint32_t tries = 0; count > 0;) {
      const bool done = try_photon<true>(first + waiting[count - 1] * row, tries);
      // A compiler that saw a branch here would make an inner loop of the tries.
      const auto step = static_cast<std::uint32_t>(hide_from_optimizer(done ? 1.0 : 0.0));
      count -= step;
      tries = (tries + 1) * (1 - step);
    }
  }

  /// Returns whether it made the photon. One whose last try fails starts outside the world.
  template <bool Rays>
  AKTIS_FUNCTION bool try_photon(std::uint32_t i, std::uint32_t number) const {
    const PhotonId own = range.at(i), id = writer.id(own.event, own.photon);
    const auto draw = [&](std::uint32_t block) { return draw_uniforms(seed, id, 0, 2 + block); };
    Location at;
    if (!region.try_point<Rays>(draw, number, at)) {
      if (number + 1 < max_tries) return false;
      at.volume = none;
    }
    emit_at(at, id);
    return true;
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
    constexpr std::uint32_t least_threads = 1U << 18U;
    const EmitFromVolume kernel{
        region_, spectra_, device_.seed,
        source_, pulse_,   UniformRange(first, counts_.each),
        writer,  count,    std::clamp(count / least_threads, 2U, EmitFromVolume::most_rows)};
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
