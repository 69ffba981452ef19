// All that a Scene holds, for the backends and for checks.
#pragma once

#include "core/physics/optics_tables.hpp"
#include "geometry/scene/nesting/nesting.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

/// The arrays that a GeometryView reads.
struct GeometryTables {
  std::vector<BvhNode> nodes;
  std::vector<BvhLink> entry_cells;
  std::vector<TrianglePair> triangle_pairs;
  std::vector<ExactTrianglePair> exact_triangle_pairs;
  std::vector<PrimitiveRecord> primitives;
  std::vector<Instance> instances;
  std::vector<Frame> frames;
  std::vector<Sides> sides;
  std::vector<Volume> volumes;
  std::vector<std::uint32_t> overlapping_volumes;
  std::vector<VolumeIdentity> identities;
  std::vector<BorderTo> borders;
  std::vector<std::uint32_t> neighbour_maps;
  std::vector<NeighbourMapNode> neighbour_map_nodes;
  std::vector<StoredCrossing> stored_crossings;
  std::vector<SolidTolerances> solid_tolerances;
  std::vector<FaceTolerance> face_tolerances;
  std::vector<std::uint32_t> patch_of_pair;
  std::vector<SurfacePatch> patches;
  std::vector<ExactSurface> surfaces;
  std::vector<TrimNode> trims;
  std::vector<FloatPatch> float_patches;
  std::vector<FloatSurface> float_surfaces;
  std::vector<BvhAxes> node_axes;
  float bump_distance = 0;

  /// `place` takes each array and returns a pointer to where kernels will find it.
  template <class Place>
  GeometryView view(Place&& place) const {
    return {place("nodes", nodes),
            place("entry cells", entry_cells),
            place("triangle pairs", triangle_pairs),
            place("exact triangle pairs", exact_triangle_pairs),
            place("primitives", primitives),
            place("instances", instances),
            place("frames", frames),
            place("sides", sides),
            place("volumes", volumes),
            place("overlapping volumes", overlapping_volumes),
            place("identities", identities),
            place("borders", borders),
            place("neighbour maps", neighbour_maps),
            place("neighbour map nodes", neighbour_map_nodes),
            place("stored crossings", stored_crossings),
            place("solid tolerances", solid_tolerances),
            place("face tolerances", face_tolerances),
            place("patch of pair", patch_of_pair),
            {place("patches", patches), place("surfaces", surfaces), place("trims", trims)},
            place("float patches", float_patches),
            place("float surfaces", float_surfaces),
            place("node axes", node_axes),
            static_cast<std::uint32_t>(nodes.size() - node_axes.size()),
            bump_distance,
            !identities.empty()};
  }
};

struct BvhCache;

struct SceneData {
  Detector detector;
  Expansion expansion;
  std::vector<Body> bodies;  ///< by shape
  Bounds light;              ///< the box around the sources
  Bounds world;
  double least_tolerance = 0;  ///< the contact tolerance of exact faces
  Nesting nesting;
  GeometryTables tables;
  std::vector<Channel> channels;
  SceneStatistics statistics;
  std::shared_ptr<BvhCache> bvh_cache;

  const Solid& solid(std::uint32_t placed) const { return *expansion.solids[placed].solid; }
  const Body& body(std::uint32_t placed) const { return bodies[solid(placed).shape]; }
  Bounds world_bounds(std::uint32_t placed) const {
    return body(placed).bounds().transformed(expansion.to_world(placed));
  }
  GeometryView host_view() const { return tables.view(InPlace{}); }
};

}  // namespace aktis
