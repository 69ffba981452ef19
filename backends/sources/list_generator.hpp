// The generator of photons that are listed one by one. Their columns are uploaded unchanged, one
// batch at a time.
#pragma once

#include "backends/device/memory/staging_uploader.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/segment_index.hpp"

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

/// Normalises a listed direction and polarisation. Vectors that are valid to within rounding keep
/// their bits, so that the saved photons of a run repeat that run exactly.
AKTIS_FUNCTION Light listed_light(const Vec3f& direction, const Vec3f& polarization, float u) {
  constexpr float rounding = 0x1p-19F;
  const auto is_unit = [](const Vec3f& a) { return std::abs(dot(a, a) - 1) < rounding; };
  const auto unit = [](const Vec3f& a) { return cast<float>(normalized(cast<double>(a))); };
  const Vec3f along = is_unit(direction) ? direction : unit(direction);
  if (is_unit(polarization) && std::abs(dot(polarization, along)) < rounding)
    return {along, polarization};
  return with_polarization({along, random_perpendicular(along, u)},
                           polarization == Vec3f{} ? polarization : unit(polarization));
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
  UniformRange range;  ///< used if every event has all rows
  SegmentIndex batch;  ///< used otherwise; its segments are events
  PrimaryWriter writer;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const bool repeated = own.each > 0;
    PhotonId local = repeated ? range.at(i) : PhotonId{};
    if (!repeated) {
      local.event = static_cast<std::uint32_t>(own.first_event) + batch.segment_of(i);
      local.photon = batch.first + i - own.before(local.event);
    }
    const std::uint64_t row = (repeated ? local.photon : batch.first + i) - rows.first;
    const PhotonId id = writer.id(local.event, local.photon);
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    const Light light = listed_light(
        rows.direction[row], rows.polarization != nullptr ? rows.polarization[row] : Vec3f{}, u.c);
    const Location at = locator_grid.find(geometry, rows.position[row], light.direction);
    writer.put({at.position, delay + (rows.time != nullptr ? rows.time[row] : 0), light,
                rows.wavelength != nullptr ? rows.wavelength[row] : spectra.sample(spectrum, u.d),
                locator_grid.start_volume(geometry, at), at.medium, id.event, id.photon},
               rows.track != nullptr ? rows.track[row] : no_track_id);
  }
};

/// The photons of a list in each of the first `events` events. Throws std::invalid_argument for
/// columns that do not fit together.
inline EventCounts counts_of(const PhotonColumns& columns, std::uint64_t events) {
  const std::size_t rows = columns.position.size();
  const auto fits = [rows](const auto& column) { return column.empty() || column.size() == rows; };
  const std::vector<std::uint64_t>& firsts = columns.first_of_event;
  if (columns.direction.size() != rows || !fits(columns.polarization) ||
      !fits(columns.wavelength) || !fits(columns.time) || !fits(columns.track) ||
      !std::is_sorted(firsts.begin(), firsts.end()) ||
      (!firsts.empty() && (firsts.front() != 0 || firsts.back() != rows))) {
    throw std::invalid_argument("the columns of a list of photons do not fit together");
  }
  if (firsts.empty()) return {rows};
  EventCounts counts{0, columns.first_event, firsts};
  counts.sums.resize(
      std::min<std::uint64_t>(firsts.size(), events - std::min(events, columns.first_event) + 1));
  return counts;
}

template <class Space>
class ListGenerator final : public PrimaryGenerator {
 public:
  ListGenerator(const DeviceScene& device, const Source& source, const PhotonList& list,
                std::uint64_t events)
      : PrimaryGenerator(device), columns_(list.columns), delay_(source.time) {
    counts_ = counts_of(*columns_, events);
    has_tracks_ = !columns_->track.empty();
    const std::uint64_t photons = counts_.host_view().before(events);
    if (photons == 0) return;
    own_ = counts_.view(tables_);
    // The grid need not hold every point, so a sample of about 16,000 is enough for its bounds.
    const std::vector<Vec3d>& points = columns_->position;
    Bounds box;
    for (std::size_t i = 0; i < points.size(); i += (points.size() >> 14U) + 1) box.add(points[i]);
    locator_grid_ = build_locator(box, static_cast<double>(photons));
    if (!has_spectrum(source)) return;
    OpticsTables spectra;
    spectrum_ = spectra.add_spectrum(source.wavelength);
    spectra_ = spectra.view(tables_);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    const std::uint64_t each = counts_.each;
    SegmentIndex batch{};
    if (each == 0) {
      send(first, first + count);
      batch = index_segments(space_, own_.sums, counts_.sums.size() - 1, first, count, guide_);
    } else if (first % each + count <= each) {
      send(first % each, first % each + count);
    } else {
      send(0, each);
    }
    Kokkos::parallel_for(
        "aktis::emit listed photons", range_policy<Space, NavigationBounds>(space_, count),
        EmitListed{device_.geometry, locator_grid_, spectra_, spectrum_, delay_, device_.seed,
                   rows_, own_, UniformRange(first, std::max<std::uint64_t>(each, 1)), batch,
                   writer});
  }

 private:
  void send(std::uint64_t first, std::uint64_t end) {
    if (first >= rows_.first && end <= rows_.end) return;
    const auto column = [&](const auto& values, auto& buffer) {
      return values.empty() ? nullptr : staging_.send(space_, &values[first], end - first, buffer);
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
  std::shared_ptr<const PhotonColumns> columns_;
  double delay_;
  CountsView own_;
  LocatorGrid locator_grid_;
  OpticsView spectra_;
  SpectrumRef spectrum_;
  Buffer<std::uint32_t, Space> guide_{"segment guide"};

  StagingUploader<Space> staging_{columns_->position.size() * sizeof(Vec3d)};
  PhotonRows rows_;  ///< the rows that are on the device
  Buffer<Vec3d, Space> position_{"positions"};
  Buffer<Vec3f, Space> direction_{"directions"}, polarization_{"polarizations"};
  Buffer<float, Space> wavelength_{"wavelengths"};
  Buffer<double, Space> time_{"times"};
  Buffer<std::int32_t, Space> track_{"tracks"};
};

}  // namespace aktis
