// A small detector for the tests of the library.
#pragma once

#include <gmock/gmock.h>

#include <aktis/aktis.hpp>

namespace aktis::test {

/// A ball of glass in water, between two tiles at z = -100 and 100 that detect all light.
inline const std::string tiles = R"({
  "materials": {
    "water": {"refractive_index": {"wavelength": [300, 600], "value": [1.35, 1.33]}},
    "glass": {"refractive_index": 1.5, "absorption_length": 40}},
  "surfaces": {"cathode": {"detect": 1}, "paint": {"absorb": 1}},
  "geometry": {"world": "water", "items": [
    {"name": "low", "shape": {"type": "box", "size": [200, 200, 2]}, "position": [0, 0, -100],
     "inside": "glass", "surface": "cathode"},
    {"name": "high", "shape": {"type": "box", "size": [200, 200, 2]}, "position": [0, 0, 100],
     "inside": "glass", "surface": "cathode"},
    {"name": "ball", "shape": {"type": "sphere", "radius": 20}, "position": [50, 0, 0],
     "inside": "glass"},
    {"name": "wall", "shape": {"type": "box", "size": [2, 100, 100]}, "position": [-80, 0, 0],
     "inside": "glass", "surface": "paint"}]},
  "sources": [{"type": "point", "photons": 2000, "wavelength": 400}],
  "run": {"seed": 1, "max_steps": 1000}})";

/// A run with the config's seed, whatever runs came before.
inline Simulator::Result repeatable_run(Simulator& simulator) {
  Simulator::RunOptions options;
  options.seed = 1;
  return simulator.run(options);
}

inline Simulator::Options options_with(std::vector<std::string> changes = {}) {
  Simulator::Options options;
  options.text = tiles;
  options.changes = std::move(changes);
  return options;
}

inline Simulator tiles_with(std::vector<std::string> changes = {}) {
  return {"tiles.json", options_with(std::move(changes))};
}

inline auto is_refused(const std::string& words) {
  return testing::ThrowsMessage<BadInput>(testing::HasSubstr(words));
}

}  // namespace aktis::test
