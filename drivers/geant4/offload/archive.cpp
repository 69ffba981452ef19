#include "drivers/geant4/offload/archive.hpp"

#include <algorithm>
#include <fstream>

#include "io/converted/converted.hpp"
#include "io/hdf5/writer.hpp"
#include "io/results/json.hpp"
#include "io/safe_write/pending_file.hpp"
#include "io/sources/field_reader.hpp"
#include "io/sources/step_file.hpp"

namespace aktis::offload {
namespace {

void write_bytes(const std::filesystem::path& path, const std::string& bytes) {
  PendingFile file(path, {});
  std::ofstream stream(file.temporary(), std::ios::binary);
  stream << bytes;
  stream.close();
  if (!stream) throw std::runtime_error(file.name() + ": the file could not be written");
  file.commit();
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

Archive::Archive(const std::filesystem::path& folder, std::uint64_t run,
                 std::shared_ptr<const Scene> scene, const RunSettings& settings)
    : folder_(folder),
      name_("run" + std::to_string(run)),
      scene_(std::move(scene)),
      settings_(settings) {
  std::error_code told_by_the_write;
  std::filesystem::create_directories(folder, told_by_the_write);
  reservation_.emplace(folder_ / (name_ + ".aktis"), std::vector<std::filesystem::path>{},
                       FileKind::converted_geometry);
  write_bytes(folder_ / (name_ + ".aktis"), converted_bytes(scene_->detector()));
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
    const std::string file = name_ + "_" + type + ".h5";
    if (steps != nullptr) {
      write_steps(folder_ / file, *steps, scene_->detector().materials);
    } else {
      write_photons(folder_ / file, *std::get<PhotonList>(source.kind).columns);
    }
    sources.push(JsonOutput::object({{"type", type}, {"file", file}}));
  }
  const JsonOutput run =
      JsonOutput::object({{"events", std::uint64_t{sorted.back()->event} + 1},
                          {"seed", settings_.seed},
                          {"max_steps", settings_.max_steps},
                          {"max_lost_fraction", settings_.max_lost_fraction},
                          {"velocity", settings_.velocity == Velocity::group ? "group" : "phase"},
                          {"weighted", settings_.weighted}});
  const JsonOutput config =
      JsonOutput::object({{"format", 1U},
                          {"geometry", JsonOutput::object({{"converted", name_ + ".aktis"}})},
                          {"sources", sources},
                          {"run", run}});
  write_bytes(folder_ / (name_ + ".json"), config.text());
}

}  // namespace aktis::offload
