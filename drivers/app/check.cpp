#include "drivers/app/check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/sources/volume/region_volumes.hpp"
#include "core/base/format.hpp"
#include "geometry/scene/placement/expansion.hpp"

namespace aktis::app {
namespace {

Findings findings_of(const Detector& detector, const Config& config) {
  Findings findings = check_detector(detector, config.sources, config.mesh_units);
  for (Finding& finding : findings) {
    if (finding.where.empty()) finding.where = config_name(config);
  }
  return findings;
}

bool is_volume_source(const Source& source) {
  return std::holds_alternative<VolumeSource>(source.kind);
}

}  // namespace

Findings check(const Config& config, Warnings& warnings) {
  Findings findings = findings_of(config.detector, config);
  const bool names_solids =
      config.readout || config.channel_ids ||
      std::any_of(config.sources.begin(), config.sources.end(), is_volume_source);
  if (!names_solids || count_faults(findings) > 0) return findings;
  Warnings among_the_findings;
  LoadedDetector detector(config, nullptr, among_the_findings);
  for (const Source& source : config.sources) {
    if (!is_volume_source(source)) continue;
    region_volumes(detector.scene().data(), std::get<VolumeSource>(source.kind), source.where);
  }
  detector.index_names();
  detector.sensors(warnings);
  return findings;
}

Findings check(const LoadedDetector& detector) {
  return findings_of(detector.scene().detector(), detector.config());
}

std::uint64_t count_faults(const Findings& findings) {
  return static_cast<std::uint64_t>(
      std::count_if(findings.begin(), findings.end(),
                    [](const Finding& f) { return f.severity == Finding::Severity::fault; }));
}

JsonOutput findings_json(const Findings& findings) {
  JsonOutput list = JsonOutput::array();
  for (const Finding& finding : findings) {
    list.push(JsonOutput::object(
        {{"severity", name_of(finding.severity)},
         {"kind", name_of(finding.kind)},
         {"where", finding.where},
         {"solids", finding.solids},
         {"position", finding.position ? JsonOutput(*finding.position) : JsonOutput()},
         {"count", finding.count},
         {"message", finding.message},
         {"remedy", finding.remedy}}));
  }
  return list;
}

std::string finding_text(const Finding& finding) {
  std::string head =
      fmt::format("{} [{}] {}", name_of(finding.severity), name_of(finding.kind), finding.where);
  if (finding.position) head += ", at " + position_text(*finding.position);
  if (finding.count > 1) head += fmt::format(", and {} more like it", grouped(finding.count - 1));
  return printable(fmt::format("{}\n  {}.\n  {}", head, finding.message, finding.remedy));
}

}  // namespace aktis::app
