#include "io/gdml/convert.hpp"

#include <fmt/format.h>

#include <G4LogicalBorderSurface.hh>
#include <G4LogicalSkinSurface.hh>
#include <G4LogicalVolume.hh>
#include <G4Material.hh>
#include <G4NavigationHistory.hh>
#include <G4OpticalSurface.hh>
#include <G4VPVParameterisation.hh>
#include <G4VPhysicalVolume.hh>
#include <G4VSolid.hh>
#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "core/base/format.hpp"
#include "io/gdml/copies.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "io/gdml/optics.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis {
namespace {

using gdml::bare_name;

constexpr Rotation<double> mirror_z{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}};

bool is_reflection(const Rotation<double>& r) { return dot(cross(r.x, r.y), r.z) < 0; }

/// Right angles come out of Geant4 with a cosine of 6e-17.
Vec3d without_noise(const Vec3d& row) {
  const auto clean = [](double value) { return std::abs(value) < 1e-15 ? 0 : value; };
  return {clean(row.x), clean(row.y), clean(row.z)};
}

std::array<double, 12> numbers_of(const Transform& t) {
  const auto& [x, y, z] = t.rotation;
  return {x.x, x.y, x.z, y.x, y.y, y.z, z.x, z.y, z.z, t.position.x, t.position.y, t.position.z};
}

template <class Key, class Make>
std::uint32_t cached_index(std::map<Key, std::uint32_t>& known, const Key& key, const Make& make) {
  const auto found = known.find(key);
  return found != known.end() ? found->second : known.emplace(key, make()).first->second;
}

template <class T>
std::uint32_t append_indexed(std::vector<T>& list, T value) {
  list.push_back(std::move(value));
  return static_cast<std::uint32_t>(list.size() - 1);
}

class HierarchyBuilder {
 public:
  HierarchyBuilder(const ConvertOptions& options, Warnings& warnings,
                   gdml::WarningGroups& warning_groups)
      : options_(options), warning_groups_(warning_groups), solids_(warnings, options.segments) {}

  Conversion build(G4VPhysicalVolume& world) {
    path_.SetFirstEntry(&world);
    tree_.where = options_.where;
    tree_.world = physical(world, nullptr, false);
    const PhysicalVolume& top = tree_.physical[tree_.world];
    if (top.copies.size() != 1 || !tree_.logical[top.copies[0].logical].shape) {
      fail(top.name, "the world must be a single solid that is not empty");
    }
    add_borders();
    result_.detector.world = tree_.logical[top.copies[0].logical].material;
    result_.detector.tree = std::move(tree_);
    return std::move(result_);
  }

 private:
  /// One Geant4 logical volume gives an entry for each material, reflection and shape it takes.
  using Variant = std::tuple<const G4LogicalVolume*, const G4Material*, bool, const Shape*,
                             std::array<double, 12>>;

  [[noreturn]] void fail(const std::string& volume, const std::string& cause) const {
    throw InputError(options_.where, fmt::format("volume {}: {}", quote(volume), cause));
  }

  /// With `mirrored`, the volume's mother is the image of Geant4's under z -> -z.
  std::uint32_t physical(G4VPhysicalVolume& volume, const G4VSolid* mother, bool mirrored) {
    PhysicalVolume entry;
    entry.name = bare_name(volume.GetName());
    if (path_.GetDepth() > limits::part_depth) fail(entry.name, "volumes are nested too deeply");
    copies_ += static_cast<std::uint64_t>(std::max(volume.GetMultiplicity(), 0));
    if (copies_ > limits::placed_solids) {
      fail(entry.name, fmt::format("there are more than {} copies", limits::placed_solids));
    }
    gdml::for_each_copy(volume, mother, path_, own_solids_, [&](gdml::Copy copy) {
      if (mirrored) copy.placement = Transform{mirror_z, {}} * copy.placement;
      const bool reflects = is_reflection(copy.placement.rotation);
      if (reflects) copy.placement = copy.placement * Transform{mirror_z, {}};
      if (mother != nullptr) path_.NewLevel(&volume, volume.VolumeType(), copy.number);
      const std::uint32_t content = logical(volume, copy, reflects);
      if (mother != nullptr) path_.BackLevel();
      entry.copies.push_back({content, rigid(copy.placement, entry.name), copy.number});
    });
    result_.physical.push_back(&volume);
    return append_indexed(tree_.physical, std::move(entry));
  }

  Transform rigid(Transform t, const std::string& volume) const {
    const double error = orthonormality_error(t.rotation);
    if (!(error < 1e-3)) fail(volume, "its placement is not a rotation");
    for (const double coordinate : {t.position.x, t.position.y, t.position.z}) {
      if (!(std::abs(coordinate) <= limits::coordinate)) {
        fail(volume, "its position is not a number, or lies beyond 1e9 mm");
      }
    }
    if (error > 1e-14) t.rotation = orthonormalized(t.rotation);
    const auto& [x, y, z] = t.rotation;
    return {{without_noise(x), without_noise(y), without_noise(z)}, t.position};
  }

