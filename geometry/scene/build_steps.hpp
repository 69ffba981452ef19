// The steps that fill a scene's tables once its nesting is known, in the order in which they run.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// For an explicit hierarchy: fills in the surfaces and channels of `tables.sides`, which apply
/// between a daughter and its mother, and the tables that give the surface between any other two
/// volumes. `detects` is by surface.
void assign_explicit_surfaces(SceneData& scene, const std::vector<bool>& detects);

/// Fills the tables that give the contact tolerance between any two faces.
void assign_face_tolerances(SceneData& scene);

/// Builds the two-level BVH. It fills the tables of nodes, triangle pairs, primitives and
/// instances, the links of the volumes, which must exist, and the statistics. When it is called
/// again after solids have moved, it reuses what it can.
void build_bvhs(SceneData& scene, const BvhBuilder& builder);

/// Gives each solid without `outside` the medium that the open sheets around it declare.
void infer_outside_media(SceneData& scene);

/// Builds the face-neighbour maps, which store what lies beyond each part of a face in
/// contact. The work is bounded: in a very large scene, the solids with the smallest faces get no
/// maps.
void build_neighbour_maps(SceneData& scene);

/// Gives the largest volumes the spheres and boxes of navigation/traversal/safety.hpp.
void compute_safety_bounds(SceneData& scene);

}  // namespace aktis
