// Reads the config's sources of light, and its number of events.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "io/config/optics/reader.hpp"
#include "io/config/sections.hpp"
#include "io/sources/source_files.hpp"

namespace aktis::config {
namespace {

constexpr Range wavelength_range{limits::min_wavelength, limits::max_wavelength};

double read_nanometres(const Node& node, Context& context) {
  const double wavelength = node.number(wavelength_range);
  if (wavelength < 50) {
    context.warnings().push_back(
        {"wavelength-far-from-visible", node.where(),
         format_number(wavelength) +
             " nm is far from visible light; if it is in um or eV, convert it to nm"});
  }
  return wavelength;
}

Vec3d read_polarization(const Node& node, const std::optional<Vec3d>& beam) {
  const Vec3d polarization = node.direction();
  if (!beam) return polarization;
  const double cosine = dot(polarization, *beam);
  if (std::abs(cosine) > cosine_rounding) {
    const double degrees = std::acos(std::clamp(cosine, -1.0, 1.0)) * 180 / pi;
    node.fail(
        "must be perpendicular to the source's direction, but the angle between them is {} degrees",
        format_number(std::round(100 * degrees) / 100));
  }
  return normalized(fma(-cosine, *beam, polarization));
}

Pulse read_pulse_table(const Node& node) {
  Pulse pulse{Pulse::Shape::table};
  const Node times = node.at("time"), values = node.at("value");
  for (const Node& entry : times.list()) {
    pulse.times.push_back(entry.number(ranges::time));
    if (pulse.times.size() > 1 && pulse.times.back() <= pulse.times.rbegin()[1]) {
      entry.fail("each time must be later than the one before");
    }
  }
  pulse.values = values.numbers({0, 1e30});
  if (pulse.times.size() < 2 || pulse.times.size() != pulse.values.size()) {
    node.fail("a pulse needs at least two times, and one value for each");
  }
  if (*std::max_element(pulse.values.begin(), pulse.values.end()) == 0) {
    values.fail("a pulse needs a value above 0");
  }
  return pulse;
}

Pulse read_pulse(const Node& node) {
  node.allow({"gaussian", "uniform", "exponential", "time", "value"});
  const std::string_view key = node.one_of({"gaussian", "uniform", "exponential", "time"});
  if (key == "time") return read_pulse_table(node);
  node.forbid("value", R"(it goes only with "time")");
  return {key == "gaussian"  ? Pulse::Shape::gaussian
          : key == "uniform" ? Pulse::Shape::uniform
                             : Pulse::Shape::exponential,
          node.at(key).number({0, limits::time / 100})};
}

class SourceReader {
 public:
  SourceReader(Node node, const Detector& detector, Context& context)
      : node_(std::move(node)), detector_(detector), context_(context) {}

  Source read() {
    using Reader = void (SourceReader::*)();
    constexpr std::array<std::pair<std::string_view, Reader>, 10> types{
        {{"point", &SourceReader::point},
         {"beam", &SourceReader::beam},
         {"cone", &SourceReader::cone},
         {"disc", &SourceReader::disc},
         {"lambertian", &SourceReader::lambertian},
         {"volume", &SourceReader::volume},
         {"cherenkov", &SourceReader::cherenkov},
         {"steps", &SourceReader::steps},
         {"photons", &SourceReader::photons},
         {"particle", &SourceReader::particle}}};
    // A misspelt "type" is then reported as an unknown key, and not as a missing one.
    if (!node_.is_object() || !node_.find("type")) allow_light({"position", "direction"});
    source_.where = node_.where();
    source_.origin = node_.origin();
    (this->*choose(node_.at("type"), "source type", types))();
    source_.time = node_.at("time", "0").number(ranges::time);
    return std::move(source_);
  }

 private:
  void allow_light(Words own) const {
    own.insert(own.begin(), {"type", "photons"});
    own.insert(own.end(), {"wavelength", "polarization", "time", "pulse"});
    node_.allow(own);
  }

  void read_light() {
    source_.photons = node_.at("photons").count(0, limits::photons_per_event);
    source_.wavelength = read_wavelength(node_.at("wavelength"), context_);
    if (const auto polarization = node_.find("polarization")) {
      source_.polarization = read_polarization(*polarization, source_.direction);
    }
    if (const auto pulse = node_.find("pulse")) source_.pulse = read_pulse(*pulse);
  }

