#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "aktis/aktis.hpp"
#include "core/base/format.hpp"
#include "drivers/app/editable_detector.hpp"
#include "drivers/app/run/rows.hpp"
#include "drivers/app/run/run.hpp"
#include "drivers/app/run/trace.hpp"
#include "io/config/geometry/moves.hpp"
#include "io/results/version.hpp"
#include "io/sources/column_file.hpp"

namespace aktis {
namespace {

double number(double value, std::size_t /*axis*/) { return value; }
double number(const Simulator::Vector& vector, std::size_t axis) { return vector.at(axis); }

/// NaN is a missing value.
double number(const std::optional<std::uint32_t>& count, std::size_t /*axis*/) {
  return count ? *count : std::numeric_limits<double>::quiet_NaN();
}

/// Shows the members of rows as the columns of a file.
template <class Row>
class RowTable final : public ColumnFile {
 public:
  RowTable(std::string label, const std::vector<Row>& given, std::optional<std::uint64_t> stated)
      : given_(&given) {
    name = std::move(label);
    rows = given.size();
    std::uint64_t needed = 1;
    for (const Row& row : given) needed = std::max(needed, std::uint64_t{row.event} + 1);
    events = stated.value_or(needed);
    add("event", &Row::event);
    add("track", &Row::track);
  }

  template <class T>
  void add(const char* label, T Row::*member) {
    headings.emplace_back(label);
    columns_.emplace_back(
        [member](const Row& row, std::size_t axis) { return number(row.*member, axis); });
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    std::vector<double> values(count * width);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = columns_[column]((*given_)[first + i / width], i % width);
    }
    return values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& /*names*/) const override {
    throw std::logic_error(name + ": " + headings.at(column) + " holds no names");
  }

 private:
  const std::vector<Row>* given_;
  std::vector<std::function<double(const Row&, std::size_t)>> columns_;
};

/// `rows` must outlive the table. It has `events`, or else as many as its rows need.
std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Photon>& rows,
                                           std::optional<std::uint64_t> events) {
  using Photon = Simulator::Photon;
  auto table = std::make_shared<RowTable<Photon>>("the photons", rows, events);
  table->add("position", &Photon::position);
  table->add("direction", &Photon::direction);
  table->add("polarization", &Photon::polarization);
  table->add("wavelength", &Photon::wavelength);
  table->add("time", &Photon::time);
  return table;
}

std::shared_ptr<const ColumnFile> table_of(const std::vector<Simulator::Step>& rows,
                                           std::optional<std::uint64_t> events) {
  using Step = Simulator::Step;
  auto table = std::make_shared<RowTable<Step>>("the steps", rows, events);
  table->add("start", &Step::start);
  table->add("end", &Step::end);
  table->add("t0", &Step::t0);
  table->add("t1", &Step::t1);
  table->add("beta0", &Step::beta0);
  table->add("beta1", &Step::beta1);
  table->add("charge", &Step::charge);
  table->add("deposit", &Step::deposit);
  table->add("length", &Step::length);
  table->add("particle", &Step::particle);
  table->add("kinetic_energy", &Step::kinetic_energy);
  table->add("cherenkov_photons", &Step::cherenkov_photons);
  table->add("scintillation_photons", &Step::scintillation_photons);
  return table;
}

/// Returns work() under the process's lock, and turns an InputError into the public BadInput.
template <class Work>
auto public_call(const Work& work) {
  const app::ProcessLock lock = app::lock_process();
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error.what());
  }
}

Vec3d to_internal(const Simulator::Vector& v) { return {v[0], v[1], v[2]}; }
Simulator::Vector to_public(const Vec3d& v) { return {v.x, v.y, v.z}; }

Transform to_internal(const Simulator::Placement& placement) {
  const auto& [x, y, z] = placement.rotation;
  return {config::orthonormalized_if_close({to_internal(x), to_internal(y), to_internal(z)}),
          to_internal(placement.position)};
}

app::ConfigInput input_of(const std::string& file, const Simulator::Options& options) {
  app::ConfigInput input{file, options.text, {options.changes}};
  for (const auto& [name, given] : options.meshes) {
    Mesh mesh;
    mesh.vertices.reserve(given.vertices.size());
    for (const auto& vertex : given.vertices) mesh.vertices.push_back(to_internal(vertex));
    mesh.triangles = given.triangles;
    input.changes.in_memory.meshes[name] = std::make_shared<const Mesh>(std::move(mesh));
  }
  return input;
}

app::ConfigChanges with_events(std::optional<std::uint64_t> events) {
  if (!events) return {};
  return {{fmt::format("/run/events={}", *events)}};
}

/// Puts one source of this type, with the rows of `table`, in place of the config's.
app::ConfigChanges with_source(const char* type, const std::shared_ptr<const ColumnFile>& table) {
  app::ConfigChanges changes = with_events(table->events);
  changes.assignments.push_back(
      fmt::format(R"(/sources=[{{"type": "{}", "file": "<memory>"}}])", type));
  changes.in_memory.tables["<memory>"] = table;
  return changes;
}

