#include "io/config/map_sections.hpp"

namespace aktis::config {

Words map_keys() { return {}; }

std::shared_ptr<const MapSections> read_map_sections(const Node& /*root*/, const Config& /*config*/,
                                                     Context& /*context*/) {
  return nullptr;
}

}  // namespace aktis::config
