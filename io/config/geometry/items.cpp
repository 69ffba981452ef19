// Reads the config's geometry, parts and items into a Detector.
#include <tuple>
#include <unordered_map>

#include "io/config/geometry/copies.hpp"
#include "io/config/geometry/imported.hpp"
#include "io/config/geometry/moves.hpp"
#include "io/config/geometry/part_limits.hpp"
#include "io/config/geometry/shapes.hpp"
#include "io/config/optics/reader.hpp"
#include "io/config/sections.hpp"

namespace aktis::config {
namespace {

/// "parts/Lens.STL.gz" gives "Lens".
std::string mesh_name(const std::filesystem::path& file) {
  const std::filesystem::path name = uncompressed_name(file);
  return name.has_stem() ? name.stem().string() : "mesh";
}

class DetectorReader {
 public:
  DetectorReader(const Node& root, Context& context, Detector& detector)
      : detector_(&detector),
        context_(&context),
        optics_(root, context, detector),
        shapes_(context) {}

  void read_parts(const Node& parts) {
    const auto members = parts.named_members();
    for (const auto& member : members) {
      parts_.add(member.first);
      detector_->parts.push_back({member.first, {}});
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto& [name, node] = members[i];
      std::vector<Item> items = read_items(node, name);
      if (items.empty()) node.fail("a part needs at least one item");
      detector_->parts[i].items = std::move(items);
    }
  }

  void read_geometry(const Node& geometry) {
    for (const std::string_view key :
         {"segments", "wls_delay", "skins", "borders", "sensors", "moves"}) {
      geometry.forbid(key, R"(this key belongs beside "gdml")");
    }
    geometry.allow({"world", "items", "gdml", "converted"});
    detector_->world = optics_.material(geometry.at("world"));
    detector_->items = read_items(geometry.at("items", "[]"), "");
  }

  /// Makes the placements and shapes, after checking that their numbers are within the limits.
  void finish() {
    std::unordered_map<const Item*, std::uint64_t> counts;
    for (const auto& [item, node, copies] : pending_) counts[item] = copies.at_least;
    check_part_limits(*detector_, [&counts](const Item& item) {
      const auto found = counts.find(&item);
      return found == counts.end() ? 1 : found->second;
    });
    for (const auto& [item, node, copies] : pending_) {
      item->placements = copies.make();
      apply_item_moves(node, item->placements);
    }
    check_part_limits(*detector_, [](const Item& item) { return item.placements.size(); });
    detector_->shapes = shapes_.make();
  }

 private:
  /// The result may be moved but not copied, since pending_ points into it.
  std::vector<Item> read_items(const Node& list, const std::string& part) {
    const std::vector<Node> nodes = list.list();
    std::vector<Item> items(nodes.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      items[i].where = nodes[i].where();
      items[i].content = read_content(nodes[i], part, i);
      if (!context_->makes_solids) continue;
      pending_.emplace_back(&items[i], nodes[i], read_copies(nodes[i], *context_));
    }
    return items;
  }

  std::variant<Solid, PartUse> read_content(const Node& item, const std::string& part,
                                            std::size_t index) {
    item.allow({"name", "mesh", "unit", "shape", "part", "pmt", "fibre", "inside", "outside",
                "surface", "position", "rotation", "placements", "layout", "moves"});
    const std::string_view kind = item.one_of({"mesh", "shape", "part", "pmt", "fibre"});
    if (kind == "mesh" || kind == "shape") return read_solid(item, part, index);
    for (const std::string_view key : {"unit", "inside", "outside", "surface"}) {
      item.forbid(
          key, R"(this key belongs to an item with a "mesh" or a "shape", not a )" + quote(kind));
    }
    if (kind == "pmt") return read_pmt(item.at("pmt"), item.at_or_string("name", "pmt").name());
    if (kind == "fibre")
      return read_fibre(item.at("fibre"), item.at_or_string("name", "fibre").name());
    if (const auto label = item.find("name")) label->name();
    return PartUse{parts_.at(item.at("part"))};
  }

