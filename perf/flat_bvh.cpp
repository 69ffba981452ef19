#include "perf/flat_bvh.hpp"

#include "geometry/scene/scene_data.hpp"

namespace aktis::perf {
namespace {

std::vector<Bounds> placed_quads(const SceneData& scene) {
  if (scene.statistics.placed_triangles > limits::triangles) {
    throw InputError("--with flat", "a scene places more triangles than one mesh may have");
  }
  std::vector<Bounds> boxes;
  boxes.reserve(scene.statistics.placed_triangles);
  for (std::uint32_t placed = 0; placed < scene.expansion.solids.size(); ++placed) {
    if (!scene.body(placed).is_mesh()) continue;
    const Facets& facets = scene.body(placed).facets();
    const Transform& to_world = scene.expansion.to_world(placed);
    for (std::uint32_t pair = 0; pair < facets.size(); ++pair) {
      Bounds& box = boxes.emplace_back();
      for (int i = 0; i < 4; ++i) box.add(to_world.to_outer(facets.corner(pair, i)));
    }
  }
  return boxes;
}

std::uint64_t digest_of(const std::vector<BvhNode>& nodes) {
  struct NodeWords {
    std::uint64_t words[sizeof(BvhNode) / 8];
  };
  std::uint64_t digest = 0;
  for (const BvhNode& node : nodes) {
    for (const std::uint64_t word : bit_cast<NodeWords>(node).words) {
      digest = (digest ^ digest >> 32U ^ word) * 0x9E3779B97F4A7C15ULL;
    }
  }
  return digest;
}

}  // namespace

FlatBvh time_flat_bvh(const Scene& scene, const BvhBuilder& builder, std::uint64_t repeats) {
  const std::vector<Bounds> boxes = placed_quads(scene.data());
  std::vector<BvhLink> links(boxes.size());
  for (std::uint32_t i = 0; i < links.size(); ++i)
    links[i] = BvhLink::to(LinkTarget::triangle_pair, i);
  const Bounds& world = scene.data().world;
  const WideBvhFrame frame{LinkTarget::local_node, world.centre(), 0x1p-19 * norm(world.size())};

  FlatBvh result;
  std::vector<double> whole, collapse, refit;
  for (std::uint64_t i = 0; i < repeats; ++i) {
    BinaryBvh binary, moved;
    std::vector<BvhNode> nodes;
    const double build = seconds_of([&] { binary = builder.build(boxes); });
    collapse.push_back(
        seconds_of([&] { result.bvh = builder.collapse(binary, frame, links, nodes); }));
    whole.push_back(build + collapse.back());
    refit.push_back(seconds_of([&] { moved = builder.refit(binary, boxes); }));
    const std::uint64_t digest = digest_of(nodes);
    if (i > 0 && digest != result.digest) throw std::runtime_error("two builds of one BVH differ");
    result.digest = digest;
  }
  result.seconds = spread_of(whole);
  result.collapse_seconds = spread_of(collapse);
  result.refit_seconds = spread_of(refit);
  return result;
}

}  // namespace aktis::perf
