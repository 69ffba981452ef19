#include "drivers/python/work.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/check.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/maps/predict.hpp"
#include "drivers/app/output.hpp"
#include "drivers/app/reconstruction/minimize.hpp"
#include "drivers/app/render/picture_renderer.hpp"
#include "drivers/app/run/trace.hpp"
#include "drivers/python/result_arrays.hpp"
#include "io/config/geometry/copies.hpp"
#include "io/images/image.hpp"
#include "io/tables/placements.hpp"

namespace aktis::python {

using app::EditableDetector;
using app::LoadedDetector;

Results run(EditableDetector& detector, const Changes& changes, const std::optional<Path>& output) {
  const auto work = [&](LoadedDetector& loaded, const Config& config) {
    // A caller's own rows may well be those of an event without light.
    if (changes.in_memory.tables.empty()) app::require_light(config);
    ArraySink sink;
    if (!output) {
      sink.keep = config.keep;
      sink.keep_readout = config.keep_readout;
    }
    const auto replay = [&](const PhotonId& id) {
      return fmt::format(
          "detector.trace(event={}, photon={}, seed={}){}", id.event, id.photon, config.run.seed,
          changes.assignments.empty() ? "" : "  # with the run's sources and events");
    };
    const auto go_on = [&](double /*share*/) {
      loaded.callbacks.poll();
      return true;
    };
    RunRecord record =
        app::RunJob(loaded, config, {&sink, output, replay}, pending_warnings).run(go_on).record;
    app::Outcome outcome = app::outcome_of(record, loaded.index_names());
    pending_warnings.insert(pending_warnings.end(), outcome.warnings.begin(),
                            outcome.warnings.end());
    Results results{sink.take(), std::move(outcome.json), std::move(outcome.text)};
    results.arrays["channels/hits"] =
        shared(std::move(record.summary.totals.detected_by_channel)).whole();
    return results;
  };
  return detector.use(changes, changes.seed, pending_warnings, work);
}

Results trace(EditableDetector& detector, const Changes& changes, std::uint64_t event,
              std::uint64_t photon) {
  const auto work = [&](LoadedDetector& loaded, const Config& config) {
    const app::Trace traced = app::trace(loaded, config, event, photon, pending_warnings);
    Results results{{},
                    JsonOutput::object({{"secondaries", traced.secondaries}}).text(),
                    app::trace_text(traced, loaded.scene())};
    add_states("tracks", shared(std::vector(traced.states.size(), traced.id)),
               shared(traced.states), results.arrays);
    return results;
  };
  const app::ProcessLock lock = app::lock_process();
  std::optional<std::uint64_t> seed = changes.seed;
  if (!seed && !changes.sets_seed()) seed = detector.loaded().config().run.seed;
  return detector.use(changes, seed, pending_warnings, work);
}

Findings check_config(const Path& file, const std::optional<std::string>& text,
                      const Changes& changes) {
  const app::ProcessLock lock = app::lock_process();
  const LiveConfig read = app::ConfigInput{file, text, changes}.read(OpenSolids::keep);
  pending_warnings = read.warnings;
  return app::check(read.config, pending_warnings);
}

std::shared_ptr<app::MemoryMap> make_map(EditableDetector& detector, const Changes& changes) {
  const auto work = [](LoadedDetector& loaded, const Config& config) {
    return app::MapJob(loaded, config, pending_warnings).run(pending_warnings);
  };
  return detector.use(changes, changes.seed, pending_warnings, work);
}

Results predict(EditableDetector& detector, const app::MemoryMap& map, const Changes& changes,
                bool nearest, bool sample, const Strings& accept) {
  const app::Stopwatch watch;
  const auto expected = std::make_shared<SparseRows<float>>();
  const auto sampled = std::make_shared<SparseRows<std::uint64_t>>();
  const app::PredictRequest request{
      nearest ? Lookup::nearest : Lookup::interpolated, sample, app::mismatches_named(accept),
      [&](const SparseRows<float>& means, const SparseRows<std::uint64_t>& counts) {
        app::append(*expected, means);
        app::append(*sampled, counts);
      }};
  const auto work = [&](LoadedDetector& loaded, const Config& config) {
    app::require_light(config);
    return app::predict(loaded, config, map, request, pending_warnings);
  };
  const app::Prediction sums = detector.use(changes, changes.seed, pending_warnings, work);
  Results results{{}, app::summary_object(sums, watch.seconds(), pending_warnings).text(), ""};
  add_sparse("expected", expected, *expected, results.arrays);
  if (sample) add_sparse("sampled", sampled, *sampled, results.arrays);
  return results;
}

Arrays fit(EditableDetector& detector, const SignalColumns& signals, app::MemoryMap* map,
           const Strings& accept) {
  require_minimizer();
  const app::FitRequest request{map, app::mismatches_named(accept), [&](std::uint32_t channels) {
                                  return observed_events("", signals, channels);
                                }};
  app::Fits fits = detector.use(
      [&](LoadedDetector& loaded) { return app::fit(loaded, request, pending_warnings); });
  if (!fits.failure.empty()) throw LostLightError(fits.failure);
  return fit_arrays(std::move(fits));
}

Array render(EditableDetector& detector, const app::RenderRequest& request,
             const MemoryRun* in_memory, const std::optional<Path>& run_file,
             const std::optional<Path>& output) {
  if (output) require_png("render");
  return detector.use([&](LoadedDetector& loaded) {
    std::vector<Path> inputs = loaded.config().inputs;
    std::optional<RunReader> reader;
    std::optional<StoredRunColumns> stored;
    const RunColumns* run = in_memory;
    if (run_file) run = &stored.emplace(reader.emplace(inputs.emplace_back(*run_file)));
    const auto file = app::open_output(output, inputs, FileKind::png);
    const Image image = app::PictureRenderer(loaded, run, pending_warnings).draw(request);
    if (file) app::write_and_commit(*file, encode_png(image, PngCompression::small));
    return image_array(image);
  });
}

Arrays placements(const EditableDetector& detector, const std::string& item) {
  const std::uint32_t index = detector.find_item(item);
  const Detector& placed = detector.loaded().scene().detector();
  std::vector<Transform> copies;
  if (placed.tree) {
    for (const auto& copy : placed.tree->physical[index].copies) copies.push_back(copy.placement);
  } else {
    copies = placed.items[index].placements;
  }
  const SharedRows<Transform> rows = shared(std::move(copies));
  return {{"position", rows(&Transform::position)}, {"rotation", rows(&Transform::rotation)}};
}

void move_item(EditableDetector& detector, const std::string& item,
               const std::vector<std::uint32_t>& copies, std::vector<Transform> placements,
               bool orthonormalize) {
  const auto place = [&](std::size_t i) {
    return fmt::format("the rotation of copy {} of {}", copies.at(i), quote(item));
  };
  if (orthonormalize) orthonormalize_placements(placements, place, pending_warnings);
  const std::uint32_t index = detector.find_item(item);
  std::vector<Move> moves;
  moves.reserve(copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i)
    moves.push_back({index, copies[i], placements.at(i)});
  detector.move(moves, pending_warnings);
}

Array rotation_matrix(const std::string& json) {
  config::Document document("move", fmt::format(R"({{"rotation": {}}})", json));
  return shared<Rotation<double>>({config::read_transform(config::Node(document)).rotation})
      .whole();
}

}  // namespace aktis::python
