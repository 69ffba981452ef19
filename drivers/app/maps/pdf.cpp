#include "drivers/app/maps/pdf.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/base/format.hpp"
#include "core/model/light_map.hpp"
#include "drivers/app/job.hpp"

namespace aktis::app {
namespace {

std::uint64_t sum_of(const std::vector<std::uint64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

}  // namespace

const PdfSettings& pdf_settings(const Config& config) {
  if (config.run.weighted) {
    throw InputError(config_name(config) + ": /run/weighted",
                     "weighted hits do not fluctuate as real ones do, so they give no PDFs");
  }
  if (config.maps->pdf) return *config.maps->pdf;
  throw InputError(config_name(config),
                   R"(it needs a "pdf" such as {"time": {"upper": 100, "bins": 100}, )"
                   R"("charge": {"upper": 20, "bins": 40}})");
}

PdfResult make_pdfs(LoadedDetector& detector, const Progress& progress, Warnings& warnings) {
  const Config& config = detector.config();
  const SensorTables& sensors = detector.sensors(warnings);
  Simulation& simulation = detector.start_run(config, warnings);
  progress(0, simulation.photons());
  const auto [pdfs, totals] = accumulate_pdfs(
      simulation, sensors, pdf_settings(config),
      [&](const Batch& batch) { progress(batch.first + batch.count, simulation.photons()); });
  PdfResult result{pdfs, totals, sum_of(pdfs.hits), review_fates(totals, config.run, warnings)};
  for (const auto& [name, within] :
       {std::pair("time", sum_of(pdfs.time)), std::pair("charge", sum_of(pdfs.charge))}) {
    const std::uint64_t beyond = result.signals - within;
    if (beyond <= result.signals / 20) continue;
    warnings.push_back({"narrow-pdf-bins", "",
                        fmt::format("{} of {} lie beyond the bins of /pdf/{}.", grouped(beyond),
                                    counted(result.signals, "signal"), name)});
  }
  return result;
}

}  // namespace aktis::app
