#include "drivers/geant4/offload/archive.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "drivers/app/output.hpp"
#include "io/converted/converted.hpp"
#include "io/hdf5/writer.hpp"
#include "io/results/json.hpp"
#include "io/sources/field_reader.hpp"
#include "io/sources/source_files.hpp"

namespace aktis::offload {
namespace {

void write_bytes(const std::filesystem::path& path, const std::string& bytes) {
  PendingFile file(path, {});
  app::write_and_commit(file, bytes);
}

JsonOutput distribution_json(const Distribution& distribution) {
  if (distribution.points.empty()) {
    return JsonOutput::object({{"mean", distribution.mean}, {"stddev", distribution.stddev}});
  }
  return JsonOutput::object({{"points", distribution.points}, {"density", distribution.density}});
}

/// With its tables written out, so that it needs no other file.
JsonOutput readout_json(const Readout& readout) {
  JsonOutput sensors = JsonOutput::object();
  for (const Sensor& sensor : readout.sensors) {
    JsonOutput keys = JsonOutput::object({{"efficiency", sensor.efficiency},
                                          {"transit_time", distribution_json(sensor.transit_time)},
                                          {"charge", distribution_json(sensor.charge)},
                                          {"dark_rate", sensor.dark_rate}});
    if (sensor.threshold) keys.add("threshold", *sensor.threshold);
    sensors.add(sensor.solid, keys);
  }
  JsonOutput json = JsonOutput::object({{"sensors", sensors}});
  if (readout.dark_end > readout.dark_start) {
    json.add("dark_window", std::vector{readout.dark_start, readout.dark_end});
  }
  return json;
}

void write_photons(const std::filesystem::path& path, const PhotonColumns& columns) {
  std::vector<std::uint32_t> events;
  for (std::size_t i = 1; i < columns.first_of_event.size(); ++i) {
    events.resize(columns.first_of_event[i],
                  static_cast<std::uint32_t>(columns.first_event + i - 1));
  }
  PendingFile pending(path, {});
  hdf5::Writer file(pending.temporary(), pending.name());
  file.add_attribute("format", source_file_format);
  file.add_attribute("events", columns.first_event + columns.first_of_event.size() - 1);
  file.add_column("photons/event", events);
  file.add_column("photons/track", columns.track);
  file.add_column("photons/position", columns.position, "mm");
  file.add_column("photons/direction", columns.direction);
  file.add_column("photons/polarization", columns.polarization);
  file.add_column("photons/wavelength", columns.wavelength, "nm");
  file.add_column("photons/time", columns.time, "ns");
  file.close();
  pending.commit();
}

}  // namespace

Archive::Archive(const std::filesystem::path& folder, std::uint64_t run, const Detector& detector,
                 Config config)
    : folder_(folder), name_(fmt::format("run{}", run)), config_(std::move(config)) {
  std::error_code told_by_the_write;
  std::filesystem::create_directories(folder, told_by_the_write);
  reservation_.emplace(folder_ / (name_ + ".aktis"), std::vector<std::filesystem::path>{},
                       FileKind::converted_geometry);
  write_bytes(folder_ / (name_ + ".aktis"), converted_bytes(detector));
}

void Archive::add(const EventLight& light) {
  const std::scoped_lock lock(mutex_);
  events_.push_back(light);
}

void Archive::write() {
  if (events_.empty()) return;
  std::vector<const EventLight*> sorted;
  sorted.reserve(events_.size());
  for (const EventLight& light : events_) sorted.push_back(&light);
  std::sort(sorted.begin(), sorted.end(),
            [](const EventLight* a, const EventLight* b) { return a->event < b->event; });
  JsonOutput sources = JsonOutput::array();
  for (const Source& source : sources_of(sorted)) {
    const auto* steps = std::get_if<Steps>(&source.kind);
    const std::string type = steps != nullptr ? "steps" : "photons";
    const std::string file = fmt::format("{}_{}.h5", name_, type);
    if (steps != nullptr) {
      write_steps(folder_ / file, *steps, config_.detector.materials);
    } else {
      write_photons(folder_ / file, *std::get<PhotonList>(source.kind).columns);
    }
    sources.push(JsonOutput::object({{"type", type}, {"file", file}}));
  }
  const RunSettings& settings = config_.run;
  const JsonOutput run =
      JsonOutput::object({{"events", std::uint64_t{sorted.back()->event} + 1},
                          {"seed", settings.seed},
                          {"max_steps", settings.max_steps},
                          {"max_lost_fraction", settings.max_lost_fraction},
                          {"velocity", settings.velocity == Velocity::group ? "group" : "phase"},
                          {"weighted", settings.weighted}});
  JsonOutput config =
      JsonOutput::object({{"format", 1U},
                          {"geometry", JsonOutput::object({{"converted", name_ + ".aktis"}})},
                          {"sources", sources},
                          {"run", run}});
  if (config_.readout) config.add("readout", readout_json(*config_.readout));
  if (config_.channel_ids) config.add("channel_ids", config_.channel_ids->ids);
  write_bytes(folder_ / (name_ + ".json"), config.text());
}

}  // namespace aktis::offload
