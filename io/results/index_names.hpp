#pragma once

#include <string_view>
#include <vector>

#include "geometry/scene/scene.hpp"

namespace aktis {

/// What the indices in a run's results stand for. The names stay the scene's.
struct IndexNames {
  std::vector<Channel> channels;
  std::vector<std::string_view> materials;
  std::vector<std::string_view> solids;  ///< by placed solid
  std::vector<std::string_view> surfaces{};
  std::vector<std::uint64_t> channel_ids{};  ///< the user's; empty without
};

}  // namespace aktis
