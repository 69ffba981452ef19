#include "perf/report.hpp"

#include "io/output/json.hpp"
#include "io/output/text.hpp"
#include "io/output/version.hpp"

namespace aktis::perf {
namespace {

std::string cell(const Spread& spread, double unit) {
  return with_digits(spread.median / unit, 4) + " (" +
         with_decimals(100 * (spread.most - spread.least) / spread.median, 1) + "%)";
}

JsonOutput object(const Spread& spread) {
  return JsonOutput::object(
      {{"median", spread.median}, {"min", spread.least}, {"max", spread.most}});
}

std::uint64_t count(const Measurement& scene, Process fate) {
  return scene.totals.fates[static_cast<int>(fate)];
}

JsonOutput object(const Measurement& scene) {
  JsonOutput fates = JsonOutput::object();
  for (int i = 0; i < fate_count; ++i) fates.add(process_names[i], scene.totals.fates[i]);
  return JsonOutput::object({{"name", scene.name},
                             {"placed_solids", scene.figures.placed_solids},
                             {"triangles", scene.figures.triangles},
                             {"placed_triangles", scene.figures.placed_triangles},
                             {"geometry_bytes", scene.figures.bytes},
                             {"setup_seconds", object(scene.setup_seconds)},
                             {"photons", scene.totals.photons},
                             {"steps", scene.totals.steps},
                             {"fates", fates},
                             {"photons_per_second", object(scene.photons)},
                             {"steps_per_second", object(scene.steps)},
                             {"rays_per_second", object(scene.rays)},
                             {"delivered_photons_per_second", object(scene.delivered)},
                             {"digest", hexadecimal(scene.totals.digest)}});
}

}  // namespace

std::string Report::text() const {
  std::vector<TextRow> sizes{
      {"scene", "solids", "triangles", "geometry", "set-up (s)", "photons", "lost", "digest"}};
  std::vector<TextRow> speeds{{"millions a second", "photons", "steps", "rays", "delivered"}};
  for (const Measurement& s : scenes) {
    sizes.push_back({printable(s.name), grouped(s.figures.placed_solids),
                     grouped(s.figures.triangles), byte_size(s.figures.bytes),
                     cell(s.setup_seconds, 1), grouped(s.totals.photons),
                     grouped(count(s, Process::lost)), hexadecimal(s.totals.digest)});
    speeds.push_back({printable(s.name), cell(s.photons, 1e6), cell(s.steps, 1e6),
                      cell(s.rays, 1e6), cell(s.delivered, 1e6)});
  }
  return plan.backend + " on " + device.name + ": the median of " +
         counted(plan.repeats, "repeat") + ", and their range as a share of it\n\n" +
         text_table("lrrrrrrl", sizes) + "\n" + text_table("lrrrr", speeds);
}

std::string Report::json() const {
  JsonOutput list = JsonOutput::array();
  for (const Measurement& scene : scenes) list.push(object(scene));
  return JsonOutput::object({{"format", 1U},
                             {"version", program_version()},
                             {"kokkos", kokkos_version()},
                             {"backend", plan.backend},
                             {"device", device.name},
                             {"repeats", plan.repeats},
                             {"scenes", list}})
      .text();
}

}  // namespace aktis::perf
