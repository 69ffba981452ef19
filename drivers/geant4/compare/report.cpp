// The result of a comparison, as JSON and as text.
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/geant4/compare/comparison.hpp"
#include "io/results/json.hpp"

namespace aktis::compare {
namespace {

constexpr std::size_t most_rows = 20;

JsonOutput speed_json(const std::string& key, const std::string& name, const Speed& speed) {
  return JsonOutput::object({{key, name},
                             {"photons", speed.photons},
                             {"seconds", speed.seconds},
                             {"photons_per_second", speed.rate()}});
}

void add_rows(const Comparison& comparison, Section section, std::vector<TextRow>& rows) {
  std::vector<Figure>& figures = section.figures;
  if (figures.empty()) return;
  rows.emplace_back();
  rows.push_back({section.title});
  const std::size_t all = figures.size();
  if (all > most_rows) {
    std::stable_sort(figures.begin(), figures.end(), [](const Figure& a, const Figure& b) {
      return std::abs(a.sigmas) > std::abs(b.sigmas);
    });
    figures.resize(most_rows);
  }
  for (const Figure& figure : figures) {
    rows.push_back({"  " + printable(figure.name), format_number(figure.geant4, 6),
                    format_number(figure.aktis, 6), fmt::format("{:.1f}", figure.sigmas)});
    if (comparison.significant(figure)) rows.back().emplace_back("differs");
  }
  if (all > most_rows) rows.push_back({"  and " + grouped(all - most_rows) + " that agree better"});
}

}  // namespace

std::string report_json(const Report& report) {
  const Comparison& comparison = report.comparison;
  JsonOutput json =
      JsonOutput::object({{"agree", comparison.differences() == 0},
                          {"sigma_limit", comparison.limit},
                          {"geant4", speed_json("version", report.geant4_version, report.geant4)},
                          {"aktis", speed_json("backend", report.backend, report.aktis)},
                          {"speedup", report.aktis.rate() / report.geant4.rate()}});
  for (const Section& section : comparison.sections) {
    JsonOutput figures = JsonOutput::object();
    for (const Figure& figure : section.figures) {
      figures.add(figure.name,
                  JsonOutput::object({{"geant4", figure.geant4},
                                      {"aktis", figure.aktis},
                                      {"sigmas", figure.sigmas},
                                      {"significant", comparison.significant(figure)}}));
    }
    json.add(section.key, figures);
  }
  json.add_warnings(report.warnings);
  return json.text();
}

std::string report_text(const Report& report) {
  const Comparison& comparison = report.comparison;
  const auto rate = [](const Speed& speed) {
    return grouped(static_cast<std::uint64_t>(std::llround(speed.rate())));
  };
  std::vector<TextRow> rows{
      {"", "Geant4 " + report.geant4_version, "Aktis, " + report.backend, "sigmas"},
      {"Photons", grouped(report.geant4.photons), grouped(report.aktis.photons)},
      {"Photons a second", rate(report.geant4), rate(report.aktis)}};
  for (const Section& section : comparison.sections) add_rows(comparison, section, rows);
  const std::size_t differences = comparison.differences();
  return fmt::format(
      "{}\nAktis ran {:.1f} times as fast. {} differ{} by more than {:.1f} sigmas.\n",
      text_table("lrrrl", rows), report.aktis.rate() / report.geant4.rate(),
      differences == 0 ? "No figure" : counted(differences, "figure"), differences > 1 ? "" : "s",
      comparison.limit);
}

}  // namespace aktis::compare
