#include "drivers/python/items.hpp"

#include <numeric>

#include "io/config/geometry/copies.hpp"
#include "io/tables/placements.hpp"

namespace aktis::python {
namespace {

Arrays arrays_of(std::vector<Transform> placements) {
  const SharedRows<Transform> rows = shared(std::move(placements));
  return {{"position", rows(&Transform::position)}, {"rotation", rows(&Transform::rotation)}};
}

}  // namespace

Arrays channel_arrays(const IndexNames& index_names) {
  std::vector<Transform> placements;
  std::vector<std::uint32_t> solids;
  for (const Channel& channel : index_names.channels) {
    placements.push_back(channel.placement);
    solids.push_back(channel.solid);
  }
  std::vector<std::uint64_t> ids = index_names.channel_ids;
  if (ids.empty()) {
    ids.resize(solids.size());
    std::iota(ids.begin(), ids.end(), 0);
  }
  Arrays arrays = arrays_of(std::move(placements));
  arrays["solid"] = shared(std::move(solids)).whole();
  arrays["id"] = shared(std::move(ids)).whole();
  // The runs of one detector share them.
  for (auto& entry : arrays) entry.second.writable = false;
  return arrays;
}

Arrays placement_arrays(const library::LoadedDetector& detector, const std::string& item) {
  const std::uint32_t index = detector.find_item(item);
  const Detector& placed = detector.scene().detector();
  if (!placed.tree) return arrays_of(placed.items[index].placements);
  std::vector<Transform> placements;
  for (const PhysicalVolume::Copy& copy : placed.tree->physical[index].copies) {
    placements.push_back(copy.placement);
  }
  return arrays_of(std::move(placements));
}

Array rotation_matrix(const std::string& json) {
  config::Document document("move", R"({"rotation": )" + json + "}");
  return shared<Rotation<double>>({config::read_transform(config::Node(document)).rotation})
      .whole();
}

void move_item(const Call& call, const std::string& item, const std::vector<std::uint32_t>& copies,
               std::vector<Transform> placements, bool mend) {
  const auto place = [&](std::size_t i) {
    return "the rotation of copy " + std::to_string(copies.at(i)) + " of \"" + item + '"';
  };
  if (mend) orthonormalize_placements(placements, place, call.warnings);
  const std::uint32_t index = call.detector.find_item(item);
  std::vector<Move> moves;
  moves.reserve(copies.size());
  for (std::size_t i = 0; i < copies.size(); ++i)
    moves.push_back({index, copies[i], placements.at(i)});
  call.detector.move(moves, call.warnings);
}

}  // namespace aktis::python
