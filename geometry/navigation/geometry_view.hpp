// The geometry as kernels read it. docs/methods/navigation.md explains the design.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/math/transform.hpp"
#include "core/model/process.hpp"
#include "geometry/bvh/node.hpp"
#include "geometry/navigation/traversal/entry_grid.hpp"
#include "geometry/shapes/faces/patch_estimate.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/primitive.hpp"

namespace aktis {

struct Ray {
  Vec3d origin;
  Vec3f direction;

  AKTIS_FUNCTION Vec3d at(double t) const { return fma(t, cast<double>(direction), origin); }
};

struct alignas(16) TrianglePairTag {
  static constexpr std::uint32_t single = 1;     ///< it has only its first triangle
  static constexpr std::uint32_t two_sided = 2;  ///< it belongs to a sheet
  static constexpr std::uint32_t contact = 4;    ///< it may coincide with another solid's face
  /// In a CSG solid: a flat face with a trim, and a leaf that holds a curved face in place of
  /// triangles. Both have a SurfacePatch.
  static constexpr std::uint32_t trimmed = 8, curved = 16;
  static constexpr std::uint32_t member_shift = 5;

  float slack;           ///< bounds the rounding of the float test's edge functions
  float size;            ///< the longest edge
  std::uint32_t bits;    ///< the flags, and above them its solid, counted from Instance::first
  std::uint32_t number;  ///< within its mesh; it does not depend on the BVH

  AKTIS_FUNCTION bool has(std::uint32_t flag) const { return (bits & flag) != 0; }
  AKTIS_FUNCTION std::uint32_t member() const { return bits >> member_shift; }
};

/// The triangles (a, b, c) and (a, c, d) in float, relative to their instance's centre.
struct alignas(64) TrianglePair {
  Vec3f a, ab, ac, ad;
  TrianglePairTag tag;
};

/// What a leaf holds in place of a TrianglePair if its face is curved.
struct alignas(64) CurvedLeaf {
  /// From the coordinates of its BVH into the frame of its surface.
  Rotation<float> to_own;
  Vec3f shift;
  std::uint32_t estimate = none;  ///< its FloatPatch; a quartic has none
  std::uint32_t patch = 0;
  std::uint32_t bits = 0, number = 0;  ///< as in TrianglePairTag
};

static_assert(offsetof(CurvedLeaf, patch) == offsetof(TrianglePair, tag.size) &&
              offsetof(CurvedLeaf, bits) == offsetof(TrianglePair, tag.bits));

/// A TrianglePair in double, in its solid's own frame.
struct alignas(16) ExactTrianglePair {
  Vec3d a, b, c, d;
};

struct alignas(16) PrimitiveRecord {
  Primitive solid = Box::Prepared{};
  bool two_sided = false;  ///< it is a sheet
  FloatPrimitive estimate{};
};

/// A set of a primitive's faces. In a solid with more than 32, those whose numbers differ by a
/// multiple of 32 share a bit. The set then holds more faces than were put in, which is safe: a
/// face that is wrongly taken to be in contact only costs its photons time.
using FaceMask = std::uint32_t;
inline constexpr FaceMask all_faces = ~0U;
AKTIS_FUNCTION FaceMask face_bit(int face) { return 1U << (static_cast<unsigned>(face) % 32); }

/// A leaf of a top-level BVH: one or more placed solids, its members, that share a frame.
struct alignas(16) Instance {
  Vec3d centre;  ///< in the world
  /// The radii of two spheres about the centre: one that holds all its faces, and the inscribed
  /// sphere of a single closed mesh (traversal/safety.hpp).
  float radius, inscribed_radius;
  Vec3f x_axis, y_axis;  ///< of its frame, in the world
  std::uint32_t own;     ///< the member that is the volume's own boundary, or none
  std::uint32_t frame;
  bool has_surface;     ///< a hit is likely to meet one; only a hint for scheduling
  std::uint32_t first;  ///< the placed solid that members are counted from
  BvhLink root;         ///< of its bottom-level BVH
  EntryGrid entry_grid;
};

/// The axes, in the world, along which the boxes of a top-level BVH lie if they are not the
/// world's. Boxes fit a plane of slanted wires only along the wires.
struct alignas(16) BvhAxes {
  Vec3f x, y;

