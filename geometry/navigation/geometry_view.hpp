// The geometry as kernels read it. docs/methods/navigation.md explains the design.
#pragma once

#include <cstdint>

#include "core/math/transform.hpp"
#include "core/model/process.hpp"
#include "geometry/bvh/node.hpp"
#include "geometry/navigation/traversal/entry_grid.hpp"
#include "geometry/shapes/float_estimate.hpp"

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
  static constexpr std::uint32_t split = 8;      ///< a split tree has several boxes for it
  static constexpr std::uint32_t member_shift = 4;

  float slack;           ///< bounds the rounding of the float test's edge functions
  float size;            ///< the longest edge
  std::uint32_t bits;    ///< the flags, below its solid's number counted from Instance::first
  std::uint32_t serial;  ///< its number within its mesh, whatever the tree

  AKTIS_FUNCTION bool has(std::uint32_t flag) const { return (bits & flag) != 0; }
  AKTIS_FUNCTION std::uint32_t member() const { return bits >> member_shift; }
};

/// The triangles (a, b, c) and (a, c, d) in float, relative to their instance's centre.
struct alignas(64) TrianglePair {
  Vec3f a, ab, ac, ad;
  TrianglePairTag tag;
};

/// The same in double, in their solid's own frame.
struct alignas(16) ExactTrianglePair {
  Vec3d a, b, c, d;
};

/// A shape without facets. See geometry/shapes/shape.hpp.
struct alignas(16) Primitive {
  enum class Kind : std::uint32_t { box, sphere, tube, wires };

  Vec3d half;  ///< of its bounding box
  double radius = 0;
  double inner_radius = 0;
  double pitch = 0, offset = 0;
  SinCos start{}, end{};  ///< a tube's angles; the wires' direction is `start`
  float sweep = 360;
  Kind kind = Kind::box;
  bool two_sided = false;
  FloatPrimitive sketch{};  ///< filled in with the trees
};

/// One or more solids that share a frame, as one volume sees them.
struct alignas(16) Instance {
  Vec3d centre;  ///< in the world
  /// Of balls about the centre: one that holds all its faces, and the core of a lone closed mesh.
  float radius, inscribed_radius;
  Vec3f x_axis, y_axis;  ///< of its frame, in the world
  /// Of a tree that may lead to a quad more than once, and is faster for it. See splits.hpp.
  BvhLink split_root;
  std::uint32_t own;  ///< the member that bounds the volume, if any
  std::uint32_t frame;
  std::uint32_t first;   ///< the placed solid that members are counted from
  BvhLink root;          ///< of a tree that leads to each face once, as counting crossings needs
  EntryGrid entry_grid;  ///< into the split tree
};

struct alignas(16) Frame {
  Transform to_world;
};

/// What lies on either side of a placed solid. In a given tree, its volume's number is its own plus
/// one, and `surface` and `channel` are those met on the way in from its mother.
struct alignas(16) Sides {
  static constexpr std::uint32_t declared = 1;  ///< meeting it from another medium is a fault
  static constexpr std::uint32_t contact = 2;   ///< any of its faces may coincide with another's
  static constexpr std::uint32_t bodies = 4;    ///< a mesh of several bodies that touch or overlap
  static constexpr std::uint32_t first_face =
      8;  ///< shifted by a FaceNumber: that face may coincide
  static constexpr std::uint32_t in_hierarchy = 1U << 9U;  ///< it is a volume of a given tree
  /// Given: its faces in contact may lie inside a sibling or a daughter, or outside its mother.
  static constexpr std::uint32_t overlaps = 1U << 10U, protrudes = 1U << 11U;
  static constexpr std::uint32_t folds = 1U << 12U;  ///< its own faces in contact may lie in layers
  /// Within this many tolerances of its edges, any face of a primitive may coincide with another.
  static constexpr float rim = 4;

