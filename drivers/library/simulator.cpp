#include <utility>

#include "aktis/aktis.hpp"
#include "core/base/format.hpp"
#include "drivers/app/loaded_detector.hpp"
#include "drivers/library/rows.hpp"
#include "io/results/version.hpp"

namespace aktis {
namespace {

/// Returns work() in this thread's turn, with the public exception for the internal one.
template <class Work>
auto in_turn(const Work& work) {
  const library::ProcessLock turn = library::lock_process();
  try {
    return work();
  } catch (const InputError& error) {
    throw BadInput(error.what());
  }
}

Vec3d inner(const Simulator::Vector& v) { return {v[0], v[1], v[2]}; }
Simulator::Vector outer(const Vec3d& v) { return {v.x, v.y, v.z}; }

/// A matrix that was kept in floats is still meant as a rotation.
Transform inner(const Simulator::Placement& placement) {
  const auto& rows = placement.rotation;
  const Rotation<double> rotation{inner(rows[0]), inner(rows[1]), inner(rows[2])};
  const double error = orthonormality_error(rotation);
  return {error > limits::rotation_error && error < 1e-5 ? orthonormalized(rotation) : rotation,
          inner(placement.position)};
}

Simulator::Placement outer(const Transform& transform) {
  const Rotation<double>& r = transform.rotation;
  return {outer(transform.position), {outer(r.x), outer(r.y), outer(r.z)}};
}

library::Setup setup_of(const std::string& file, const Simulator::Options& options) {
  library::Setup setup{file, options.text, options.changes, {}, options.backend, options.device};
  for (const auto& [name, given] : options.meshes) {
    Mesh mesh;
    mesh.vertices.reserve(given.vertices.size());
    for (const Simulator::Vector& vertex : given.vertices) mesh.vertices.push_back(inner(vertex));
    mesh.triangles = given.triangles;
    setup.in_memory.meshes[name] = std::make_shared<const Mesh>(std::move(mesh));
  }
  return setup;
}

library::RunRequest request_of(const Simulator::RunOptions& options,
                               std::optional<std::uint64_t> events) {
  library::RunRequest request;
  if (options.seed) request.changes.push_back("/run/seed=" + std::to_string(*options.seed));
  if (events) request.changes.push_back("/run/events=" + std::to_string(*events));
  request.keep.hits = options.hits;
  request.keep_readout = {options.photoelectrons, options.signals};
  request.progress = options.progress;
  if (options.output) request.output = *options.output;
  return request;
}

/// `type` is that of the source.
template <class Row>
library::RunRequest request_of(const Simulator::RunOptions& options, const std::string& type,
                               const std::vector<Row>& rows) {
  const std::shared_ptr<const ColumnFile> table = library::table_of(rows, options.events);
  library::RunRequest request = request_of(options, table->events);
  request.changes.push_back(R"(/sources=[{"type": ")" + type + R"(", "file": "<memory>"}])");
  request.in_memory.tables["<memory>"] = table;
  return request;
}

}  // namespace

class __attribute__((visibility("hidden"))) Simulator::State {
 public:
  explicit State(const library::Setup& setup) : detector(setup, warnings) {}

  Result run(library::RunRequest request) {
    Result result;
    // An output file may bring more to the host than the caller wants.
    request.receive = [&](const Batch& batch) {
      if (request.keep.hits) library::append(batch.hits, result.hits);
    };
    request.receive_readout = [&](const Digitized& rows) {
      const ReadoutKeep& keep = request.keep_readout;
      if (keep.photoelectrons) library::append(rows.photoelectrons, result.photoelectrons);
      if (keep.signals) library::append(rows.signals, result.signals);
    };
    request.earlier_warnings = warnings;
    library::RunReport report;
    detector.with_seed(request.changes, [&](const std::vector<std::string>& changes) {
      request.changes = changes;
      report = detector.run(request);
    });
    warnings.clear();
    Totals& totals = report.summary.totals;
    result.hits_by_channel = std::move(totals.detected_by_channel);
    result.hits_by_channel.resize(detector.scene().channels().size());
    result.photons = totals.photons;
    result.digest = hexadecimal(totals.digest);
    result.summary = std::move(report.json);
    result.warnings.assign(report.summary.warnings.begin(), report.summary.warnings.end());
    result.cancelled = report.cancelled;
    result.seed = report.summary.settings.seed;
    const std::string failure = report.summary.failure();
    if (!failure.empty()) throw LostLight(failure, std::move(result));
    return result;
  }

  Warnings warnings;  ///< since the last run
  library::LoadedDetector detector;
};

std::string library_version() { return program_version(); }

Simulator::Simulator(const std::string& config_file) : Simulator(config_file, {}) {}

Simulator::Simulator(const std::string& config_file, const Options& options)
    : state_(in_turn([&] { return std::make_unique<State>(setup_of(config_file, options)); })) {}

Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;
Simulator::~Simulator() = default;

Simulator::State& Simulator::state() const {
  if (!state_) throw std::logic_error("this Simulator has been moved from");
  return *state_;
}

Simulator::Result Simulator::run() { return run({}); }

Simulator::Result Simulator::run(const RunOptions& options) {
  return in_turn([&] { return state().run(request_of(options, options.events)); });
}

Simulator::Result Simulator::run_photons(const std::vector<Photon>& photons) {
  return run_photons(photons, {});
}

Simulator::Result Simulator::run_photons(const std::vector<Photon>& photons,
                                         const RunOptions& options) {
  return in_turn([&] { return state().run(request_of(options, "photons", photons)); });
}

Simulator::Result Simulator::run_steps(const std::vector<Step>& steps) {
  return run_steps(steps, {});
}

Simulator::Result Simulator::run_steps(const std::vector<Step>& steps, const RunOptions& options) {
  return in_turn([&] { return state().run(request_of(options, "steps", steps)); });
}

void Simulator::set(const std::vector<std::string>& changes) {
  in_turn([&] { state().detector.set(changes, state().warnings); });
}

void Simulator::move(const std::string& name, std::uint32_t copy, const Placement& placement) {
  in_turn([&] {
    library::LoadedDetector& detector = state().detector;
    detector.move({{detector.find_item(name), copy, inner(placement)}}, state().warnings);
  });
}

std::vector<Simulator::Channel> Simulator::channels() const {
  return in_turn([&] {
    const IndexNames& index_names = state().detector.index_names();
    std::vector<Channel> all;
    for (const auto& [solid, placement] : index_names.channels) {
      const std::uint64_t id =
          index_names.channel_ids.empty() ? all.size() : index_names.channel_ids[all.size()];
      all.push_back({std::string(index_names.solids[solid]), id, outer(placement)});
    }
    return all;
  });
}

std::string Simulator::config() const {
  return in_turn([&] { return state().detector.config().resolved; });
}

}  // namespace aktis
