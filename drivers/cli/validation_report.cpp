#include "drivers/cli/validation_report.hpp"

#include "core/base/format.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

std::string validation_json(const Validation& validation, const Warnings& warnings) {
  const auto object = JsonOutput::object;
  JsonOutput difference;
  if (validation.difference) {
    JsonOutput fields = JsonOutput::object();
    for (const FieldDifference& field : validation.difference->fields) {
      fields.add(field.field, object({{"value", field.value}, {"reference", field.reference}}));
    }
    const std::optional<std::uint64_t>& step = validation.difference->step;
    difference = object({{"event", validation.differing_photon.event},
                         {"photon", validation.differing_photon.photon},
                         {"step", step ? JsonOutput(*step) : JsonOutput()},
                         {"fields", fields}});
  }
  return object({{"backend", validation.backend},
                 {"device", validation.device},
                 {"equal", validation.is_equal()},
                 {"equal_photons", validation.equal_photons},
                 {"equal_readout",
                  validation.equal_readout ? JsonOutput(*validation.equal_readout) : JsonOutput()},
                 {"difference", difference},
                 {"warnings", warnings}})
      .text();
}

std::string validation_text(const Validation& validation, const Arguments& arguments) {
  const std::string pair = validation.backend == "serial"
                               ? "Two runs on serial, in batches of different size,"
                               : validation.backend + " (" + validation.device + ") and serial";
  if (!validation.difference) {
    const char* readout = !validation.equal_readout   ? ""
                          : *validation.equal_readout ? " and of their readout"
                                                      : ", but their readout differs";
    return pair + " agree in every bit of " + counted(validation.equal_photons, "photon") +
           readout + ".\n";
  }
  std::vector<TextRow> rows;
  for (const FieldDifference& field : validation.difference->fields) {
    rows.push_back({"  " + field.field, validation.backend, field.value});
    rows.push_back({"", "serial", field.reference});
  }
  const std::optional<std::uint64_t>& step = validation.difference->step;
  const PhotonId id = validation.differing_photon;
  return pair + " first differ in " + photon_text(id) +
         (step ? ", at step " + std::to_string(*step) : ", though its tracks agree") + ":\n\n" +
         text_table("lll", rows) + "\nTo see its steps on serial:\n  " +
         printable(replay_command(arguments, id)) + "\n";
}

}  // namespace aktis::cli
