#include "drivers/app/render/styling.hpp"

#include <fnmatch.h>

#include <map>
#include <set>

#include "core/base/format.hpp"

namespace aktis::app {
namespace {

constexpr PackedColour outer_side = 0x5a9be6, inner_side = 0xf0784b, bare = 0xa0aab4;

/// Sensors are warm, walls are muted, and the rest are bright.
enum class ColourGroup { sensor, wall, other };

/// Hands out colours by name, in the order in which they are asked for.
class Palette {
 public:
  explicit Palette(bool white) : white_(white) {}

  PackedColour paint(const std::string& name, ColourGroup group) {
    static const std::vector<PackedColour> groups[] = {
        {0xf5b432, 0xf07832, 0xe6dc5a, 0xe65050},
        {0x465f82, 0x467878, 0x6e5f8c, 0x787064, 0x5a7850, 0x825a64},
        {0x8cd2f5, 0xc8cdd7, 0x5fcd96, 0xb991f0, 0xf08cb4, 0x5082f0, 0xb4d75a, 0x32b4be, 0xc8966e}};
    if (const auto known = paints_.find(name); known != paints_.end()) return known->second;
    const std::vector<PackedColour>& paints = groups[static_cast<int>(group)];
    PackedColour paint = paints[used_[static_cast<int>(group)]++ % paints.size()];
    if (white_ && group == ColourGroup::wall)
      paint = pack_colour(lerp(unpack_colour(paint), {1, 1, 1}, 0.65F));
    const auto place =
        group == ColourGroup::sensor ? swatches.begin() + sensors_++ : swatches.end();
    swatches.insert(place, {name, paint});
    return paints_[name] = paint;
  }

  std::vector<Swatch> swatches;  ///< the legend's entries, with those of sensors first