  std::uint32_t logical(const G4VPhysicalVolume& placed, const gdml::Copy& copy, bool mirrored) {
    const G4LogicalVolume& volume = *placed.GetLogicalVolume();
    if (copy.solid == nullptr || copy.material == nullptr) {
      fail(volume.GetName(), "it needs a solid and a material");
    }
    if (depends_on_path(volume, 0)) {
      return add_logical(volume, copy, mirrored, solid(copy, mirrored));
    }
    const auto variant = [&] {
      const ConvertedSolid form = solid(copy, mirrored);
      const Variant key{&volume, copy.material, mirrored, form.shape.get(),
                        numbers_of(form.placement)};
      return cached_index(variants_, key,
                          [&] { return add_logical(volume, copy, mirrored, form); });
    };
    return placed.IsReplicated() ? variant() : cached_index(plain_, {&volume, mirrored}, variant);
  }

  /// Whether a nested parameterisation below `volume` chooses materials by the copy numbers above.
  bool depends_on_path(const G4LogicalVolume& volume, int depth) {
    if (depth > limits::part_depth) fail(volume.GetName(), "volumes are nested too deeply");
    const auto search = [&] {
      for (std::size_t i = 0; i < volume.GetNoDaughters(); ++i) {
        const G4VPhysicalVolume& daughter = *volume.GetDaughter(i);
        if (daughter.IsParameterised() && daughter.GetParameterisation()->IsNested()) return 1U;
        if (depends_on_path(*daughter.GetLogicalVolume(), depth + 1)) return 1U;
      }
      return 0U;
    };
    return cached_index(path_dependent_, &volume, search) != 0;
  }

  ConvertedSolid solid(const gdml::Copy& copy, bool mirrored) {
    try {
      return solids_.convert(*copy.solid, mirrored);
    } catch (const InputError& error) {
      throw InputError(options_.where, error.what());
    }
  }

  std::uint32_t add_logical(const G4LogicalVolume& volume, const gdml::Copy& copy, bool mirrored,
                            const ConvertedSolid& form) {
    LogicalVolume entry;
    entry.name = bare_name(volume.GetName());
    if (form.shape) {
      entry.shape = cached_index(shapes_, form.shape, [&] {
        return append_indexed(result_.detector.shapes, *form.shape);
      });
      entry.shape_placement = form.placement;
    }
    entry.material = material(*copy.material);
    entry.skin = surface(G4LogicalSkinSurface::GetSurface(&volume));
    const auto tag = options_.sensor_tags.find(&volume);
    if (tag != options_.sensor_tags.end()) entry.tag = tag->second;
    for (std::size_t i = 0; i < volume.GetNoDaughters(); ++i) {
      entry.daughters.push_back(physical(*volume.GetDaughter(i), copy.solid, mirrored));
    }
    result_.logical.push_back(&volume);
    return append_indexed(tree_.logical, std::move(entry));
  }

  std::uint32_t material(const G4Material& source) {
    return cached_index(materials_, &source, [&] {
      result_.materials.push_back(&source);
      return append_indexed(result_.detector.materials,
                            gdml::convert_material(source, options_, warning_groups_));
    });
  }

  std::optional<std::uint32_t> surface(const G4LogicalSurface* use) {
    if (use == nullptr) return {};
    const auto* source = dynamic_cast<const G4OpticalSurface*>(use->GetSurfaceProperty());
    if (source == nullptr) {
      warning_groups_.add({"gdml-surface-not-optical",
                           "these skins or borders have no optical surface, and are left out"},
                          quote(bare_name(use->GetName())));
      return {};
    }
    return cached_index(surfaces_, source, [&] {
      result_.surfaces.push_back(source);
      return append_indexed(result_.detector.surfaces,
                            gdml::convert_surface(*source, options_, warning_groups_));
    });
  }

  /// Adds the border surfaces in the order of their volumes, since Geant4 sorts them by address.
  void add_borders() {
    std::map<const G4VPhysicalVolume*, std::vector<std::uint32_t>> entries;
    for (std::uint32_t i = 0; i < result_.physical.size(); ++i) {
      entries[result_.physical[i]].push_back(i);
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, const G4LogicalSurface*> borders;
    for (const auto& [pair, border] : *G4LogicalBorderSurface::GetSurfaceTable()) {
      for (const std::uint32_t from : entries[pair.first]) {
        for (const std::uint32_t to : entries[pair.second]) borders[{from, to}] = border;
      }
    }
    for (const auto& [pair, border] : borders) {
      const auto index = surface(border);
      if (index) tree_.borders.push_back({pair.first, pair.second, *index});
    }
  }

  const ConvertOptions& options_;
  gdml::WarningGroups& warning_groups_;
  gdml::OwnSolids own_solids_;
  SolidConverter solids_;
  G4NavigationHistory path_;
  std::uint64_t copies_ = 0;
  VolumeTree tree_;
  Conversion result_;
  std::map<std::pair<const G4LogicalVolume*, bool>, std::uint32_t> plain_;
  std::map<Variant, std::uint32_t> variants_;
  std::map<const G4LogicalVolume*, std::uint32_t> path_dependent_;
  std::map<std::shared_ptr<const Shape>, std::uint32_t> shapes_;
  std::map<const G4Material*, std::uint32_t> materials_;
  std::map<const G4OpticalSurface*, std::uint32_t> surfaces_;
};

}  // namespace

Conversion convert_volumes(const G4VPhysicalVolume& world, const ConvertOptions& options,
                           Warnings& warnings) {
  const Geant4Messages messages(options.where);
  gdml::WarningGroups warning_groups;
  Conversion result = HierarchyBuilder(options, warnings, warning_groups)
                          .build(const_cast<G4VPhysicalVolume&>(world));
  warning_groups.report(options.where, messages.warnings(), warnings);
  return result;
}

}  // namespace aktis
