#include "drivers/verdict.hpp"

#include "io/output/json.hpp"
#include "io/output/text.hpp"

namespace aktis::cli {

std::string verdict_json(const Verdict& verdict, const Warnings& warnings) {
  const auto object = JsonOutput::object;
  JsonOutput difference;
  if (verdict.difference) {
    JsonOutput fields = JsonOutput::object();
    for (const FieldDifference& field : verdict.difference->fields) {
      fields.add(field.field, object({{"value", field.value}, {"reference", field.reference}}));
    }
    const std::optional<std::uint64_t>& step = verdict.difference->step;
    difference = object({{"event", verdict.differing_photon.event},
                         {"photon", verdict.differing_photon.photon},
                         {"step", step ? JsonOutput(*step) : JsonOutput()},
                         {"fields", fields}});
  }
  return object({{"backend", verdict.backend},
                 {"device", verdict.device},
                 {"equal", verdict.is_equal()},
                 {"equal_photons", verdict.equal_photons},
                 {"equal_readout",
                  verdict.equal_readout ? JsonOutput(*verdict.equal_readout) : JsonOutput()},
                 {"difference", difference},
                 {"warnings", warnings}})
      .text();
}

std::string verdict_text(const Verdict& verdict, const Arguments& arguments) {
  const std::string pair = verdict.backend == "serial"
                               ? "Two runs on serial, in batches of different size,"
                               : verdict.backend + " (" + verdict.device + ") and serial";
  if (!verdict.difference) {
    const char* readout = !verdict.equal_readout   ? ""
                          : *verdict.equal_readout ? " and of their readout"
                                                   : ", but their readout differs";
    return pair + " agree in every bit of " + counted(verdict.equal_photons, "photon") + readout +
           ".\n";
  }
  std::vector<TextRow> rows;
  for (const FieldDifference& field : verdict.difference->fields) {
    rows.push_back({"  " + field.field, verdict.backend, field.value});
    rows.push_back({"", "serial", field.reference});
  }
  const std::optional<std::uint64_t>& step = verdict.difference->step;
  const PhotonId id = verdict.differing_photon;
  return pair + " first differ in " + photon_text(id) +
         (step ? ", at step " + std::to_string(*step) : ", though its tracks agree") + ":\n\n" +
         text_table("lll", rows) + "\nTo see its steps on serial:\n  " +
         printable(replay_command(arguments, id)) + "\n";
}

}  // namespace aktis::cli