  Solid read_solid(const Node& item, const std::string& part, std::size_t index) {
    Solid solid;
    solid.inside = optics_.material(item.at("inside"));
    if (const auto outside = item.find("outside")) solid.outside = optics_.material(*outside);
    if (const auto surface = item.find("surface")) solid.surface = optics_.surface(*surface);
    solid.shape = shapes_.add_item(item, solid.outside ? MeshUse::sheet : MeshUse::solid);
    const auto mesh = item.find("mesh");
    // An unnamed shape is named by its place in its list, as in "box_2" or "PART.box_2".
    const std::string fallback = mesh ? mesh_name(mesh->name())
                                      : fmt::format("{}{}{}_{}", part, part.empty() ? "" : ".",
                                                    item.at("shape").at("type").name(), index);
    solid.name = item.at_or_string("name", fallback).name();
    return solid;
  }

  /// Adds the PMT's glass, cathode, mirror and optional cone to the detector as a new part.
  PartUse read_pmt(const Node& pmt, const std::string& name) {
    pmt.allow({"profile", "thickness", "cathode_z", "glass", "vacuum", "cathode", "mirror", "cone",
               "tolerance"});
    const auto cone = pmt.find("cone");
    if (cone) cone->allow({"profile", "medium", "surface"});
    const std::uint32_t glass = optics_.material(pmt.at("glass"));
    const std::uint32_t vacuum = optics_.material(pmt.at("vacuum"));
    const std::uint32_t first = shapes_.add_pmt(pmt);
    Part part{name, {}};
    const auto add = [&](const Solid& solid) { part.items.push_back({pmt.where(), solid}); };
    // Name, shape, inside, outside and surface. A solid with an outside is an open sheet.
    add({name + "_glass", first, glass, {}, {}});
    add({name + "_cathode", first + 1, vacuum, glass, optics_.surface(pmt.at("cathode"))});
    add({name + "_mirror", first + 2, vacuum, glass, optics_.surface(pmt.at("mirror"))});
    if (cone) {
      const std::uint32_t medium = optics_.material(cone->at("medium"));
      add({name + "_cone", first + 3, medium, medium, optics_.surface(cone->at("surface"))});
    }
    return add_part(std::move(part));
  }

  /// Adds the fibre's core and claddings to the detector as a new part.
  PartUse read_fibre(const Node& fibre, const std::string& name) {
    fibre.allow({"diameter", "width", "core", "claddings", "path", "bend_radius", "up"});
    std::vector<std::uint32_t> materials{optics_.material(fibre.at("core"))};
    for (const Node& cladding : fibre.at("claddings", "[]").list()) {
      cladding.allow({"material", "thickness"});
      materials.push_back(optics_.material(cladding.at("material")));
    }
    const FibreShapes shapes = shapes_.add_fibre(fibre);
    Part part{name, {}};
    for (std::uint32_t i = 0; i < materials.size(); ++i) {
      const std::string layer = i == 0 ? name + "_core" : fmt::format("{}_cladding_{}", name, i);
      part.items.push_back(
          {fibre.where(), Solid{layer, shapes.core + i, materials[i], {}, {}}, {shapes.placement}});
    }
    return add_part(std::move(part));
  }

  PartUse add_part(Part part) {
    // Part moves without throwing, so growing the list keeps each part's items in place.
    detector_->parts.push_back(std::move(part));
    return {static_cast<std::uint32_t>(detector_->parts.size() - 1)};
  }

  Detector* detector_;
  Context* context_;
  Optics optics_;
  ShapeList shapes_;
  NameIndex parts_{"part"};
  std::vector<std::tuple<Item*, Node, Copies>> pending_;
};

}  // namespace

Detector read_detector(const Node& root, Context& context) {
  if (is_imported(root.at("geometry"), context)) return read_imported(root, context);
  Detector detector;
  DetectorReader reader(root, context, detector);
  reader.read_parts(root.at("parts", "{}"));
  reader.read_geometry(root.at("geometry"));
  if (context.makes_solids) reader.finish();
  return detector;
}

}  // namespace aktis::config