  void read_position() {
    source_.position = node_.at("position", "[0, 0, 0]").vector(ranges::coordinate);
  }

  void read_aimed_light(const Words& keys) {
    allow_light(keys);
    read_position();
    source_.direction = node_.at("direction").direction();
    read_light();
  }

  void point() {
    node_.forbid("direction",
                 R"(a point source is isotropic; for a direction, use "type": "beam")");
    allow_light({"position"});
    read_position();
    read_light();
  }

  void beam() { read_aimed_light({"position", "direction"}); }

  /// Reads a cone, a disc or a Lambertian source. `radius` and `half_angle` are the defaults of
  /// those keys; null makes the key required.
  void read_extended(const char* radius, const char* half_angle, bool lambertian) {
    read_aimed_light({"position", "direction", "radius", "half_angle"});
    const auto at = [&](std::string_view key, const char* fallback) {
      return fallback != nullptr ? node_.at(key, fallback) : node_.at(key);
    };
    source_.kind =
        DiscOrCone{at("radius", radius).number(ranges::size_or_zero),
                   at("half_angle", half_angle).number({0, lambertian ? 90.0 : 180.0}), lambertian};
  }

  void cone() { read_extended("0", nullptr, false); }
  void disc() { read_extended(nullptr, "0", false); }
  void lambertian() { read_extended("0", "90", true); }

  void volume() {
    allow_light({"solid", "medium"});
    read_light();
    VolumeSource light;
    if (const auto solid = node_.find("solid")) light.solid = solid->name();
    if (const auto medium = node_.find("medium")) light.medium = read_medium(*medium, detector_);
    if (!light.solid && !light.medium) node_.fail(R"(needs one of "solid" and "medium", or both)");
    source_.kind = light;
  }

  void cherenkov() {
    node_.allow({"type", "start", "end", "beta", "time"});
    source_.position = node_.at("start").vector(ranges::coordinate);
    const CherenkovTrack track{node_.at("end").vector(ranges::coordinate),
                               node_.at("beta").number({1e-3, 1})};
    if (track.end == source_.position) node_.at("end").fail("the track ends where it starts");
    source_.kind = track;
  }

  /// Calls `read` on a file or an in-memory table, unless the cache has the result. `dependencies`
  /// is a text of everything else that the result depends on.
  SourceKind rows(const Node& file, const std::string& group, const std::string& dependencies,
                  const std::function<SourceKind(const ColumnFile&)>& read) {
    const auto table = context_.find_in_memory(&InMemoryInputs::tables, file);
    const std::filesystem::path path = table ? "" : context_.input(file);
    const std::string key = fmt::format("{}\n{}{}", group, file.name(), dependencies);
    const InputCache* known = context_.previous_cache_for(file);
    const InputCache::Rows* old = known != nullptr ? find_or_null(known->rows, key) : nullptr;
    const auto read_anew = [&] { return table ? read(*table) : read(*open_columns(path, group)); };
    SourceKind kind = old != nullptr && old->table.lock() == table
                          ? old->kind
                          : read_table_at(file, table ? table->name : path.string(), read_anew);
    context_.cache.rows[key] = {kind, table};
    return kind;
  }

  void steps() {
    node_.allow({"type", "file", "cherenkov", "scintillation", "time"});
    const Node file = node_.at("file");
    const bool cherenkov = node_.at("cherenkov", "true").boolean();
    const bool scintillation = node_.at("scintillation", "true").boolean();
    std::string materials;
    for (const Material& material : detector_.materials) materials += '\n' + material.name;
    auto steps = std::get<Steps>(rows(file, "steps", materials, [&](const ColumnFile& table) {
      return read_steps(table, detector_.materials, context_.warnings());
    }));
    steps.cherenkov = cherenkov;
    steps.scintillation = scintillation;
    source_.kind = steps;
  }

  void photons() {
    node_.allow({"type", "file", "wavelength", "time"});
    const Node file = node_.at("file");
    const auto wavelength = node_.find("wavelength");
    if (wavelength) source_.wavelength = read_wavelength(*wavelength, context_);
    source_.kind = rows(file, "photons", "", [&](const ColumnFile& table) {
      return read_photons(table, context_.warnings());
    });
    if (has_spectrum(source_) && !wavelength) {
      file.fail(
          R"(the file has no column of wavelengths; add one, or give the source a "wavelength")");
    }
    if (has_spectrum(source_) || !may_emit(source_)) return;
    node_.forbid("wavelength", "the file has wavelengths of its own");
  }