  AKTIS_FUNCTION Rotation<float> from_world() const { return {x, y, cross(x, y)}; }
};

struct alignas(16) Frame {
  Transform to_world;
};

/// What lies on either side of a placed solid. In an explicit hierarchy, solid i has volume i + 1,
/// and `surface` and `channel` are those that a photon meets on its way in from the mother.
struct alignas(16) Sides {
  /// The solid names the media on both sides, and a photon that arrives in another is lost.
  static constexpr std::uint32_t declared = 1;
  static constexpr std::uint32_t contact = 2;  ///< any of its faces may coincide with another's
  static constexpr std::uint32_t bodies = 4;   ///< a mesh of several bodies that touch or overlap
  static constexpr std::uint32_t folds = 8;    ///< a mesh that folds back on itself in places
  static constexpr std::uint32_t in_hierarchy = 16;
  /// In an explicit hierarchy: its faces in contact may lie inside a sibling or a daughter
  /// (`overlaps`), or outside its mother (`protrudes`).
  static constexpr std::uint32_t overlaps = 32, protrudes = 64;
  /// Within this many tolerances of its edges, any face of a primitive, and any patch, may coincide
  /// with another.
  static constexpr float rim = 4;

  std::uint32_t inside, outside;  ///< media
  std::uint32_t surface, channel;
  std::uint32_t volume;  ///< the volume that it encloses; none for a sheet
  std::uint32_t mother;  ///< the volume around it
  std::uint32_t bits;
  float tolerance;  ///< the largest contact tolerance between any of its faces and another
  /// In an explicit hierarchy: the surface and channel on the way out to the mother.
  std::uint32_t exit_surface = none, exit_channel = none;
  std::uint32_t first_neighbour_map = none;  ///< the others follow, by FaceHit::number
  FaceMask contact_faces = 0;  ///< of a primitive: those that may coincide with another solid's
};

/// One face's part in the contact tolerance between two faces.
struct FaceTolerance {
  float rounding = 0;  ///< the parts of the two faces add up
  /// Of a facet that follows a curve, and of the face that it follows. The lesser of the two
  /// counts.
  float facet_allowance = 0;
  bool is_facet = false;  ///< it may stand for a curved surface
};

/// Where a placed solid's faces are in `face_tolerances`: at first + stride * FaceHit::number.
struct SolidTolerances {
  std::uint32_t first = 0;
  std::uint32_t stride = 0;  ///< 0 if all its faces are alike, and otherwise 1
};

/// A face-neighbour map is a binary tree of plane cuts across a face. Its leaves are regions of the
/// face, each with the same neighbour throughout.
struct alignas(16) NeighbourMapNode {
  /// A ray that grazes more than this would start again too far from where it hit the face.
  static constexpr float least_cosine = 0x1p-8F;

  Vec3f normal;
  float width = -1;   ///< nothing is known of points nearer to the cut than this
  double offset = 0;  ///< the cut is where dot(normal, point) has this value
  /// For a cut, its children below and above. For a region, its StoredCrossing out of the solid and
  /// that into it, or 0 if not known.
  std::uint32_t first = 0, second = 0;