 private:
  bool white_;
  std::map<std::string, PackedColour> paints_;
  std::ptrdiff_t sensors_ = 0;
  std::size_t used_[3] = {};
};

std::uint8_t out_of_255(double share) { return static_cast<std::uint8_t>(std::ceil(255 * share)); }

/// A solid that stops light is opaque, except for the near walls of a large one. A solid that only
/// holds others is faint. `plain` is for a picture in which the channels carry the colours.
SolidStyle default_style(const SceneData& scene, const Sides& sides, const SolidRole& role,
                         bool plain) {
  SolidStyle solid_style;
  const bool walled = !role.has_no_index && !scene.detector.materials[sides.outside].has_index;
  solid_style.transparent = !role.blocks_light && !role.has_no_index && !(walled && role.is_large);
  if (role.is_surrounding) return solid_style;
  const bool solid = role.is_sensor || role.blocks_light ||
                     (role.has_no_index && !role.has_daughters) || (walled && role.is_large);
  const double faint = role.has_no_index || sides.inside == sides.outside ? 0.03
                       : plain                                            ? 0.05
                                                                          : 0.1;
  const double opacity = solid ? 1 : role.has_daughters || plain ? faint : 0.22;
  solid_style.opacity = out_of_255(opacity);
  solid_style.near_opacity = out_of_255(role.is_large && solid ? 0.05 : opacity);
  if (!role.has_daughters)
    solid_style.section_opacity = out_of_255(role.has_no_index ? 1 : role.is_large ? 0.05 : 0.2);
  return solid_style;
}

void make_opaque(SolidStyle& solid_style, const SolidRole& role) {
  const bool shown = solid_style.opacity > 0 && !role.has_daughters &&
                     solid_style.opacity == solid_style.near_opacity;
  for (std::uint8_t* opacity :
       {&solid_style.opacity, &solid_style.near_opacity, &solid_style.section_opacity}) {
    *opacity = shown || *opacity >= 128 ? 255 : 0;
  }
}

/// The opacities that the user asked for, by solids' names. A pattern that is a solid's name has no
/// wildcards.
std::map<std::string, double> opacities_by_name(const SceneData& scene, const Style& style) {
  if (style.opacities.empty()) return {};
  std::set<std::string> names;
  for (const PlacedSolid& placed : scene.expansion.solids) names.insert(placed.solid->name);
  std::map<std::string, double> shares;
  for (const auto& [argument, pattern, share] : style.opacities) {
    const bool is_name = names.count(pattern) > 0;
    bool any = false;
    for (const std::string& name : names) {
      if (is_name ? name != pattern : ::fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      shares[name] = share;
      any = true;
    }
    if (any) continue;
    throw ArgumentError(argument, unknown_word("solid", pattern, {names.begin(), names.end()}));
  }
  return shares;
}

ColourGroup colour_group_of(const SolidRole& role) {
  if (role.is_sensor && !(role.is_large && role.has_daughters)) return ColourGroup::sensor;
  return role.is_large ? ColourGroup::wall : ColourGroup::other;
}

/// For a picture in which the channels have the colours.
PackedColour plain_paint(ColourGroup group, bool white) {
  if (group == ColourGroup::wall) return white ? 0xe1e6ee : 0x283246;
  return white ? 0xb4bac4 : 0x5a6270;
}

void paint_solid(const SceneAnalysis& analysis, std::uint32_t placed, Colouring colouring,
                 bool white, Palette& palette, Styling& styling) {
  const Detector& detector = analysis.scene.detector;
  const Sides& sides = analysis.scene.tables.sides[placed];
  const ColourGroup group = colour_group_of(analysis.roles[placed]);
  SolidStyle& solid_style = styling.style_tables.solid_styles[placed];
  solid_style.front = colouring == Colouring::side ? outer_side : plain_paint(group, white);
  if (colouring == Colouring::solid)
    solid_style.front = palette.paint(analysis.scene.solid(placed).name, group);
  if (colouring == Colouring::medium)
    solid_style.front = palette.paint(detector.materials[sides.inside].name, group);
  if (colouring == Colouring::surface) {
    solid_style.front = bare;
    for (const std::uint32_t surface : {sides.surface, sides.exit_surface}) {
      if (surface != none) palette.paint(detector.surfaces[surface].name, group);
    }
  }
  solid_style.back = colouring == Colouring::side ? inner_side : solid_style.front;
}

}  // namespace

Styling styling_of(const SceneAnalysis& analysis, const Style& style, Colouring colouring) {
  const SceneData& scene = analysis.scene;
  const bool plain = colouring == Colouring::charge || colouring == Colouring::time;
  const std::map<std::string, double> overrides = opacities_by_name(scene, style);
  Palette palette(style.white_background);
  Styling styling;
  for (std::uint32_t placed = 0; placed < analysis.roles.size(); ++placed) {
    const SolidRole& role = analysis.roles[placed];
    SolidStyle& solid_style = styling.style_tables.solid_styles.emplace_back(
        default_style(scene, scene.tables.sides[placed], role, plain));
    if (style.opaque) make_opaque(solid_style, role);
    if (const auto given = overrides.find(scene.solid(placed).name); given != overrides.end()) {
      solid_style.opacity = solid_style.near_opacity =
          out_of_255(style.opaque ? std::ceil(given->second) : given->second);
      solid_style.section_opacity = role.has_daughters ? 0 : solid_style.opacity;
    }
    if (solid_style.opacity > 0)
      paint_solid(analysis, placed, colouring, style.white_background, palette, styling);
  }
  if (colouring == Colouring::surface) {
    for (const Surface& surface : scene.detector.surfaces) {
      styling.style_tables.surfaces.push_back(palette.paint(surface.name, ColourGroup::other));
    }
  }
  styling.swatches = palette.swatches;
  if (colouring == Colouring::surface) styling.swatches.push_back({"(bare)", bare});
  styling.style_tables.two_sided = colouring == Colouring::side;
  if (styling.style_tables.two_sided)
    styling.swatches = {{"from outside", outer_side}, {"from inside", inner_side}};
  return styling;
}

}  // namespace aktis::app
