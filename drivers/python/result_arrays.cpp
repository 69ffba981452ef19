#include "drivers/python/result_arrays.hpp"

#include <fmt/format.h>

#include <cstring>
#include <limits>

#include "backends/device/runtime/thread_team.hpp"

namespace aktis::python {
namespace {

/// Appends columns to arrays in several threads, since fresh memory is slow to fill.
class Appender {
 public:
  /// The array must not grow again before `finish`.
  template <class Row>
  void add(GrowingArray<Row>& array, const Column<Row>& rows) {
    constexpr std::size_t step = ThreadTeam::piece_bytes / sizeof(Row);
    Row* const to = array.extend(rows.size);
    for (std::size_t row = 0; row < rows.size; row += step) {
      pieces_.push_back({to + row, rows.data + row, std::min(step, rows.size - row) * sizeof(Row)});
    }
    bytes_ += rows.size * sizeof(Row);
  }

  template <class Table, class Rows>
  void add_table(Table& table, const Rows& rows) {
    Table::for_each_column(
        [this](const ColumnInfo&, auto& array, const auto& column) { this->add(array, column); },
        table, rows);
  }

  void finish() const {
    ThreadTeam(bytes_).for_each(pieces_.size(), [this](std::size_t i) {
      std::memcpy(pieces_[i].to, pieces_[i].from, pieces_[i].bytes);
    });
  }

 private:
  struct Piece {
    void* to;
    const void* from;
    std::size_t bytes;
  };

  std::vector<Piece> pieces_;
  std::size_t bytes_ = 0;
};

template <class Table>
void take_table(Table& table, Arrays& arrays) {
  const auto take = [&](const ColumnInfo& column, auto& array) {
    arrays[fmt::format("{}/{}", Table::group, column.name)] = array.take().whole();
  };
  Table::for_each_column(take, table);
}

Arrays read_only(Arrays arrays) {
  for (auto& entry : arrays) entry.second.writable = false;
  return arrays;
}

}  // namespace

void ArraySink::add(const Batch& batch) {
  Appender appender;
  if (keep.hits) {
    hits_.track.repeat(no_track_id, batch.hits.event.size - batch.hits.track.size);
    appender.add_table(hits_, batch.hits);
  }
  if (keep.states) {
    appender.add(ids_, batch.ids);
    appender.add(initial_, batch.initial);
    appender.add(final_, batch.final);
  }
  if (keep.states && keep.tracks) {
    appender.add(points_, batch.points);
    for (std::size_t i = 0; i < batch.ids.size; ++i) {
      point_ids_.repeat(batch.ids[i], std::size_t{batch.final[i].steps} + 1);
    }
  }
  appender.finish();
}

void ArraySink::add(const Digitized& rows) {
  Appender appender;
  if (keep_readout.photoelectrons) appender.add_table(photoelectrons_, rows.photoelectrons);
  if (keep_readout.signals) appender.add_table(signals_, rows.signals);
  appender.finish();
}

Arrays ArraySink::take() {
  Arrays arrays;
  if (keep.hits) take_table(hits_, arrays);
  if (keep_readout.photoelectrons) take_table(photoelectrons_, arrays);
  if (keep_readout.signals) take_table(signals_, arrays);
  if (keep.states) {
    const SharedRows<PhotonId> ids = ids_.take();
    add_states("initial", ids, initial_.take(), arrays);
    add_states("final", ids, final_.take(), arrays);
  }
  if (keep.tracks) add_states("tracks", point_ids_.take(), points_.take(), arrays);
  return arrays;
}

void add_states(const std::string& group, const SharedRows<PhotonId>& ids,
                const SharedRows<PhotonState>& states, Arrays& arrays) {
  arrays[group + "/event"] = ids(&PhotonId::event);
  arrays[group + "/photon"] = ids(&PhotonId::photon);
  for_each_state_column(StateGroup::final, [&](const ColumnInfo& column, auto member) {
    arrays[group + "/" + column.name] = states(member);
  });
}

Arrays channel_arrays(const IndexNames& names) {
  Arrays arrays;
  const auto take = [&](const ColumnInfo& column, auto& values) {
    arrays[column.name] = shared(std::move(values)).whole();
  };
  ChannelTable<VectorColumn>::for_each_column(take, channel_table(names));
  return read_only(arrays);
}

Arrays map_arrays(const std::shared_ptr<const app::MemoryMap>& map) {
  const auto& [layout, rows] = map->map();
  Arrays arrays;
  arrays["grid/corners"] = shared<Vec3d>({layout.grid.lower, layout.grid.upper}).whole();
  arrays["grid/voxels"] = shared<Vec3<std::uint32_t>>({layout.grid.counts}).whole();
  arrays["channels/position"] = shared(map, layout.channel_positions).whole();
  arrays["voxels/photons"] = shared(map, rows.photons).whole();
  add_sparse("visibility", map, rows.visibility, arrays);
  arrays["visibility/error"] = shared(map, rows.error).whole();
  if (layout.time.bins > 0) {
    add_sparse("time", map, rows.times, arrays);
    std::vector<double> edges(layout.time.bins + 1, layout.time.upper);
    for (std::uint32_t i = 0; i < layout.time.bins; ++i) {
      edges[i] = layout.time.lower + i * layout.time.width();
    }
    arrays["time/edges"] = shared(std::move(edges)).whole();
  }
  return read_only(arrays);
}

Arrays fit_arrays(app::Fits fits) {
  for (Fit& row : fits.rows) {
    if (!fits.timed) row.time = std::numeric_limits<double>::quiet_NaN();
  }
  const SharedRows<Fit> rows = shared(std::move(fits.rows));
  return {{"event", rows(&Fit::event)},
          {"position", rows(&Fit::position)},
          {"time", rows(&Fit::time)},
          {"photons", rows(&Fit::photons)},
          {"log_likelihood", rows(&Fit::log_likelihood)},
          {"converged", rows(&Fit::converged)}};
}

Array image_array(const Image& image) {
  std::vector<Vec3<std::uint8_t>> colours;
  colours.reserve(image.pixels.size());
  for (const PackedColour pixel : image.pixels) {
    colours.push_back(cast<std::uint8_t>(Vec3<PackedColour>{pixel >> 16U, pixel >> 8U, pixel}));
  }
  Array array = shared(std::move(colours)).whole();
  array.shape = {image.height, image.width, 3};
  array.stride *= image.width;
  return array;
}

}  // namespace aktis::python