  static NeighbourMapNode region(std::uint32_t out, std::uint32_t in) {
    return {{}, -1, 0, out, in};
  }
  AKTIS_FUNCTION bool is_region() const { return width < 0; }
};

/// What the robust path found beyond a region of a face, coming from a certain volume and medium.
struct alignas(16) StoredCrossing {
  std::uint32_t from_volume, from_medium;
  std::uint32_t volume, medium, solid, surface, channel;  ///< as in BoundaryCrossing
  bool escapes;
  /// Curved solids, such as wires, may be tangent to the face here. The photon then starts again so
  /// near the face that its next search still finds them ahead.
  bool has_tangents;
};

/// What decides the optical surface between two volumes of an explicit hierarchy.
struct alignas(16) VolumeIdentity {
  std::uint32_t physical, logical, mother_logical;
  std::uint32_t skin, sensor;
  std::uint32_t first_border, borders;  ///< the border surfaces out of it, sorted by their `to`
  std::uint32_t skin_detects;
};

struct BorderTo {
  std::uint32_t to;  ///< a physical volume
  std::uint32_t surface;
};

/// The space inside a closed solid and outside all smaller ones. Volume 0 is the world or, in an
/// explicit hierarchy, the space around the world volume.
struct alignas(16) Volume {
  Vec3f safety_centre;  ///< of a sphere that holds no face
  float safety_radius;
  BvhLink contents;  ///< the top-level BVH over its daughters and sheets
  BvhLink boundary;
  /// The larger volumes that it overlaps, smallest first.
  std::uint32_t first_overlapping, overlapping_count;
  Vec3f lower;
  std::uint32_t medium;
  Vec3f upper;
  std::uint32_t solid;
  /// The sphere and box about `safety_centre` that are inscribed in the boundary.
  float inscribed_radius = 0;
  Vec3f inscribed_half{-1, -1, -1};
  Vec3f contents_centre, contents_half{-1, -1, -1};  ///< of the box around the contents
  /// Finite if its boundary is a primitive, which no ray can hit before it hits the contents. A ray
  /// segment that is longer than this is likely to end there.
  float exit_length = 3e38F;

  /// Whether a search may leave the boundary out, and propose it if nothing else is hit. The exact
  /// test then decides. `safety` is the safety distance of the boundary.
  AKTIS_FUNCTION bool presumes_exit(float length, float safety) const {
    return length > max(exit_length, safety);
  }
};

inline constexpr std::uint32_t world_volume = 0;

struct GeometryView {
  const BvhNode* nodes = nullptr;
  const BvhLink* entry_cells = nullptr;  ///< of the entry grids
  const TrianglePair* triangle_pairs = nullptr;
  const ExactTrianglePair* exact_triangle_pairs = nullptr;
  const PrimitiveRecord* primitives = nullptr;
  const Instance* instances = nullptr;
  const Frame* frames = nullptr;
  const Sides* sides = nullptr;
  const Volume* volumes = nullptr;
  const std::uint32_t* overlapping_volumes = nullptr;
  const VolumeIdentity* identities = nullptr;  ///< by placed solid of an explicit hierarchy
  const BorderTo* borders = nullptr;
  const std::uint32_t* neighbour_maps = nullptr;  ///< the root node of each
  const NeighbourMapNode* neighbour_map_nodes = nullptr;
  const StoredCrossing* stored_crossings = nullptr;
  const SolidTolerances* solid_tolerances = nullptr;
  const FaceTolerance* face_tolerances = nullptr;
  const std::uint32_t* patch_of_pair = nullptr;  ///< up to the last triangle pair that is trimmed
  PatchTables patch_tables{};
  const FloatPatch* float_patches = nullptr;
  const FloatSurface* float_surfaces = nullptr;  ///< one for each exact surface
  /// The nodes from `first_rotated_node` on are those with axes of their own, and each has an
  /// entry.
  const BvhAxes* node_axes = nullptr;
  std::uint32_t first_rotated_node = none;
  /// How far from a face a photon starts again: 2^-40 of the scene's extent, which is far above the
  /// rounding of doubles and far below anything physical.
  float bump_distance = 0;
  bool explicit_hierarchy = false;  ///< the nesting is given, as in GDML, and not derived

  /// Bounds the rounding error of the exact tests.
  AKTIS_FUNCTION float rounding() const { return bump_distance * 0x1p-7F; }
  /// Within this of an edge, a ray may cross a second face before it is clear of the first.
  AKTIS_FUNCTION float edge_zone() const { return bump_distance * 0x1p12F; }
};

}  // namespace aktis
