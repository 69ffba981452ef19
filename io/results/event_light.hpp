// What pictures show of a run, from its file or from memory.
#pragma once

#include <optional>

#include "io/results/run_reader.hpp"

namespace aktis {

/// One event, or else all.
using EventChoice = std::optional<std::uint64_t>;

/// A run's columns, by their paths in its file.
class RunColumns {
 public:
  using Rows = RunReader::Rows;

  virtual ~RunColumns() = default;

  virtual bool has(const std::string& path) const = 0;
  /// The rows of these events in a group such as "hits", which the run must have.
  virtual Rows rows_of(const std::string& group, const EventChoice& chosen) const = 0;
  /// The rows of "tracks" that belong to one row of "photons".
  virtual Rows points_of(std::uint64_t photon_row) const = 0;
  virtual std::vector<double> numbers(const std::string& path, const Rows& rows) const = 0;
  virtual std::vector<Vec3d> vectors(const std::string& path, const Rows& rows) const = 0;

  [[noreturn]] void fail(const std::string& cause) const { throw InputError(name, cause); }

  std::string name;  ///< for messages
  std::uint64_t events = 0;
  std::vector<Vec3d> channel_positions;
};

class StoredRunColumns final : public RunColumns {
 public:
  /// `run` must outlive it.
  explicit StoredRunColumns(const RunReader& run);

  bool has(const std::string& path) const override { return run_.file().has(path); }
  Rows rows_of(const std::string& group, const EventChoice& chosen) const override;
  Rows points_of(std::uint64_t photon_row) const override { return run_.points_of(photon_row); }
  std::vector<double> numbers(const std::string& path, const Rows& rows) const override {
    return run_.column<double>(path, rows);
  }
  std::vector<Vec3d> vectors(const std::string& path, const Rows& rows) const override {
    return run_.column<Vec3d>(path, rows);
  }

 private:
  const RunReader& run_;
};

/// From the run's signals, or else its photoelectrons, its hits, or its totals of all events.
struct ChannelLight {
  std::vector<double> charge;  ///< by channel
  std::vector<double> time;    ///< the earliest; infinite without any
  bool digitized = false;      ///< the charge is the readout's, not a sum of hits' weights
  bool timed = true;
};

/// Empty if the run has nothing for these events.
std::optional<ChannelLight> read_channel_light(const RunColumns& run, const EventChoice& events);

struct TrackSegment {
  Vec3d from, to;
  float wavelength = 0;
};

/// The tracks of at most `most` photons, spread evenly over those of the events.
std::vector<TrackSegment> read_tracks(const RunColumns& run, const EventChoice& events,
                                      std::uint64_t most);

/// Where the first `most` lost photons ended. The run must have the group "photons".
std::vector<Vec3d> read_lost(const RunColumns& run, const EventChoice& events, std::size_t most);

/// Calls `visit(rows)` for a block of rows at a time, so that memory does not grow with the file.
template <class Visit>
void in_blocks(const RunReader::Rows& rows, const Visit& visit) {
  constexpr std::size_t block = 1 << 20;
  for (std::size_t done = 0; done < rows.count; done += block) {
    visit(RunReader::Rows{rows.first + done, std::min(block, rows.count - done)});
  }
}

}  // namespace aktis
