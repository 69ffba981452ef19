#include "perf/report.hpp"

#include <fmt/format.h>
#include "core/base/format.hpp"
#include "io/results/json.hpp"
#include "io/results/version.hpp"

namespace aktis::perf {
namespace {

std::string cell(const Spread& spread, double unit) {
  return format_number(spread.median / unit, 4) + " (" +
         fmt::format("{:.1f}", 100 * (spread.most - spread.least) / spread.median) + "%)";
}

JsonOutput object(const Spread& spread) {
  return JsonOutput::object(
      {{"median", spread.median}, {"min", spread.least}, {"max", spread.most}});
}

std::uint64_t count(const Measurement& scene, Process fate) {
  return scene.totals.fates[static_cast<int>(fate)];
}

JsonOutput object(const FlatBvh& flat) {
  return JsonOutput::object({{"leaves", flat.bvh.leaves},
                             {"nodes", flat.bvh.nodes},
                             {"depth", flat.bvh.depth},
                             {"cost", flat.bvh.cost},
                             {"digest", hexadecimal(flat.digest)},
                             {"seconds", object(flat.seconds)},
                             {"collapse_seconds", object(flat.collapse_seconds)},
                             {"refit_seconds", object(flat.refit_seconds)}});
}

JsonOutput object(const EmbreeComparison& embree) {
  return JsonOutput::object({{"version", embree.version},
                             {"rays", embree.rays},
                             {"hits", embree.hits},
                             {"disagreements", embree.disagreements},
                             {"our_rays_per_second", object(embree.ours)},
                             {"their_rays_per_second", object(embree.theirs)}});
}

JsonOutput with_extras(const Measurement& scene, JsonOutput json) {
  JsonOutput launches = JsonOutput::array();
  for (const LaunchRate& launch : scene.launches) {
    launches.push(JsonOutput::object({{"photons", launch.photons},
                                      {"photons_per_second", object(launch.transported)},
                                      {"delivered_photons_per_second", object(launch.delivered)}}));
  }
  if (!scene.launches.empty()) json.add("launches", launches);
  if (scene.listed) {
    json.add("listed",
             JsonOutput::object({{"delivered_photons_per_second", object(scene.listed->delivered)},
                                 {"setup_seconds", object(scene.listed->setup_seconds)}}));
  }
  if (scene.flat) json.add("flat", object(*scene.flat));
  if (scene.embree) json.add("embree", object(*scene.embree));
  return json;
}

std::string extras_text(const std::vector<Measurement>& scenes) {
  std::vector<TextRow> launches{{"one launch", "photons", "transported (M/s)", "delivered (M/s)"}};
  std::vector<TextRow> listed{{"from host memory", "delivered (M/s)", "set-up (s)"}};
  std::vector<TextRow> flat{{"as one mesh", "triangles", "leaves", "depth", "cost", "build (s)",
                             "its collapse (s)", "refit (s)", "digest"}};
  std::vector<TextRow> embree{
      {"single rays", "rays", "disagree", "ours (M/s)", "Embree's (M/s)", "ratio"}};
  for (const Measurement& s : scenes) {
    const std::string name = printable(s.name);
    for (const LaunchRate& l : s.launches) {
      launches.push_back(
          {name, grouped(l.photons), cell(l.transported, 1e6), cell(l.delivered, 1e6)});
    }
    if (const auto& l = s.listed)
      listed.push_back({name, cell(l->delivered, 1e6), cell(l->setup_seconds, 1)});
    if (const auto& f = s.flat) {
      flat.push_back({name, grouped(s.statistics.placed_triangles), grouped(f->bvh.leaves),
                      grouped(f->bvh.depth), fmt::format("{:.2f}", f->bvh.cost),
                      cell(f->seconds, 1), cell(f->collapse_seconds, 1), cell(f->refit_seconds, 1),
                      hexadecimal(f->digest)});
    }
    if (const auto& e = s.embree) {
      embree.push_back({name, grouped(e->rays), grouped(e->disagreements), cell(e->ours, 1e6),
                        cell(e->theirs, 1e6),
                        fmt::format("{:.2f}", e->ours.median / e->theirs.median)});
    }
  }
  std::string text;
  for (const auto* rows : {&launches, &listed, &flat, &embree}) {
    if (rows->size() > 1)
      text += "\n" + text_table("l" + std::string(rows->front().size() - 1, 'r'), *rows);
  }
  return text;
}

JsonOutput object(const Measurement& scene) {
  JsonOutput fates = JsonOutput::object();
  for (int i = 0; i < fate_count; ++i) fates.add(process_names[i], scene.totals.fates[i]);
  return JsonOutput::object({{"name", scene.name},
                             {"placed_solids", scene.statistics.placed_solids},
                             {"triangles", scene.statistics.triangles},
                             {"placed_triangles", scene.statistics.placed_triangles},
                             {"exact_faces", scene.statistics.exact_faces},
                             {"geometry_bytes", scene.statistics.bytes},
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
    sizes.push_back({printable(s.name), grouped(s.statistics.placed_solids),
                     grouped(s.statistics.triangles), byte_size(s.statistics.bytes),
                     cell(s.setup_seconds, 1), grouped(s.totals.photons),
                     grouped(count(s, Process::lost)), hexadecimal(s.totals.digest)});
    speeds.push_back({printable(s.name), cell(s.photons, 1e6), cell(s.steps, 1e6),
                      cell(s.rays, 1e6), cell(s.delivered, 1e6)});
  }
  return plan.backend + " on " + device.name + ": the median of " +
         counted(plan.repeats, "repeat") + ", and their range as a share of it\n\n" +
         text_table("lrrrrrrl", sizes) + "\n" + text_table("lrrrr", speeds) + extras_text(scenes) +
         (random_numbers
              ? "\nMillions of random numbers a second: " + cell(*random_numbers, 1e6) + "\n"
              : "");
}

std::string Report::json() const {
  JsonOutput list = JsonOutput::array();
  for (const Measurement& scene : scenes) list.push(with_extras(scene, object(scene)));
  JsonOutput json = JsonOutput::object({{"format", 1U},
                                        {"version", program_version()},
                                        {"kokkos", kokkos_version()},
                                        {"backend", plan.backend},
                                        {"device", device.name},
                                        {"repeats", plan.repeats},
                                        {"scenes", list}});
  if (random_numbers) json.add("random_numbers_per_second", object(*random_numbers));
  return json.text();
}

}  // namespace aktis::perf
