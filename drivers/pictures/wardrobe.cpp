#include "drivers/pictures/wardrobe.hpp"

#include <fnmatch.h>

#include <set>
#include <unordered_map>

#include "io/config/words.hpp"

namespace aktis::cli {
namespace {

constexpr Paint outer_side = 0x5a9be6, inner_side = 0xf0784b, bare = 0xa0aab4;

/// Sensors are warm, walls are muted, and the rest are bright.
enum class Family { sensor, wall, other };

/// Hands out colours by name, in the order in which they are asked for.
class Palette {
 public:
  explicit Palette(bool white) : white_(white) {}

  Paint paint(const std::string& name, Family family) {
    static const std::vector<Paint> families[] = {
        {0xf5b432, 0xf07832, 0xe6dc5a, 0xe65050},
        {0x465f82, 0x467878, 0x6e5f8c, 0x787064, 0x5a7850, 0x825a64},
        {0x8cd2f5, 0xc8cdd7, 0x5fcd96, 0xb991f0, 0xf08cb4, 0x5082f0, 0xb4d75a, 0x32b4be, 0xc8966e}};
    const auto [place, is_new] = places_.try_emplace(name, swatches_.size());
    if (!is_new) return swatches_[place->second].paint;
    const std::vector<Paint>& paints = families[static_cast<int>(family)];
    Paint paint = paints[used_[static_cast<int>(family)]++ % paints.size()];
    if (white_ && family == Family::wall) paint = packed(mixed(unpacked(paint), {1, 1, 1}, 0.65F));
    swatches_.push_back({name, paint});
    is_sensor_.push_back(family == Family::sensor);
    return paint;
  }

  /// The sensors' first.
  std::vector<Swatch> swatches() const {
    std::vector<Swatch> sorted;
    for (const bool sensors : {true, false}) {
      for (std::size_t i = 0; i < swatches_.size(); ++i) {
        if (is_sensor_[i] == sensors) sorted.push_back(swatches_[i]);
      }
    }
    return sorted;
  }

 private:
  bool white_;
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<Swatch> swatches_;
  std::vector<bool> is_sensor_;
  std::size_t used_[3] = {};
};

std::uint8_t out_of_255(double share) { return static_cast<std::uint8_t>(std::ceil(255 * share)); }

/// What stops light is opaque, but for the near walls of large things. What only holds other solids
/// is faint.
Look usual_look(const SceneData& scene, const Sides& sides, const Role& role, bool plain) {
  Look look;
  const bool walled = !role.inert && !scene.detector.materials[sides.outside].has_index;
  look.clear = !role.blocks && !role.inert && !(walled && role.large);
  if (role.remote) return look;
  const bool solid =
      role.senses || role.blocks || (role.inert && !role.holds) || (walled && role.large);
  const double faint = role.inert || sides.inside == sides.outside ? 0.03 : plain ? 0.05 : 0.1;
  const double opacity = solid ? 1 : role.holds || plain ? faint : 0.22;
  look.opacity = out_of_255(opacity);
  look.near_opacity = out_of_255(role.large && solid ? 0.05 : opacity);
  if (!role.holds) look.section = out_of_255(role.inert ? 1 : role.large ? 0.05 : 0.2);
  return look;
}

void make_opaque(Look& look, const Role& role) {
  const bool shown = look.opacity > 0 && !role.holds && look.opacity == look.near_opacity;
  for (std::uint8_t* opacity : {&look.opacity, &look.near_opacity, &look.section}) {
    *opacity = shown || *opacity >= 128 ? 255 : 0;
  }
}

/// The opacities that the user asked for, by solids' names.
class Wishes {
 public:
  Wishes(const SceneData& scene, const std::vector<Opacity>& opacities) {
    if (opacities.empty()) return;
    std::set<std::string> names;
    for (const Placed& placed : scene.expansion.solids) names.insert(placed.solid->name);
    for (const Opacity& opacity : opacities) add(names, opacity);
  }

  std::optional<double> of(const std::string& name) const {
    const auto found = shares_.find(name);
    return found == shares_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  void add(const std::set<std::string>& names, const Opacity& opacity) {
    bool any = names.count(opacity.pattern) > 0;
    if (any) {
      shares_[opacity.pattern] = opacity.value;
      return;
    }
    for (const std::string& name : names) {
      if (::fnmatch(opacity.pattern.c_str(), name.c_str(), 0) != 0) continue;
      shares_[name] = opacity.value;
      any = true;
    }
    if (any) return;
    throw InputError(opacity.option,
                     config::unknown_word("solid", opacity.pattern, {names.begin(), names.end()}));
  }

  std::unordered_map<std::string, double> shares_;
};

Family family_of(const Role& role) {
  if (role.senses && !(role.large && role.holds)) return Family::sensor;
  return role.large ? Family::wall : Family::other;
}

/// For a picture in which the channels have the colours.
Paint plain_paint(Family family, bool white) {
  if (family == Family::wall) return white ? 0xe1e6ee : 0x283246;
  return white ? 0xb4bac4 : 0x5a6270;
}

void paint_solid(const Subject& subject, std::uint32_t placed, Colouring colouring, bool white,
                 Palette& palette, Outfit& outfit) {
  const Detector& detector = subject.scene.detector;
  const Sides& sides = subject.scene.tables.sides[placed];
  const Family family = family_of(subject.roles[placed]);
  Look& look = outfit.dress.looks[placed];
  look.front = colouring == Colouring::side ? outer_side : plain_paint(family, white);
  if (colouring == Colouring::solid)
    look.front = palette.paint(subject.scene.solid(placed).name, family);
  if (colouring == Colouring::medium)
    look.front = palette.paint(detector.materials[sides.inside].name, family);
  if (colouring == Colouring::surface) {
    look.front = bare;
    for (const std::uint32_t surface : {sides.surface, sides.exit_surface}) {
      if (surface != none) palette.paint(detector.surfaces[surface].name, family);
    }
  }
  look.back = colouring == Colouring::side ? inner_side : look.front;
}

}  // namespace

Outfit outfit_of(const Subject& subject, const Style& style, Colouring colouring) {
  const SceneData& scene = subject.scene;
  const bool plain = colouring == Colouring::charge || colouring == Colouring::time;
  const Wishes wishes(scene, style.opacities);
  Palette palette(style.white);
  Outfit outfit;
  for (std::uint32_t placed = 0; placed < subject.roles.size(); ++placed) {
    const Role& role = subject.roles[placed];
    Look& look =
        outfit.dress.looks.emplace_back(usual_look(scene, scene.tables.sides[placed], role, plain));
    if (style.opaque) make_opaque(look, role);
    if (const auto wish = wishes.of(scene.solid(placed).name)) {
      look.opacity = look.near_opacity = out_of_255(style.opaque ? std::ceil(*wish) : *wish);
      look.section = role.holds ? 0 : look.opacity;
    }
    if (look.opacity > 0) paint_solid(subject, placed, colouring, style.white, palette, outfit);
  }
  if (colouring == Colouring::surface) {
    for (const Surface& surface : scene.detector.surfaces) {
      outfit.dress.surfaces.push_back(palette.paint(surface.name, Family::other));
    }
  }
  outfit.swatches = palette.swatches();
  if (colouring == Colouring::surface) outfit.swatches.push_back({"(bare)", bare});
  outfit.dress.sided = colouring == Colouring::side;
  if (outfit.dress.sided)
    outfit.swatches = {{"from outside", outer_side}, {"from inside", inner_side}};
  return outfit;
}

}  // namespace aktis::cli
