// The generator of photons that are listed one by one. Their rows are uploaded one batch at a time.
#pragma once

#include "backends/device/memory/staging_uploader.hpp"
#include "backends/sources/generator.hpp"
#include "backends/sources/segment_index.hpp"

namespace aktis {

/// A column of a list on the device. It is null if the list has no such column.
template <class T>
struct ListedColumn {
  const T* values = nullptr;
  bool shared = false;  ///< the first value holds for all rows

  AKTIS_FUNCTION T at(std::uint64_t row, T absent = T{}) const {
    return values != nullptr ? values[shared ? 0 : row] : absent;
  }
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
  PhotonTable<ListedColumn> columns;
  std::uint64_t first_row;  ///< the row of the list at which `columns` start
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
    const std::uint64_t row = (repeated ? local.photon : batch.first + i) - first_row;
    const PhotonId id = writer.id(local.event, local.photon);
    const Uniforms u = draw_uniforms(seed, id, 0, 0);
    const Light light = listed_light(columns.direction.at(row), columns.polarization.at(row), u.c);
    const Location at = locator_grid.find(geometry, columns.position.at(row), light.direction);
    const float wavelength = columns.wavelength.values != nullptr ? columns.wavelength.at(row)
                                                                  : spectra.sample(spectrum, u.d);
    writer.put({at.position, delay + columns.time.at(row), light, wavelength,
                locator_grid.start_volume(geometry, at), at.medium, id.event, id.photon},
               columns.track.at(row, no_track_id));
  }
};

/// The photons of a list in each of the first `events` events.
inline EventCounts counts_of(const PhotonRows& rows, std::uint64_t events) {
  const Column<std::uint64_t>& firsts = rows.first_of_event;
  if (firsts.size == 0) return {rows.size};
  const std::uint64_t count =
      std::min<std::uint64_t>(firsts.size, events - std::min(events, rows.first_event) + 1);
  return {0, rows.first_event, std::vector<std::uint64_t>(firsts.data, firsts.data + count)};
}

/// The box around a sample of about 4,000 positions.
inline Bounds sampled_bounds(const PhotonRows& rows) {
  Bounds box;
  Vec3d position;
  for (std::size_t row = 0; row < rows.size; row += (rows.size >> 12U) + 1) {
    rows.copy(row, 1, {&position});
    box.add(position);
  }
  return box;
}

template <class Space>
class ListGenerator final : public PrimaryGenerator {
 public:
  ListGenerator(const DeviceScene& device, const Source& source, const PhotonList& list,
                std::uint64_t events)
      : PrimaryGenerator(device), rows_(list.rows), delay_(source.time) {
    counts_ = counts_of(*rows_, events);
    has_tracks_ = rows_->stored.track > 0;
    const std::uint64_t photons = counts_.host_view().before(events);
    if (photons == 0) return;
    own_ = counts_.view(tables_);
    // The grid need not hold every point, so a sample is enough for its bounds.
    locator_grid_ = build_locator(sampled_bounds(*rows_), static_cast<double>(photons));
    plan_columns();
    if (!has_spectrum(source)) return;
    OpticsTables spectra;
    spectrum_ = spectra.add_spectrum(source.wavelength);
    spectra_ = spectra.view(tables_);
  }

  void emit(std::uint64_t first, std::uint32_t count, const PrimaryWriter& writer) override {
    const std::uint64_t each = counts_.each;
    if (Uploader::on_host && count < each && first % each + count > each) {
      // A batch that runs into the next event would make the host hold all rows twice.
      const auto head = static_cast<std::uint32_t>(each - first % each);
      emit(first, head, writer);
      emit(first + head, count - head, writer);
      return;
    }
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
                   columns_, first_sent_, own_,
                   UniformRange(first, std::max<std::uint64_t>(each, 1)), batch, writer});
  }

 private:
  using Uploader = StagingUploader<Space>;
  using Targets = PhotonTable<PointerColumn>;
  static constexpr std::size_t column_count = sizeof(Targets) / sizeof(void*);
  using Starts = std::array<char*, column_count>;

  static Targets targets_at(const Starts& starts) {
    Targets targets;
    std::size_t i = 0;
    const auto point = [&](const ColumnInfo&, auto& target) {
      target = reinterpret_cast<std::decay_t<decltype(target)>>(starts[i++]);
    };
    Targets::for_each_column(point, targets);
    return targets;
  }

  /// Uploads the columns that have one value for all rows, and finds the widths of the others.
  void plan_columns() {
    PhotonTable<VectorColumn> first_row;
    Targets targets;
    std::size_t i = 0, width = 0;
    const auto plan = [&](const ColumnInfo&, std::size_t stored, auto& values, auto& target) {
      if (stored == 1) target = &values.emplace_back();
      widths_[i] = stored > 1 ? sizeof(*target) : 0;
      width += widths_[i++];
    };
    Targets::for_each_column(plan, rows_->stored, first_row, targets);
    rows_->copy(0, 1, targets);
    const auto upload = [&](const ColumnInfo& info, const auto& values, auto& column) {
      column.shared = !values.empty();
      if (column.shared) column.values = tables_(info.name, values);
    };
    Targets::for_each_column(upload, first_row, columns_);
    uploader_.emplace(rows_->size * width);
  }

  void send(std::uint64_t first, std::uint64_t end) {
    if (first >= first_sent_ && end <= end_sent_) return;
    first_sent_ = end_sent_ = first;  // in case the copy throws
    const auto fill = [&](std::size_t row, std::size_t count, const Starts& to) {
      rows_->copy(first + row, count, targets_at(to));
    };
    const Targets sent =
        targets_at(uploader_->send_columns(space_, end - first, widths_, sent_, fill));
    const auto point = [](const ColumnInfo&, auto& column, const auto* values) {
      if (!column.shared) column.values = values;
    };
    Targets::for_each_column(point, columns_, sent);
    end_sent_ = end;
  }

  Space space_;
  std::shared_ptr<const PhotonRows> rows_;
  double delay_;
  CountsView own_;
  LocatorGrid locator_grid_;
  OpticsView spectra_;
  SpectrumRef spectrum_;
  Buffer<std::uint32_t, Space> guide_{"segment guide"};

  std::array<std::size_t, column_count> widths_{};  ///< 0 for a column that batches do not send
  std::optional<Uploader> uploader_;
  Buffer<char, Space> sent_{"listed photons"};
  std::uint64_t first_sent_ = 0, end_sent_ = 0;  ///< the rows that are on the device
  PhotonTable<ListedColumn> columns_;
};

}  // namespace aktis