template <class Table, class Row>
void append_rows(const Table& table, std::vector<Row>& rows) {
  for (std::size_t i = 0; i < table.event.size; ++i) app::copy_row(table, i, rows.emplace_back());
}

/// Appends the rows that it keeps to `result`.
struct ResultSink final : app::RunSink {
  void add(const Batch& batch) override {
    if (keep.hits) append_rows(batch.hits, result.hits);
  }
  void add(const Digitized& rows) override {
    if (keep_readout.photoelectrons) append_rows(rows.photoelectrons, result.photoelectrons);
    if (keep_readout.signals) append_rows(rows.signals, result.signals);
  }

  Simulator::Result result;
};

}  // namespace

class __attribute__((visibility("hidden"))) Simulator::State {
 public:
  State(const std::string& file, const Options& options)
      : detector(input_of(file, options), options.backend, options.device, warnings) {}

  Result run(const RunOptions& options, const app::ConfigChanges& changes) {
    ResultSink sink;
    sink.keep.hits = options.hits;
    sink.keep_readout = {options.photoelectrons, options.signals};
    Warnings all = warnings;
    const auto work = [&](app::LoadedDetector& loaded, const Config& config) {
      // A caller's own rows may well be those of an event without light.
      if (changes.in_memory.empty()) app::require_light(config);
      const auto replay = [&](const PhotonId& id) {
        return fmt::format("trace {}, with the seed {}", app::photon_text(id), config.run.seed);
      };
      return app::RunJob(loaded, config, {&sink, options.output, replay}, all)
          .run(options.progress);
    };
    const app::RunResult run = detector.use(changes, options.seed, all, work);
    warnings.clear();

    Result result = std::move(sink.result);
    Summary summary = run.record.full_summary();
    result.summary = summary_json(summary, detector.loaded().index_names());
    result.hits_by_channel = summary.totals.detected_by_channel;
    result.photons = summary.totals.photons;
    result.digest = hexadecimal(summary.totals.digest);
    for (const auto& warning : summary.warnings) {
      result.warnings.push_back(warning.text());
      result.diagnostics.push_back({warning.code, warning.place, warning.message});
    }
    result.cancelled = run.cancelled;
    result.seed = summary.settings.seed;
    const std::string failure = summary.failure();
    if (!failure.empty()) throw LostLight(failure, std::move(result));
    return result;
  }

  Warnings warnings;  ///< since the last run
  app::EditableDetector detector;
};

std::string library_version() { return program_version(); }

Simulator::Simulator(const std::string& config_file) : Simulator(config_file, {}) {}

Simulator::Simulator(const std::string& config_file, const Options& options)
    : state_(public_call([&] { return std::make_unique<State>(config_file, options); })) {}

Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;
Simulator::~Simulator() = default;

Simulator::State& Simulator::state() const {
  if (!state_) throw std::logic_error("this Simulator has been moved from");
  return *state_;
}

Simulator::Result Simulator::run() { return run({}); }

Simulator::Result Simulator::run(const RunOptions& options) {
  return public_call([&] { return state().run(options, with_events(options.events)); });
}

Simulator::Result Simulator::run_photons(const std::vector<Photon>& photons) {
  return run_photons(photons, {});
}

Simulator::Result Simulator::run_photons(const std::vector<Photon>& photons,
                                         const RunOptions& options) {
  const auto changes = with_source("photons", table_of(photons, options.events));
  return public_call([&] { return state().run(options, changes); });
}

Simulator::Result Simulator::run_steps(const std::vector<Step>& steps) {
  return run_steps(steps, {});
}

Simulator::Result Simulator::run_steps(const std::vector<Step>& steps, const RunOptions& options) {
  const auto changes = with_source("steps", table_of(steps, options.events));
  return public_call([&] { return state().run(options, changes); });
}

void Simulator::set(const std::vector<std::string>& changes) {
  public_call([&] { state().detector.set({changes}, state().warnings); });
}

void Simulator::move(const std::string& name, std::uint32_t copy, const Placement& placement) {
  public_call([&] {
    app::EditableDetector& detector = state().detector;
    detector.move({{detector.find_item(name), copy, to_internal(placement)}}, state().warnings);
  });
}

std::vector<Simulator::Channel> Simulator::channels() const {
  return public_call([&] {
    const IndexNames& names = state().detector.loaded().index_names();
    const auto table = channel_table(names);
    std::vector<Channel> all;
    for (std::size_t i = 0; i < table.id.size(); ++i) {
      const Rotation<double>& r = table.rotation[i];
      all.push_back(
          {std::string(names.solids[table.solid[i]]),
           table.id[i],
           {to_public(table.position[i]), {to_public(r.x), to_public(r.y), to_public(r.z)}}});
    }
    return all;
  });
}

std::string Simulator::config() const {
  return public_call([&] { return state().detector.loaded().config().resolved; });
}

}  // namespace aktis
