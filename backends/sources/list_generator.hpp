// Photons that are given one by one. Their columns go to the device as they are, a batch at a time.
#pragma once

#include "backends/device/device_scene.hpp"
#include "backends/device/staging_uploader.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/locator_kernel.hpp"
#include "backends/sources/segment_index.hpp"
#include "backends/sources/source_records.hpp"

namespace aktis {

/// The rows [first, end) of PhotonColumns. A column that is empty is null.
struct PhotonRows {
  std::uint64_t first = 0, end = 0;
  const Vec3d* position = nullptr;
  const Vec3f *direction = nullptr, *polarization = nullptr;
  const float* wavelength = nullptr;
  const double* time = nullptr;
  const std::int32_t* track = nullptr;
};

/// Vectors that are right but for rounding keep their bits, so a run's own photons repeat it.
AKTIS_FUNCTION Light listed_light(const Vec3f& direction, const Vec3f& field, float u) {
  constexpr float rounding = 0x1p-19F;
  const auto is_unit = [](const Vec3f& a) { return std::abs(dot(a, a) - 1) < rounding; };
  const auto unit = [](const Vec3f& a) { return cast<float>(normalized(cast<double>(a))); };
  const Vec3f along = is_unit(direction) ? direction : unit(direction);
  if (is_unit(field) && std::abs(dot(field, along)) < rounding) return {along, field};
  return with_polarization({along, random_perpendicular(along, u)},
                           field == Vec3f{} ? field : unit(field));
}

struct EmitListed {
  GeometryView geometry;
  LocatorGrid locator_grid;
  OpticsView spectra;
  SpectrumRef spectrum;
  double delay;
  std::uint64_t seed;
  PhotonRows rows;
  CountsView own;
  EvenRange range;    ///< if every event has all rows
  RaggedBatch batch;  ///< else; its entries are events
  Outlet outlet;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const bool repeated = own.each > 0;
    PhotonId local = repeated ? range.at(i) : PhotonId{};
    if (!repeated) {
      local.event = static_cast<std::uint32_t>(own.first_event) + batch.entry_of(i);
      local.photon = batch.first + i - own.before(local.event);
    }
    const std::uint64_t row = (repeated ? local.photon : batch.first + i) - rows.first;
    const PhotonId id = outlet.id(local.event, local.photon);
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    const Light light = listed_light(
        rows.direction[row], rows.polarization != nullptr ? rows.polarization[row] : Vec3f{}, u.c);
    const Location at = locator_grid.find(geometry, rows.position[row], light.direction);
    outlet.put({at.position, delay + (rows.time != nullptr ? rows.time[row] : 0), light,
                rows.wavelength != nullptr ? rows.wavelength[row] : spectra.sample(spectrum, u.d),
                locator_grid.start_volume(geometry, at), at.medium, id.event, id.photon},
               rows.track != nullptr ? rows.track[row] : no_track);
  }
};

template <class Space>
class ListedLight final : public LightPart {
 public:
  ListedLight(const DeviceScene& stage, const Source& source, const PhotonList& list,
              std::uint64_t events)
      : stage_(stage),
        columns_(list.columns),
        delay_(source.time),
        counts_(counts_of(*columns_, events)) {
    const std::uint64_t photons = counts_.host_view().before(events);
    if (photons == 0) return;
    own_ = counts_.view(uploads_);
    locator_grid_ = survey(space_, stage, rough_bounds(columns_->position),
                           static_cast<double>(photons), cells_);
    if (!has_spectrum(source)) return;
    OpticsTables spectra = empty_spectrum_tables();
    spectrum_ = add_wavelength(source, spectra);
    spectra_ = spectra.view(uploads_);
  }

  const EventCounts& counts() const override { return counts_; }
  bool has_tracks() const override { return !columns_->track.empty(); }

  void emit(std::uint64_t first, std::uint32_t count, const Outlet& outlet) override {
    const std::uint64_t each = counts_.each;
    RaggedBatch batch{};
    if (each == 0) {
      send(first, first + count);
      batch = guide_.lay(space_, own_.sums, counts_.sums.size() - 1, first, count);
    } else if (first % each + count <= each) {
      send(first % each, first % each + count);
    } else {
      send(0, each);
    }
    Kokkos::parallel_for(
        "aktis::emit listed photons", range_policy<Space, NavigationBounds>(space_, count),
        EmitListed{stage_.geometry, locator_grid_, spectra_, spectrum_, delay_, stage_.seed, rows_,
                   own_, EvenRange(first, std::max<std::uint64_t>(each, 1)), batch, outlet});
  }

 private:
  void send(std::uint64_t first, std::uint64_t end) {
    if (first >= rows_.first && end <= rows_.end) return;
    const auto column = [&](const auto& values, auto& buffer) {
      return values.empty() ? nullptr : feeder_.send(space_, &values[first], end - first, buffer);
    };
    rows_ = {first,
             end,
             column(columns_->position, position_),
             column(columns_->direction, direction_),
             column(columns_->polarization, polarization_),
             column(columns_->wavelength, wavelength_),
             column(columns_->time, time_),
             column(columns_->track, track_)};
  }

  Space space_;
  DeviceScene stage_;
  DeviceTables uploads_{backend_name<Space>()};
  std::shared_ptr<const PhotonColumns> columns_;
  double delay_;
  EventCounts counts_;
  CountsView own_;
  Buffer<LocatorCell, Space> cells_{"atlas"};
  LocatorGrid locator_grid_;
  OpticsView spectra_;
  SpectrumRef spectrum_;
  RaggedGuide<Space> guide_;

  StagingUploader<Space> feeder_{columns_->position.size() * sizeof(Vec3d)};
  PhotonRows rows_;  ///< those on the device
  Buffer<Vec3d, Space> position_{"positions"};
  Buffer<Vec3f, Space> direction_{"directions"}, polarization_{"polarizations"};
  Buffer<float, Space> wavelength_{"wavelengths"};
  Buffer<double, Space> time_{"times"};
  Buffer<std::int32_t, Space> track_{"tracks"};
};

}  // namespace aktis
