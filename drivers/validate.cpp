// aktis validate
#include <algorithm>

#include "drivers/console.hpp"
#include "drivers/difference.hpp"
#include "drivers/progress.hpp"
#include "drivers/setup.hpp"
#include "io/output/json.hpp"
#include "io/output/text.hpp"

namespace aktis::cli {
namespace {

/// Photons compared at a time; their results take about 110 MB.
constexpr std::uint64_t slice = 1U << 18U;

struct Verdict {
  std::string backend, device;
  std::uint64_t photons_per_event = 0;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;

  PhotonId differing_photon() const { return PhotonId::of(difference->photon, photons_per_event); }
};

Runner runner_of(Simulation& simulation) {
  return [&simulation](auto&&... arguments) { return simulation.run(arguments...); };
}

Verdict compare(Simulation& tested, Simulation& reference, const Runtime& runtime) {
  Verdict verdict{runtime.backend(), runtime.device().name, tested.photons_per_event(), 0, {}};
  ProgressBar progress(tested.photons());
  while (verdict.equal_photons < tested.photons() && !verdict.difference) {
    const std::uint64_t first = verdict.equal_photons;
    const std::uint64_t count = std::min(slice, tested.photons() - first);
    verdict.difference = first_difference(runner_of(tested), runner_of(reference), first, count);
    verdict.equal_photons = verdict.difference ? verdict.difference->photon : first + count;
    progress.show(verdict.equal_photons);
  }
  return verdict;
}

std::string verdict_json(const Verdict& verdict, const Warnings& warnings) {
  const auto object = JsonOutput::object;
  JsonOutput difference;
  if (verdict.difference) {
    JsonOutput fields = JsonOutput::object();
    for (const FieldDifference& field : verdict.difference->fields) {
      fields.add(field.field, object({{"value", field.value}, {"reference", field.reference}}));
    }
    const std::optional<std::uint64_t>& step = verdict.difference->step;
    difference = object({{"event", verdict.differing_photon().event},
                         {"photon", verdict.differing_photon().photon},
                         {"step", step ? JsonOutput(*step) : JsonOutput()},
                         {"fields", fields}});
  }
  return object({{"backend", verdict.backend},
                 {"device", verdict.device},
                 {"equal", !verdict.difference},
                 {"equal_photons", verdict.equal_photons},
                 {"difference", difference},
                 {"warnings", warnings}})
      .text();
}

std::string verdict_text(const Verdict& verdict, const Arguments& arguments) {
  const std::string pair = verdict.backend == "serial"
                               ? "Two runs on serial, in batches of different size,"
                               : verdict.backend + " (" + verdict.device + ") and serial";
  if (!verdict.difference) {
    return pair + " agree in every bit of " + counted(verdict.equal_photons, "photon") + ".\n";
  }
  std::vector<TextRow> rows;
  for (const FieldDifference& field : verdict.difference->fields) {
    rows.push_back({"  " + field.field, verdict.backend, field.value});
    rows.push_back({"", "serial", field.reference});
  }
  const std::optional<std::uint64_t>& step = verdict.difference->step;
  const PhotonId id = verdict.differing_photon();
  return pair + " first differ in " + id.text() +
         (step ? ", at step " + std::to_string(*step) : ", though its tracks agree") + ":\n\n" +
         text_table("lll", rows) + "\nTo see its steps on serial:\n  " +
         printable(replay_command(arguments, id)) + "\n";
}

std::string only_serial_warning(const Arguments& arguments) {
  return std::string(arguments.has("backend") ? "serial was chosen"
                                              : "only serial is available (see `aktis info`)") +
         ", so there is no other backend to compare it with. This shows only that the batch size "
         "does not change the results.";
}

ExitStatus validate(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_config(arguments, warnings);
  const Scene scene(std::move(config.detector), config.sources, warnings);
  const Runtime runtime = start_runtime(arguments);
  Simulation tested(runtime.backend(), scene, config.sources, config.run, warnings);
  if (tested.photons() == 0) throw InputError(*arguments.config, "the run has no photons");

  RunSettings other_batches = config.run;
  other_batches.batch = config.run.batch == 1009 ? 1013 : 1009;
  Warnings repeated;
  Simulation reference("serial", scene, config.sources, other_batches, repeated);
  if (runtime.backend() == "serial") warnings.push_back(only_serial_warning(arguments));
  report_warnings(warnings);

  const Verdict verdict = compare(tested, reference, runtime);
  print(arguments.has("json") ? verdict_json(verdict, warnings) : verdict_text(verdict, arguments));
  return verdict.difference ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

Command validate_command() {
  return {"validate",
          "compare a backend with Serial, photon by photon",
          {backend_option(), device_option()},
          validate};
}

}  // namespace aktis::cli
