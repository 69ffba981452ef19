// Reads the config's sections for light maps and reconstruction.
#include <algorithm>

#include "core/model/light_map.hpp"
#include "core/physics/emission/emission_tables.hpp"
#include "core/physics/emission/quantiles.hpp"
#include "io/config/sections.hpp"

namespace aktis::config {
namespace {

Binning read_binning(const Node& node) {
  node.allow({"lower", "upper", "bins"});
  const Binning binning{node.at("lower", "0").number(ranges::time),
                        node.at("upper").number(ranges::time),
                        static_cast<std::uint32_t>(node.at("bins").count(1, limits::bins))};
  if (!(binning.width() > 1e-9)) node.fail(R"("upper" must lie above "lower")");
  return binning;
}

VoxelGrid read_voxel_grid(const Node& node) {
  VoxelGrid grid{node.at("lower").vector(ranges::coordinate),
                 node.at("upper").vector(ranges::coordinate)};
  const Node voxels = node.at("voxels");
  const std::vector<Node> counts = voxels.list(3, "[nx, ny, nz]");
  const auto count = [&](int axis) {
    return static_cast<std::uint32_t>(counts[axis].count(1, limits::voxels));
  };
  grid.counts = {count(0), count(1), count(2)};
  const Vec3d wide = cast<double>(grid.counts);
  if (wide.x * wide.y * wide.z > static_cast<double>(limits::voxels)) {
    voxels.fail("together they exceed the limit of {} voxels", limits::voxels);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.voxel_size()[axis] >= ranges::size.lower) continue;
    node.fail(R"("upper" must lie above "lower" on every axis, but does not in {})", "xyz"[axis]);
  }
  return grid;
}

/// The sum of the spectra of a material's scintillation components, weighted by their fractions.
Curve spectrum_of(Material material) {
  Scintillation& light = *material.scintillation;
  const Curve& first = light.components.front().spectrum;
  const auto is_first = [&](const ScintillationComponent& component) {
    const Curve& own = component.spectrum;
    return own.x == first.x && own.y == first.y && own.axis == first.axis;
  };
  if (!light.binned && std::all_of(light.components.begin(), light.components.end(), is_first)) {
    return first;
  }
  light.by_particle.clear();
  OpticsTables spectra({}, {}, Velocity::phase);
  const ScintillationTables tables({material}, spectra);
  return aktis::spectrum_of(quantiles_of(spectra.view(InPlace{}), tables.view(InPlace{}).components,
                                         static_cast<std::uint32_t>(light.components.size())));
}

MapSettings read_map(const Node& node, const Detector& detector, Context& context) {
  node.allow({"lower", "upper", "voxels", "photons", "wavelength", "medium", "precision", "time"});
  MapSettings map;
  map.where = node.where();
  map.grid = read_voxel_grid(node);
  map.photons = node.at("photons").count(1, limits::photons_per_voxel);
  if (const auto medium = node.find("medium")) map.medium = read_medium(*medium, detector);
  if (!node.find("wavelength") && map.medium) {
    if (!detector.materials[*map.medium].scintillation) {
      node.fail(R"(its "medium" does not scintillate, so it needs a "wavelength")");
    }
    map.wavelength = spectrum_of(detector.materials[*map.medium]);
  } else {
    map.wavelength = read_wavelength(node.at("wavelength"), context);
  }
  if (const auto precision = node.find("precision")) map.precision = precision->number({1e-5, 0.5});
  if (const auto time = node.find("time")) map.time = read_binning(*time);
  return map;
}

}  // namespace

MapSections read_map_sections(const Node& root, const Detector& detector, Context& context) {
  MapSections sections;
  if (const auto map = root.find("map")) sections.map = read_map(*map, detector, context);
  if (const auto pdf = root.find("pdf")) {
    pdf->allow({"time", "charge"});
    sections.pdf = PdfSettings{read_binning(pdf->at("time")), read_binning(pdf->at("charge"))};
  }
  return sections;
}

}  // namespace aktis::config
