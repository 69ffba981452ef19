#include "perf/workloads.hpp"

#include <cmath>
#include <map>

#include "perf/meshing.hpp"

namespace aktis::perf {
namespace {

const std::map<std::string, std::string>& scene_texts() {
  static const std::map<std::string, std::string> texts{
#include "scenes.inc"
  };
  return texts;
}

/// The layout's counts are filled in.
constexpr const char* crystals = R"({
  "materials": {"air": {"refractive_index": 1},
                "crystal": {"refractive_index": 1.8, "absorption_length": 400}},
  "surfaces": {"film": {"detect": 0.02, "diffuse": 0.2}},
  "geometry": {"world": "air", "items": [
    {"shape": {"type": "box", "size": [10, 10, 10]}, "inside": "crystal", "surface": "film",
     "layout": {"type": "grid", "pitch": [10, 10, 10]}}]},
  "sources": [{"type": "point", "photons": 2e4, "position": [1, 2, 3], "wavelength": 420}]
})";

Workload from_text(const std::string& name, const std::string& text,
                   const std::vector<std::string>& changes = {}) {
  return {name, [=](Warnings& warnings) { return parse_config(text, name, changes, warnings); }};
}

Workload crystal_block(int exponent) {
  const std::string n = std::to_string(std::lround(std::pow(10, exponent / 3.)));
  return from_text("solids_1e" + std::to_string(exponent), crystals,
                   {"/geometry/items/0/layout/counts=[" + n + "," + n + "," + n + "]"});
}

/// `glass_torus`, with a mesh of about so many triangles in place of its ring.
Workload meshed_ring(const std::string& name, double triangles,
                     const std::vector<std::string>& changes = {}) {
  const Workload exact = from_text(name, scene_texts().at("glass_torus"), changes);
  const int segments = 8 * static_cast<int>(std::lround(std::sqrt(triangles) / 8));
  return {name, [=](Warnings& warnings) {
            Config config = exact.read(warnings);
            for (Shape& shape : config.detector.shapes) {
              const auto* ring = std::get_if<CsgSolid>(&shape);
              if (ring != nullptr) shape = mesh_of_revolution(*ring, segments, segments / 2);
            }
            return config;
          }};
}

}  // namespace

std::vector<Workload> standard_scenes() {
  std::vector<Workload> workloads;
  for (const auto& [name, text] : scene_texts()) workloads.push_back(from_text(name, text));
  workloads.push_back(meshed_ring("meshed_torus", 250'000));
  return workloads;
}

Workload named_workload(const std::string& name) {
  for (const Workload& scene : standard_scenes()) {
    if (scene.name == name) return scene;
  }
  return {name, [=](Warnings& warnings) { return read_config(name, {}, warnings); }};
}

std::vector<Workload> growing_scenes(int sizes) {
  std::vector<Workload> workloads;
  workloads.reserve(std::size_t{2} * sizes);
  for (int i = 0; i < sizes; ++i) workloads.push_back(crystal_block(3 + i));
  for (int exponent = 4; exponent < 4 + sizes; ++exponent) {
    workloads.push_back(meshed_ring("triangles_1e" + std::to_string(exponent),
                                    std::pow(10, exponent), {"/sources/0/photons=2e4"}));
  }
  return workloads;
}

}  // namespace aktis::perf
