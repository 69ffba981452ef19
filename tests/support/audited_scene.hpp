// Test scenes that check every photon's track against closed formulas for the medium at each point.
#pragma once

#include <functional>
#include <random>

#include "tests/support/experiment.hpp"

namespace aktis::test {

/// Random numbers that are the same with any standard library.
class Rng {
 public:
  explicit Rng(std::uint64_t seed) : engine_(seed) {}

  double between(double lower, double upper) {
    return lower + (upper - lower) * 0x1p-53 * static_cast<double>(engine_() >> 11U);
  }
  int below(int count) { return static_cast<int>(between(0, count)); }
  Vec3d within(double half) {
    return {between(-half, half), between(-half, half), between(-half, half)};
  }
  Rotation<double> rotation() {
    const Vec3d axis = within(1);
    return rotation_about(axis, between(0, 360));
  }

 private:
  std::mt19937_64 engine_;
};

enum class Form {
  exact,
  mesh,     ///< with triangles that differ from one solid to the next
  rounded,  ///< a mesh in the world's frame, stored as floats
  file,     ///< the same, but imported, so that its facets' error is not known
};

inline constexpr Form forms[] = {Form::exact, Form::mesh, Form::rounded};

/// Each face has `cells` by `cells` quads.
Mesh box_mesh(const Vec3d& size, int cells = 1);
/// In the plane z = 0, facing +z.
Mesh square(double side);
/// Adds the triangles of `piece`, unwelded.
void append(Mesh& mesh, const Mesh& piece, const Transform& placement = {});
void round_to_float(Mesh& mesh);
/// As if it had been placed, saved in a binary STL file, and read.
Mesh as_file(const Mesh& mesh, const Transform& placement = {});
Mesh inverted(Mesh mesh);

/// A CSG tree, with a formula that is positive inside it and at most the distance to its faces.
struct Figure {
  CsgNode tree;
  std::function<double(const Vec3d&)> depth;
};

/// Of a box, a sphere or a tube.
Figure figure(const Shape& shape, const Transform& placement = {});
Figure cone(double bottom_radius, double top_radius, double height);
Figure torus(double radius, double tube_radius);
Figure ellipsoid(const Vec3d& semi_axes);
Figure combined(Operation operation, const Figure& first, const Figure& second);

/// What the tracks of a run did wrong.
struct Audit {
  std::uint64_t lost = 0, stuck = 0;
  std::uint64_t wrong_medium = 0;  ///< segments that pass through a medium other than their own
  std::uint64_t phantom = 0;       ///< reflections and refractions where no index changes
  std::vector<std::uint64_t> segments;  ///< by material
  Warnings warnings;
  std::string first_fault;
};

/// Every solid has a material of its own, of index 1.5 unless given. The world's index is 1. All
/// scatter, so that light meets each face from every side, and absorb, so that it ends.
class AuditedScene {
 public:
  /// `pose` places the whole, and its sources.
  explicit AuditedScene(const Transform& pose = {}, double scattering_length = 20);

  /// Each returns the material. A curved mesh has `segments` to a circle.
  std::uint32_t add(const Shape& shape, const Transform& placement, Form form = Form::exact,
                    int segments = 64);
  std::uint32_t add(const Figure& figure, const Transform& placement);
  /// Two open hemispheres that reflect half the light. With `solid`, they lie on a solid ball.
  std::uint32_t add_ball_of_sheets(double radius, const Transform& placement, bool solid);
  /// One solid, whose mesh holds all these boxes, given by size and centre.
  std::uint32_t add_bodies(const std::vector<std::pair<Vec3d, Vec3d>>& boxes, Form form);
  void add_source(Source source);

  Audit audit() const;
  /// Also fails the running test on any fault, and on any warning if there are no `overlaps`.
  Audit expect_no_faults(bool overlaps = false) const;

  Experiment experiment;

 private:
  struct Region {
    std::function<double(const Vec3d&)> depth;  ///< positive inside
    double volume;
    double uncertainty;  ///< how far its real faces may lie from the formula
    std::uint32_t material;
  };

  /// The material of the smallest region around a point, and whether that is beyond doubt.
  std::pair<std::uint32_t, bool> material_at(const Vec3d& point) const;
  bool index_changes_near(const PhotonState& from, const Vec3d& point) const;
  void audit_segment(const PhotonState& from, const PhotonState& to, Audit& audit) const;
  std::uint32_t place(Shape shape, const Transform& placement, Form form, Region region);

  Transform pose_;
  Material glass_;
  std::vector<Region> regions_;
};

}  // namespace aktis::test
