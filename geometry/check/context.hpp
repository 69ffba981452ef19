// What the checks share, and the checks themselves in the order in which they run.
#pragma once

#include <map>
#include <set>

#include "geometry/check/check.hpp"
#include "geometry/check/wavelength_set.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis::check {

/// The placed solids that one item makes, which share its shape and media.
using Copies = std::vector<std::uint32_t>;

/// In the order of their first copies.
std::vector<Copies> copies_by_item(const Expansion& expansion);

/// Reports the meshes that cannot be the solids that their items ask for. Each is patched, or else
/// left out, so that the other checks can go on. Returns the shapes that it patched.
std::set<std::uint32_t> patch_open_solids(Detector& detector, Findings& findings);

struct Emitter {
  const Source* source;
  PointLocation location;
};

struct Subject {
  const SceneData& scene;
  std::set<std::uint32_t> patched;  ///< shapes
  std::vector<Copies> items;
  std::vector<Emitter> emitters;  ///< the sources that shine from one point
  Palette palette;
  bool has_other_light = false;  ///< which may start anywhere, for all that the checks know

  const Item* item(std::uint32_t placed) const { return scene.expansion.prototype(placed); }
  const Mesh* mesh(std::uint32_t placed) const {
    return std::get_if<Mesh>(&scene.detector.shapes[scene.solid(placed).shape]);
  }
  const Material& material(std::uint32_t index) const { return scene.detector.materials[index]; }
  std::string medium_name(std::uint32_t index) const { return in_quotes(material(index).name); }
  /// Of a given tree's channels, this leaves out those that only a neighbour's skin detects for.
  bool is_sensor(std::uint32_t placed) const {
    const std::optional<std::uint32_t>& surface = scene.solid(placed).surface;
    return surface && scene.tables.sides[placed].channel != none &&
           can_detect(scene.detector.surfaces[*surface]);
  }
  /// It has a different medium on each side.
  bool parts_media(std::uint32_t placed) const {
    const Solid& solid = scene.solid(placed);
    return solid.outside && *solid.outside != solid.inside;
  }
};

/// A defect that is smaller than this share of its solid's size is only worth a note.
inline constexpr double hairline = 1e-3;

/// A flaw in a sheet that accounts for contradictions between its two media.
struct Flaw {
  std::uint32_t placed;
  Finding finding;  ///< a note becomes a fault if it proves to matter
};

/// Flaws in a mesh go to `flaws`, and the rest to `findings`.
void check_meshes(const Subject& subject, std::vector<Flaw>& flaws, Findings& findings);
void check_overlaps(const Subject& subject, Findings& findings);
void check_units(const Subject& subject, const MeshUnits& mesh_units, Findings& findings);

/// Where light may get to. It errs on the side of light, so what it leaves dark is dark.
struct Reach {
  std::vector<Colours> in_volume;
  std::vector<Colours> on_solid;  ///< complete only for sensors
};

Reach find_reach(const Subject& subject);

/// Finds the open edges of sheets round which one medium runs into the other.
void check_rims(const Subject& subject, const Reach& reach, std::vector<Flaw>& flaws,
                Findings& findings);

/// A straight flight at whose end a face expects another medium.
struct Clash {
  std::uint32_t from, to;  ///< placed solids; `from` is none if no face gave the medium
  std::uint32_t medium, expected;
  Vec3d position;  ///< on `to`
  /// From the least to the most telling.
  enum class Evidence {
    narrow,  ///< rays beside it do not clash
    dark,    ///< no light flies there
    broad,
    lit,  ///< a ray from a source met it
  } evidence;
};

/// What rays from the sources met. It errs on the side of darkness.
struct Paths {
  std::vector<Clash> clashes;
  std::set<const Item*> detecting;
};

Paths follow_paths(const Subject& subject);

/// Reports the flaws, and the contradictions that they do not account for.
void check_sides(const Subject& subject, const Reach& reach, const Paths& paths,
                 std::vector<Flaw> flaws, Findings& findings);

/// Checks the sources and the sensors.
void check_light(const Subject& subject, const Reach& reach, const Paths& paths,
                 Findings& findings);

}  // namespace aktis::check
