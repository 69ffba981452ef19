#include "backends/readout/digitizer.hpp"

#include "geometry/scene/scene.hpp"

namespace aktis {

std::vector<std::string_view> channel_names(const Scene& scene) {
  std::vector<std::string_view> names;
  names.reserve(scene.channels().size());
  for (const Channel& channel : scene.channels()) {
    names.emplace_back(scene.solid(channel.solid).name);
  }
  return names;
}

}  // namespace aktis