  std::uint32_t inside, outside;  ///< media
  std::uint32_t surface, channel;
  std::uint32_t volume;  ///< that it encloses; none for a sheet
  std::uint32_t mother;  ///< the volume around it
  std::uint32_t bits;
  float tolerance;  ///< another solid's face within this distance coincides with its own
  std::uint32_t exit_surface = none, exit_channel = none;  ///< given: on the way out to its mother
  std::uint32_t first_neighbour_map = none;  ///< its faces' charts follow, by Face::serial
};

/// A face's chart is a binary tree of cuts across the face, with regions for leaves.
struct alignas(16) NeighbourMapNode {
  /// A ray that grazes more than this is put down too far from where it met the face.
  static constexpr float least_cosine = 0x1p-9F;

  Vec3f normal;
  float width = -1;   ///< nothing is known of points nearer to the cut than this
  double offset = 0;  ///< the cut is where dot(normal, point) has this value
  /// A cut's nodes below and above, or a region's ways out of its solid and in; 0 if not known.
  std::uint32_t first = 0, second = 0;

  static NeighbourMapNode region(std::uint32_t out, std::uint32_t in) {
    return {{}, -1, 0, out, in};
  }
  AKTIS_FUNCTION bool is_region() const { return width < 0; }
};

/// What the careful path finds beyond a region of a chart, for a ray from a volume and medium.
struct alignas(16) StoredCrossing {
  std::uint32_t from_volume, from_medium;
  std::uint32_t volume, medium, solid, surface, channel;  ///< as in Passage
  bool escapes;
};

/// What decides the surface between two volumes of a given tree.
struct alignas(16) VolumeIdentity {
  std::uint32_t physical, logical, mother_logical;
  std::uint32_t skin, sensor;
  std::uint32_t first_border, borders;  ///< those that lead out of it, in the order of their `to`
  std::uint32_t skin_detects;
};

struct BorderTo {
  std::uint32_t to;  ///< a physical volume
  std::uint32_t surface;
};

/// The space inside a closed solid and outside all smaller ones. Volume 0 is the world;
/// with a given tree, it is the space around the world volume.
struct alignas(16) Volume {
  Vec3f safety_centre;  ///< of a ball that holds no face
  float safety_radius;
  BvhLink contents;  ///< the daughters and sheets
  BvhLink boundary;
  std::uint32_t first_overlapping,
      overlapping_count;  ///< larger volumes that it overlaps, smallest first
  Vec3f lower;
  std::uint32_t medium;
  Vec3f upper;
  std::uint32_t solid;
  /// A ball and a box about `safety_centre`, in the boundary's core. See outlook.hpp.
  float inscribed_radius = 0;
  Vec3f inscribed_half{-1, -1, -1};
  Vec3f contents_centre, contents_half{-1, -1, -1};  ///< of the box around them
};

inline constexpr std::uint32_t world_volume = 0;

struct GeometryView {
  const BvhNode* nodes = nullptr;
  const BvhLink* entry_cells = nullptr;  ///< of directories
  const TrianglePair* triangle_pairs = nullptr;
  const ExactTrianglePair* exact_triangle_pairs = nullptr;
  const Primitive* primitives = nullptr;
  const Instance* instances = nullptr;
  const Frame* frames = nullptr;
  const Sides* sides = nullptr;
  const Volume* volumes = nullptr;
  const std::uint32_t* overlapping_volumes = nullptr;
  const VolumeIdentity* identities = nullptr;  ///< by placed solid of a given tree
  const BorderTo* borders = nullptr;
  const std::uint32_t* neighbour_maps = nullptr;  ///< their roots
  const NeighbourMapNode* neighbour_map_nodes = nullptr;
  const StoredCrossing* stored_crossings = nullptr;
  /// How far from a face a photon is put down: 2^-40 of the scene's extent, far above the rounding
  /// of doubles and far below anything physical.
  float bump_distance = 0;
  bool explicit_hierarchy = false;  ///< the scene is a given tree

  /// Bounds the rounding of the exact tests.
  AKTIS_FUNCTION float noise() const { return bump_distance * 0x1p-7F; }
  /// Within this of an edge, a ray may cross a second face before it is clear of the first.
  AKTIS_FUNCTION float edge_zone() const { return bump_distance * 0x1p12F; }
};

}  // namespace aktis
