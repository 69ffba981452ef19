#include "drivers/cli/validation_report.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/run/trace.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

using app::FieldDifference;

JsonOutput validation_json(const app::Validation& validation) {
  JsonOutput difference;
  if (validation.difference) {
    JsonOutput fields = JsonOutput::object();
    for (const FieldDifference& field : validation.difference->fields) {
      fields.add(field.field,
                 json_object({{"value", field.value}, {"reference", field.reference}}));
    }
    const std::optional<std::uint64_t>& step = validation.difference->step;
    difference = json_object({{"event", validation.differing_photon.event},
                              {"photon", validation.differing_photon.photon},
                              {"step", step ? JsonOutput(*step) : JsonOutput()},
                              {"fields", fields}});
  }
  return json_object(
      {{"backend", validation.backend},
       {"device", validation.device},
       {"equal", validation.is_equal()},
       {"equal_photons", validation.equal_photons},
       {"equal_readout",
        validation.equal_readout ? JsonOutput(*validation.equal_readout) : JsonOutput()},
       {"difference", difference}});
}

std::string validation_text(const app::Validation& validation, const Arguments& arguments) {
  const std::string pair =
      validation.backend == "serial"
          ? "Two runs on serial, in batches of different size,"
          : fmt::format("{} ({}) and serial", validation.backend, validation.device);
  if (!validation.difference) {
    const char* readout = !validation.equal_readout   ? ""
                          : *validation.equal_readout ? " and of their readout"
                                                      : ", but their readout differs";
    return fmt::format("{} agree in every bit of {}{}.\n", pair,
                       counted(validation.equal_photons, "photon"), readout);
  }
  std::vector<TextRow> rows;
  for (const FieldDifference& field : validation.difference->fields) {
    rows.push_back({"  " + field.field, validation.backend, field.value});
    rows.push_back({"", "serial", field.reference});
  }
  const std::optional<std::uint64_t>& step = validation.difference->step;
  const PhotonId id = validation.differing_photon;
  return fmt::format("{} first differ in {}, {}:\n\n{}\nTo see its steps on serial:\n  {}\n", pair,
                     app::photon_text(id),
                     step ? fmt::format("at step {}", *step) : "though its tracks agree",
                     text_table("lll", rows), printable(replay_command(arguments, id)));
}

}  // namespace aktis::cli
