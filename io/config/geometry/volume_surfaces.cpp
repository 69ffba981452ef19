// Puts the config's skins, borders and sensors on the volumes of an imported geometry.
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/config/geometry/imported.hpp"
#include "io/config/optics/reader.hpp"
#include "io/text/strings.hpp"

namespace aktis::config {
namespace {

constexpr std::size_t most_borders = 10'000'000;

/// A "*" in the pattern stands for any text. No other character is special.
bool matches(std::string pattern, const std::string& name) {
  for (const char* escaped : {R"(\\)", R"(\?)", R"(\[)"}) {
    pattern = text::replaced(pattern, escaped + 1, escaped);
  }
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

template <class T>
std::vector<std::uint32_t> named(const std::vector<T>& list, const std::string& pattern) {
  std::vector<std::uint32_t> found;
  for (std::uint32_t i = 0; i < list.size(); ++i) {
    if (matches(pattern, list[i].name)) found.push_back(i);
  }
  return found;
}

template <class... Lists>
[[noreturn]] void refuse_unknown(const Node& name, std::string_view kind, const Lists&... lists) {
  name.fail(unknown_word(kind, name.name(), names_in(lists...)));
}

class VolumeEditor {
 public:
  VolumeEditor(std::vector<Surface>& spare, Context& context, Detector& detector)
      : spare_(&spare), context_(&context), surfaces_(&detector.surfaces), tree_(&*detector.tree) {}

  void add_skin(const Node& node) {
    node.allow({"volume", "surface"});
    const Node name = node.at("volume");
    const std::vector<std::uint32_t> volumes = named(tree_->logical, name.name());
    if (volumes.empty()) {
      const std::vector<std::uint32_t> placed = named(tree_->physical, name.name());
      if (placed.empty()) refuse_unknown(name, "logical volume", tree_->logical);
      const auto& copies = tree_->physical[placed[0]].copies;
      name.fail("a skin belongs to a logical volume, and this is a physical one" +
                (copies.empty() ? "" : " of " + quote(tree_->logical[copies[0].logical].name)));
    }
    const std::uint32_t skin = surface(node.at("surface"));
    for (const std::uint32_t volume : volumes) tree_->logical[volume].skin = skin;
  }

  void add_borders(const std::vector<Node>& nodes) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> borders;
    for (const Border& border : tree_->borders) borders[{border.from, border.to}] = border.surface;
    for (const Node& node : nodes) {
      node.allow({"from", "to", "surface"});
      const std::vector<std::uint32_t> sources = placements(node.at("from"));
      const std::vector<std::uint32_t> targets = placements(node.at("to"));
      if (borders.size() + sources.size() * targets.size() > most_borders) {
        node.fail("this makes more than {} borders; use a skin", most_borders);
      }
      const std::uint32_t between = surface(node.at("surface"));
      for (const std::uint32_t from : sources) {
        for (const std::uint32_t to : targets) borders[{from, to}] = between;
      }
    }
    tree_->borders.clear();
    for (const auto& [pair, between] : borders) {
      tree_->borders.push_back({pair.first, pair.second, between});
    }
  }

  void add_sensor(const Node& node) {
    node.allow({"volume", "tag", "efficiency", "beyond", "surface"});
    const bool by_tag = node.one_of({"volume", "tag"}) == "tag";
    const Node name = node.at(by_tag ? "tag" : "volume");
    const auto logical = by_tag ? tagged(name) : named(tree_->logical, name.name());
    const auto physical =
        by_tag ? std::vector<std::uint32_t>{} : named(tree_->physical, name.name());
    if (logical.empty() && physical.empty())
      refuse_unknown(name, "volume", tree_->logical, tree_->physical);
    const std::uint32_t sensor = sensor_surface(node, name.name());
    for (const std::uint32_t volume : logical) tree_->logical[volume].sensor = sensor;
    for (const std::uint32_t volume : physical) tree_->physical[volume].sensor = sensor;
  }

 private:
  std::uint32_t adopt(Surface surface) {
    surfaces_->push_back(std::move(surface));
    return static_cast<std::uint32_t>(surfaces_->size() - 1);
  }

  std::uint32_t surface(const Node& name) {
    const auto is_it = [text = name.name()](const Surface& other) { return other.name == text; };
    const auto used = std::find_if(surfaces_->begin(), surfaces_->end(), is_it);
    if (used != surfaces_->end()) return static_cast<std::uint32_t>(used - surfaces_->begin());
    const auto unused = std::find_if(spare_->begin(), spare_->end(), is_it);
    if (unused == spare_->end()) refuse_unknown(name, "surface", *surfaces_, *spare_);
    const std::uint32_t index = adopt(*unused);
    spare_->erase(unused);
    return index;
  }

  std::uint32_t sensor_surface(const Node& node, const std::string& label) {
    if (const auto name = node.find("surface")) {
      node.forbid("efficiency", R"(a sensor takes an "efficiency" or a "surface", not both)");
      node.forbid("beyond", "this belongs to the surface");
      const std::uint32_t index = surface(*name);
      if (!can_detect((*surfaces_)[index])) name->fail("this surface detects no light");
      return index;
    }
    DefaultSurface sensor;
    sensor.detect = context_->curve(node.at("efficiency", "1"), Quantity::probability);
    const Extrapolation beyond = read_beyond(node, "efficiency", {&sensor.detect});
    sensor.absorb = sensor.detect;
    for (double& share : sensor.absorb.y) share = 1 - share;
    return adopt({"sensor " + label, sensor, beyond});
  }

  /// The physical volumes of this name, and those that place a logical volume of this name.
  std::vector<std::uint32_t> placements(const Node& name) const {
    std::vector<bool> wanted(tree_->logical.size());
    for (const std::uint32_t volume : named(tree_->logical, name.name())) wanted[volume] = true;
    const std::string pattern = name.name();
    std::vector<std::uint32_t> found;
    for (std::uint32_t i = 0; i < tree_->physical.size(); ++i) {
      const PhysicalVolume& volume = tree_->physical[i];
      if (matches(pattern, volume.name) ||
          (!volume.copies.empty() && wanted[volume.copies[0].logical])) {
        found.push_back(i);
      }
    }
    if (found.empty()) refuse_unknown(name, "volume", tree_->logical, tree_->physical);
    return found;
  }

  std::vector<std::uint32_t> tagged(const Node& name) const {
    const std::string pattern = name.name();
    std::vector<std::uint32_t> found;
    std::set<std::string_view> tags;
    for (std::uint32_t i = 0; i < tree_->logical.size(); ++i) {
      const std::optional<std::string>& tag = tree_->logical[i].tag;
      if (!tag) continue;
      tags.insert(*tag);
      if (matches(pattern, *tag)) found.push_back(i);
    }
    if (found.empty()) name.fail(unknown_word("SensDet tag", pattern, {tags.begin(), tags.end()}));
    return found;
  }

  std::vector<Surface>* spare_;
  Context* context_;
  std::vector<Surface>* surfaces_;
  VolumeTree* tree_;
};

/// Clears each unmodelled surface that no volume uses any more, so that it cannot stop the run.
void clear_unused_surfaces(const VolumeTree& tree, std::vector<Surface>& surfaces) {
  std::set<std::optional<std::uint32_t>> used;
  for (const LogicalVolume& volume : tree.logical) used.insert({volume.skin, volume.sensor});
  for (const PhysicalVolume& volume : tree.physical) used.insert(volume.sensor);
  for (const Border& border : tree.borders) used.insert(border.surface);
  for (std::uint32_t i = 0; i < surfaces.size(); ++i) {
    if (used.count(i) == 0 && std::holds_alternative<UnmodelledSurface>(surfaces[i].model)) {
      surfaces[i].model = {};
    }
  }
}

}  // namespace

std::vector<Surface> apply_volume_surfaces(const Node& geometry, std::vector<Surface> spare,
                                           Context& context, Detector& detector) {
  if (!detector.tree) {
    for (const std::string_view key : {"skins", "borders", "sensors"}) {
      geometry.forbid(key, "this needs Geant4's volumes, and the converted file holds items");
    }
    return spare;
  }
  VolumeEditor editor(spare, context, detector);
  for (const Node& node : geometry.at("skins", "[]").list()) editor.add_skin(node);
  const std::vector<Node> borders = geometry.at("borders", "[]").list();
  if (!borders.empty()) editor.add_borders(borders);
  for (const Node& node : geometry.at("sensors", "[]").list()) editor.add_sensor(node);
  clear_unused_surfaces(*detector.tree, detector.surfaces);
  return spare;
}

}  // namespace aktis::config