  void particle() {
    node_.allow({"type", "particle", "energy", "count", "position", "direction", "material",
                 "cherenkov", "scintillation", "time", "drop_neutrons"});
    read_position();
    if (const auto direction = node_.find("direction")) source_.direction = direction->direction();
    const auto material = node_.find("material");
    const auto is_on = [this](const char* key) {
      return !node_.find(key) || node_.at(key).boolean();
    };
    source_.kind =
        ParticleGun{node_.at("particle").name(),
                    node_.at("energy").number({1e-9, 1e9}),
                    static_cast<std::uint32_t>(node_.at("count", "1").count(0, 1'000'000)),
                    material ? material->name() : "",
                    is_on("cherenkov"),
                    is_on("scintillation"),
                    node_.find("drop_neutrons") && is_on("drop_neutrons")};
  }

  Node node_;
  const Detector& detector_;
  Context& context_;
  Source source_;
};

/// The number of events that the sources' files agree on, or 1.
std::uint64_t events_in_files(const Node& run, const std::vector<Source>& sources) {
  std::optional<std::uint64_t> agreed;
  for (const Source& source : sources) {
    const std::optional<std::uint64_t> own = own_event_count(source);
    if (own && agreed && own != agreed) {
      run.fail(R"(the sources' files have {} and {} events; set "events" to the number to run)",
               *agreed, *own);
    }
    if (own) agreed = own;
  }
  return agreed.value_or(1);
}

void check_photons(const Node& list, const std::vector<Source>& sources, std::uint64_t events) {
  std::uint64_t photons = 0;
  for (const Source& source : sources) {
    photons += source.photons;
    if (photons > limits::photons_per_event) {
      list.fail("together they emit more than the limit of {} photons in one event",
                limits::photons_per_event);
    }
  }
  if (photons > limits::photons / events) {
    list.fail("{} events of {} photons exceed the limit of {} in one run", events, photons,
              limits::photons);
  }
}

}  // namespace

std::variant<UniformWavelength, Curve> read_wavelength(const Node& node, Context& context) {
  if (node.is_number()) {
    const double line = read_nanometres(node, context);
    return UniformWavelength{line, line};
  }
  if (!node.is_object()) node.expected(R"(a number, {"uniform": [a, b]} or {"spectrum": curve})");
  node.allow({"uniform", "spectrum"});
  if (node.one_of({"uniform", "spectrum"}) == "spectrum") {
    return read_spectrum(node.at("spectrum"), context);
  }
  const Node uniform = node.at("uniform");
  const std::vector<Node> ends = uniform.list(2, "[shortest, longest] in nm");
  const UniformWavelength band{read_nanometres(ends[0], context), ends[1].number(wavelength_range)};
  if (band.lower > band.upper) uniform.fail("the shorter wavelength must come first");
  return band;
}

std::uint32_t read_medium(const Node& node, const Detector& detector) {
  Words names;
  for (const Material& material : detector.materials) names.emplace_back(material.name);
  return static_cast<std::uint32_t>(node.choice("material", names));
}

std::vector<Source> read_sources(const Node& list, const Detector& detector, Context& context) {
  std::vector<Source> sources;
  for (const Node& node : list.list()) {
    sources.push_back(SourceReader(node, detector, context).read());
  }
  return sources;
}

std::uint64_t read_events(const Node& root, const std::vector<Source>& sources,
                          Warnings& warnings) {
  const Node run = root.at("run");
  if (!run.find("events")) run.at("events", std::to_string(events_in_files(run, sources)));
  const Node node = run.at("events");
  const std::uint64_t events = node.count(1, limits::events);
  std::uint64_t most = 0;
  for (const Source& source : sources) {
    const std::uint64_t own = own_event_count(source).value_or(0);
    most = std::max(most, own);
    if (own <= events) continue;
    warnings.push_back(
        {"file-events-unused", source.where,
         fmt::format("/run/events takes only the first {} of the file's {} events", events, own)});
  }
  if (most > 0 && events > most) {
    node.fail(R"(the sources' files have only {}; leave "events" out to run them all. Only a file )"
              R"(without the column "event" is repeated.)",
              most);
  }
  check_photons(root.at("sources"), sources, events);
  return events;
}

}  // namespace aktis::config
