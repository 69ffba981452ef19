#include "tests/support/experiment.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "backends/device/runtime/runtime.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis::test {
namespace {

template <class T>
std::uint32_t add_named(std::vector<T>& list, T value, const std::string& kind) {
  if (value.name.empty()) value.name = kind + std::to_string(list.size());
  list.push_back(std::move(value));
  return static_cast<std::uint32_t>(list.size() - 1);
}

void expect_same(const Result& a, const Result& b) {
  test::expect_same(a.totals, b.totals);
  EXPECT_TRUE(a.hits == b.hits);
  EXPECT_TRUE(same(a.initial, b.initial));
  EXPECT_TRUE(same(a.final, b.final));
  EXPECT_TRUE(same(a.points, b.points));
}

}  // namespace

std::vector<std::string> backends() {
  std::vector<std::string> names;
  for (const BackendInfo& backend : list_backends()) {
    if (!backend.devices.empty()) names.push_back(backend.name);
  }
  return names;
}

Material clear(double index) {
  Material material;
  material.refractive_index = Curve::constant(index);
  return material;
}

Surface coating(double detect, double absorb, double diffuse, double specular) {
  return {"", DefaultSurface{Curve::constant(detect), Curve::constant(absorb),
                             Curve::constant(diffuse), Curve::constant(specular)}};
}

Transform at(const Vec3d& position, const Rotation<double>& rotation) {
  return {rotation, position};
}

Source point(std::uint64_t photons, const Vec3d& position) {
  return {"source", photons, position, {}, {}, UniformWavelength{400, 400}};
}

Source beam(std::uint64_t photons, const Vec3d& position, const Vec3d& direction,
            const std::optional<Vec3d>& polarization) {
  Source source = point(photons, position);
  source.direction = normalized(direction);
  if (polarization) source.polarization = normalized(*polarization);
  return source;
}

bool operator==(const Hit& a, const Hit& b) {
  const auto fields = [](const Hit& h) {
    return std::tie(h.event, h.photon, h.secondary, h.channel, h.time, h.wavelength, h.position,
                    h.direction, h.flags, h.weight);
  };
  return fields(a) == fields(b);
}

bool same(const std::vector<PhotonState>& a, const std::vector<PhotonState>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(PhotonState)) == 0);
}

std::uint64_t Result::flagged(Process process) const {
  return std::count_if(final.begin(), final.end(),
                       [&](const PhotonState& state) { return state.flags & flag(process); });
}

void Result::append(const Batch& batch) {
  const Hits& h = batch.hits;
  for (std::size_t i = 0; i < h.event.size; ++i) {
    hits.push_back({h.event[i], h.photon[i], h.secondary[i], h.channel[i], h.time[i],
                    h.wavelength[i], h.position[i], h.direction[i], h.flags[i], h.weight[i]});
  }
  initial.insert(initial.end(), batch.initial.begin(), batch.initial.end());
  final.insert(final.end(), batch.final.begin(), batch.final.end());
  points.insert(points.end(), batch.points.begin(), batch.points.end());
}

void expect_same(const Totals& a, const Totals& b) {
  const auto counts = [](const Totals& t) {
    return std::tie(t.digest, t.photons, t.secondaries, t.steps, t.fates, t.detected_by_channel,
                    t.weight_by_channel, t.absorbed_by_material, t.absorbed_by_surface);
  };
  const auto rest = [](const Totals& t) {
    return std::tie(t.weight, t.time_mean, t.time_stddev, t.wavelength_mean, t.first_lost,
                    t.first_step_limit);
  };
  EXPECT_EQ(counts(a), counts(b));
  EXPECT_EQ(rest(a), rest(b));
}

Experiment::Experiment(const Material& world) {
  add(world);
  settings.max_steps = 1000;  // clear() media trap light
}

std::uint32_t Experiment::add(Material material) {
  return add_named(detector.materials, std::move(material), "material");
}

std::uint32_t Experiment::add(Surface surface) {
  return add_named(detector.surfaces, std::move(surface), "surface");
}

Item& Experiment::place(Shape shape, std::uint32_t inside, const Transform& placement,
                        std::optional<std::uint32_t> surface) {
  const std::string name = "solid" + std::to_string(detector.items.size());
  const auto index = static_cast<std::uint32_t>(detector.shapes.size());
  detector.shapes.push_back(std::move(shape));
  detector.items.push_back({name, Solid{name, index, inside, {}, surface}, {placement}});
  return detector.items.back();
}

Result Experiment::run(std::uint64_t first, std::optional<std::uint64_t> count,
                       const Keep& keep) const {
  Warnings scene_warnings;
  const Scene scene(detector, sources, scene_warnings);
  std::optional<Result> previous;
  for (const std::string& backend : backends()) {
    SCOPED_TRACE(backend + " against the backend before it");
    Result result;
    result.warnings = scene_warnings;
    Simulation simulation(backend, scene, sources, settings, result.warnings);
    for (const Source& source : sources) {
      if (!is_prompt_point_or_beam(source)) continue;
      result.source_materials.push_back(
          locate(scene.data(), source.position, source.direction).medium);
    }
    result.totals = simulation.run(first, count.value_or(simulation.photons()), keep,
                                   [&](const Batch& batch) { result.append(batch); });
    if (previous) expect_same(*previous, result);
    previous = std::move(result);
  }
  return std::move(*previous);
}

}  // namespace aktis::test
