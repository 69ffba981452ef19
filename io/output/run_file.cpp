#include "io/output/run_file.hpp"

#include <iterator>
#include <map>

#include "io/output/hdf5.hpp"
#include "io/output/pending_file.hpp"
#include "io/output/text.hpp"
#include "io/output/version.hpp"

namespace aktis {
namespace {

template <class T>
Column<T> column_of(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

}  // namespace

class RunFile::Writer {
 public:
  Writer(const std::filesystem::path& target, const Keep& keep,
         const std::vector<std::filesystem::path>& inputs)
      : keep_(keep), pending_(target, inputs), file_(pending_.temporary(), target.string()) {
    keep_.states = keep.states || keep.tracks;
    if (keep_.tracks) add("tracks/indptr", Column<std::uint64_t>{&points_, 1});
    append(Batch{});  // so that a run without photons has every column
  }

  void append(const Batch& batch) {
    if (keep_.hits) add_hits(batch.hits);
    if (keep_.states) add_photons(batch);
    if (keep_.tracks) add_tracks(batch);
    pending_.start_sync();
  }

  void finish(const Legend& legend, const Provenance& provenance) {
    add_channels(legend);
    add_names("names/processes", {std::begin(process_names), std::end(process_names)});
    if (keep_.states) {
      add_names("names/materials", legend.materials);
      add_names("names/solids", legend.solids);
    }
    for (auto& entry : columns_) entry.second.close();
    file_.add_attribute("format", run_file_format);
    file_.add_attribute("program_version", program_version());
    file_.add_attribute("seed", provenance.seed);
    file_.add_text("config", provenance.config);
    file_.add_text("summary", provenance.summary);
    file_.close();
    pending_.commit();
  }

 private:
  hdf5::Column& column(const std::string& path, const hdf5::RowType& type, const char* units) {
    return columns_.try_emplace(path, file_, path, type, units).first->second;
  }

  template <class T>
  void add(const std::string& path, const Column<T>& values, const char* units = "") {
    column(path, hdf5::row_type<T>(), units).append(values.data, values.size, sizeof(T));
  }

  /// One member of each row.
  template <class Row, class T>
  void add(const std::string& path, const Column<Row>& rows, T Row::*member,
           const char* units = "") {
    hdf5::Column& target = column(path, hdf5::row_type<T>(), units);
    if (rows.size > 0) target.append(&(rows[0].*member), rows.size, sizeof(Row));
  }

  void add_hits(const Hits& hits) {
    add("hits/event", hits.event);
    add("hits/photon", hits.photon);
    add("hits/secondary", hits.secondary);
    add("hits/channel", hits.channel);
    add("hits/time", hits.time, "ns");
    add("hits/wavelength", hits.wavelength, "nm");
    add("hits/position", hits.position, "mm");
    add("hits/direction", hits.direction);
    add("hits/flags", hits.flags);
    add("hits/weight", hits.weight);
  }

  void add_light(const std::string& group, const Column<PhotonState>& states) {
    add(group + "/position", states, &PhotonState::position, "mm");
    add(group + "/time", states, &PhotonState::time, "ns");
    add(group + "/direction", states, &PhotonState::direction);
    add(group + "/polarization", states, &PhotonState::polarization);
    add(group + "/wavelength", states, &PhotonState::wavelength, "nm");
    add(group + "/material", states, &PhotonState::material);
  }

  void add_steps(const std::string& group, const Column<PhotonState>& states) {
    add_light(group, states);
    add(group + "/process", states, &PhotonState::process);
    add(group + "/solid", states, &PhotonState::solid);
  }

  void add_photons(const Batch& batch) {
    std::vector<std::uint32_t> events(batch.count);
    std::vector<std::uint64_t> photons(batch.count);
    for (std::uint64_t i = 0; i < batch.count; ++i) {
      events[i] = static_cast<std::uint32_t>((batch.first + i) / batch.photons_per_event);
      photons[i] = (batch.first + i) % batch.photons_per_event;
    }
    add("photons/event", column_of(events));
    add("photons/photon", column_of(photons));
    add_light("photons/initial", batch.initial);
    add_steps("photons/final", batch.final);
    add("photons/final/flags", batch.final, &PhotonState::flags);
    add("photons/final/steps", batch.final, &PhotonState::steps);
  }

  void add_tracks(const Batch& batch) {
    std::vector<std::uint64_t> ends;
    ends.reserve(batch.final.size);
    for (const PhotonState& state : batch.final) {
      points_ += std::uint64_t{state.steps} + 1;
      ends.push_back(points_);
    }
    add("tracks/indptr", column_of(ends));
    add_steps("tracks", batch.points);
  }

  void add_channels(const Legend& legend) {
    std::vector<Transform> placements;
    std::vector<std::string_view> names;
    for (const Channel& channel : legend.channels) {
      placements.push_back(channel.placement);
      names.push_back(legend.solids.at(channel.solid));
    }
    add("channels/position", column_of(placements), &Transform::position, "mm");
    add("channels/rotation", column_of(placements), &Transform::rotation);
    add("channels/solid", column_of(legend.channels), &Channel::solid);
    add_names("channels/name", names);
  }

  void add_names(const std::string& path, const std::vector<std::string_view>& names) {
    std::map<std::string_view, std::string> spellings;
    hdf5::Column target(file_, path, hdf5::row_type<const char*>());
    for (const std::string_view name : names) {
      const auto [spelling, is_new] = spellings.try_emplace(name);
      if (is_new) spelling->second = as_utf8(name);
      const char* text = spelling->second.c_str();
      target.append(&text, 1, sizeof text);
    }
    target.close();
  }

  Keep keep_;
  PendingFile pending_;
  hdf5::File file_;
  std::map<std::string, hdf5::Column> columns_;
  std::uint64_t points_ = 0;
};

RunFile::RunFile(const std::filesystem::path& target, const Keep& keep,
                 const std::vector<std::filesystem::path>& inputs) {
  if (!is_null_device(target)) writer_ = std::make_unique<Writer>(target, keep, inputs);
}

RunFile::~RunFile() = default;

void RunFile::append(const Batch& batch) {
  if (writer_) writer_->append(batch);
}

void RunFile::finish(const Legend& legend, const Provenance& provenance) {
  if (writer_) writer_->finish(legend, provenance);
  writer_.reset();
}

}  // namespace aktis
