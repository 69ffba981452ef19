// Rays against references in double, and rays aimed at the hard places.
#include <gtest/gtest.h>

#include "geometry/scene/scene_data.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

constexpr double never = 1e300;

/// Where a line first meets a triangle: on its plane, and within its three edges.
double reach(const std::array<Vec3d, 3>& corner, const Vec3d& origin, const Vec3d& direction) {
  const Vec3d normal = cross(corner[1] - corner[0], corner[2] - corner[0]);
  const double t = dot(normal, corner[0] - origin) / dot(normal, direction);
  const Vec3d p = origin + t * direction;
  for (int i = 0; i < 3; ++i) {
    if (dot(normal, cross(corner[(i + 1) % 3] - corner[i], p - corner[i])) < 0) return never;
  }
  return t > 0 ? t : never;
}

/// The interval of a line within some convex limits.
struct Span {
  double from = 0, to = never;

  void slab(double origin, double slope, double half) {
    const double a = (-half - origin) / slope, b = (half - origin) / slope;
    from = std::max(from, std::min(a, b));
    to = std::min(to, std::max(a, b));
  }
  void ball(const Vec3d& origin, const Vec3d& direction, double radius) {
    const double a = dot(direction, direction);
    const Vec3d moment = cross(origin, direction);
    const double discriminant = a * radius * radius - dot(moment, moment);
    if (discriminant <= 0) to = -1;
    if (discriminant > 0) slab(dot(origin, direction), a, std::sqrt(discriminant));
  }
  double entry() const { return from < to ? from : never; }
};

double reach(const Wires& wires, const Vec3d& o, const Vec3d& d) {
  const Vec3d left{-std::sin(wires.angle * pi / 180), std::cos(wires.angle * pi / 180), 0};
  const int count = static_cast<int>((wires.width + wires.height) / wires.pitch);
  double nearest = never;
  for (int k = -count; k <= count; ++k) {
    Span span;
    span.slab(o.x, d.x, wires.width / 2);
    span.slab(o.y, d.y, wires.height / 2);
    span.ball({dot(o, left) - wires.offset - k * wires.pitch, o.z, 0}, {dot(d, left), d.z, 0},
              wires.radius);
    nearest = std::min(nearest, span.entry());
  }
  return nearest;
}

double reach(const Shape& shape, const Vec3d& o, const Vec3d& d) {
  if (const auto* wires = std::get_if<Wires>(&shape)) return reach(*wires, o, d);
  if (const auto* mesh = std::get_if<Mesh>(&shape)) {
    double nearest = never;
    for (const auto& [a, b, c] : mesh->triangles) {
      const std::vector<Vec3d>& v = mesh->vertices;
      nearest = std::min(nearest, reach({v[a], v[b], v[c]}, o, d));
    }
    return nearest;
  }
  Span span;
  if (const auto* box = std::get_if<Box>(&shape)) {
    for (int axis = 0; axis < 3; ++axis) span.slab(o[axis], d[axis], box->size[axis] / 2);
  } else if (const auto* tube = std::get_if<Tube>(&shape)) {
    span.slab(o.z, d.z, tube->height / 2);
    span.ball({o.x, o.y, 0}, {d.x, d.y, 0}, tube->radius);
  } else {
    span.ball(o, d, std::get<Sphere>(shape).radius);
  }
  return span.entry();
}

using Flattened = std::vector<std::pair<const Shape*, Transform>>;

void flatten(const Detector& detector, const std::vector<Item>& items, const Transform& outer,
             Flattened& all) {
  for (const Item& item : items) {
    for (const Transform& placement : item.placements) {
      if (const auto* solid = std::get_if<Solid>(&item.content)) {
        all.emplace_back(&detector.shapes[solid->shape], outer * placement);
      } else {
        const Part& part = detector.parts[std::get<PartUse>(item.content).part];
        flatten(detector, part.items, outer * placement, all);
      }
    }
  }
}

/// Every solid is black, and the sources lie outside all. Returns how many rays met one.
int expect_brute_force(const Experiment& experiment) {
  Flattened all;
  flatten(experiment.detector, experiment.detector.items, {}, all);
  const Result result = experiment.run();
  int hits = 0;
  for (std::size_t i = 0; i < result.initial.size(); ++i) {
    const Vec3d origin = result.initial[i].position;
    const Vec3d direction = cast<double>(result.initial[i].direction);
    std::pair<double, std::uint32_t> nearest{never, none};
    for (std::uint32_t solid = 0; solid < all.size(); ++solid) {
      const auto& [shape, to_world] = all[solid];
      const double t =
          reach(*shape, to_world.to_local(origin), unrotate(to_world.rotation, direction));
      if (t < nearest.first) nearest = {t, solid};
    }
    const PhotonState& end = result.final[i];
    EXPECT_EQ(end.solid, nearest.second) << "photon " << i;
    EXPECT_EQ(end.process, nearest.second == none ? Process::escaped : Process::surface_absorbed);
    if (nearest.second == none) continue;
    ++hits;
    EXPECT_LT(norm(end.position - fma(nearest.first, direction, origin)), 1e-4) << "photon " << i;
  }
  return hits;
}

/// Triangles from 0.01 to 10 mm, many of them slivers.
Mesh soup(Rng& rng, std::uint32_t count) {
  Mesh mesh;
  for (std::uint32_t i = 0; i < count; ++i) {
    const Vec3d corner = rng.within(10);
    mesh.vertices.push_back(corner);
    mesh.vertices.push_back(corner + rng.within(10));
    mesh.vertices.push_back(corner + rng.within(std::pow(10, rng.between(-2, 1))));
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  return mesh;
}

/// Turns all the items so far into a part, and places that.
void repeat(Detector& detector, Rng& rng, int copies, double spread) {
  detector.parts.push_back({"part", std::move(detector.items)});
  detector.items = {{"use", PartUse{static_cast<std::uint32_t>(detector.parts.size() - 1)}, {}}};
  for (int i = 0; i < copies; ++i) {
    const Vec3d position = rng.within(spread);
    detector.items[0].placements.push_back(at(position, rng.rotation()));
  }
}

TEST(Rays, AgreeWithBruteForceInRandomInstancedScenes) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Rng rng(seed);
    Experiment experiment;
    const std::uint32_t black = experiment.add(coating(0, 1));
    std::get<Solid>(experiment.place(soup(rng, 40), 0, {}, black).content).outside = 0;
    experiment.place(box_mesh({9, 5, 7}, 2), 0, {}, black);
    for (const Shape& shape : {Shape{Box{{3, 9, 5}}}, Shape{Sphere{4}}, Shape{Tube{2, 15}}}) {
      const Vec3d position = rng.within(15);
      if (seed > 0) experiment.place(shape, 0, at(position, rng.rotation()), black);
    }
    repeat(experiment.detector, rng, 4, 30);
    repeat(experiment.detector, rng, 8, 50);
    const Vec3d offset = seed % 2 == 0 ? Vec3d{} : Vec3d{6e4, -7e4, 4e4};
    for (Transform& placement : experiment.detector.items[0].placements) {
      placement.position = placement.position + offset;
    }
    for (int i = 0; i < 2000; ++i) {
      const Vec3d origin = 170.0 * normalized(rng.within(1));
      experiment.sources.push_back(beam(1, offset + origin, rng.within(50) - origin));
    }
    EXPECT_GT(expect_brute_force(experiment), 200);
  }
}

TEST(Rays, AgreeWithSingleWiresOnAWirePlane) {
  for (const double angle : {0.0, 35.7, 90.0, 150.0}) {
    SCOPED_TRACE(angle);
    Experiment experiment;
    const Transform pose = at({3e4, 0, 100}, rotation_about({1, 2, 3}, angle));
    experiment.place(Wires{200, 120, 0.075, 3, angle, 1.1}, 0, pose, experiment.add(coating(0, 1)));
    // From afar, from close above, from between two wires, and from beyond the cut ends.
    for (const Vec3d& origin : {Vec3d{10, 5, 30}, {-70, 20, 0.2}, {0, 0, 0.01}, {100.3, 7, 0.02}}) {
      experiment.sources.push_back(point(10'000, pose.to_outer(origin)));
    }
    EXPECT_GT(expect_brute_force(experiment), 1000);
  }
}

/// Beams from each point of a lattice towards its 26 neighbours: along axes, faces and edges, and
/// through edges, corners and tangents of whatever is built on that lattice.
std::vector<Source> lattice_beams() {
  std::vector<Source> beams;
  const auto cell = [](int i, int n) {
    const int x = i % n - n / 2, y = i / n % n - n / 2, z = i / (n * n) - n / 2;
    return cast<double>(Vec3<int>{x, y, z});
  };
  for (int i = 0; i < 125; ++i) {
    for (int j = 0; j < 27; ++j) {
      if (j != 13) beams.push_back(beam(1, 5.0 * cell(i, 5), cell(j, 3)));
    }
  }
  return beams;
}

const Transform aimed_poses[] = {
    {}, at({1e5, 0, -3e4}), at({3, 1, 4}, rotation_about({1, 2, 3}, 40))};

TEST(Rays, AimedAtEdgesAndCornersKeepTheirMedium) {
  const Shape shapes[] = {Box{{10, 10, 10}},
                          Sphere{5},
                          Tube{5, 10},
                          Tube{10, 10, 5},
                          Tube{10, 10, 0, 0, 90},
                          Tube{10, 10, 5, 45, 270},
                          Tube{10, 10, 0, 90, 180}};
  for (std::size_t i = 0; i < std::size(shapes); ++i) {
    for (const Form form : {Form::exact, Form::mesh}) {
      for (const Transform& pose : aimed_poses) {
        SCOPED_TRACE(testing::Message()
                     << i << ' ' << (form == Form::mesh) << ' ' << pose.position.x);
        AuditedScene arrangement(pose, 100);
        const std::uint32_t inside = arrangement.add(shapes[i], {}, form);
        for (const Source& source : lattice_beams()) arrangement.add_source(source);
        EXPECT_GT(arrangement.expect_no_faults().segments[inside], 100);
      }
    }
  }
}

TEST(Rays, AimedAtSharedEdgesAndCornersKeepTheirMedium) {
  for (const Form form : forms) {
    for (const Transform& pose : aimed_poses) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(form) << ' ' << pose.position.x);
      AuditedScene arrangement(pose, 100);
      arrangement.add(Box{{10, 10, 10}}, {}, form);
      for (int i = 0; i < 7; ++i) {
        const Vec3d corner = cast<double>(Vec3<int>{i % 2, i / 2 % 2, i / 4});
        arrangement.add(Box{{5, 5, 5}}, at(5.0 * corner - Vec3d{2.5, 2.5, 2.5}), form);
      }
      arrangement.add(Box{{5, 10, 5}}, at({7.5, 5, 2.5}), form);
      for (const Source& source : lattice_beams()) arrangement.add_source(source);
      // Rounded faces part and sink together. A beam that runs along them within their rounding
      // may take the medium of either side, or of the crack, but must not be lost.
      const Audit audit =
          form == Form::rounded ? arrangement.audit() : arrangement.expect_no_faults();
      EXPECT_EQ(audit.lost + audit.stuck, 0) << audit.first_fault;
    }
  }
}

TEST(Rays, AimedAtTheSeamsOfOpenSheetsNeitherLeakNorGetLost) {
  for (const Transform& pose : aimed_poses) {
    Experiment experiment;
    const std::uint32_t water = experiment.add(clear(1));
    const Rotation<double> turns[] = {{},
                                      rotation_about({1, 0, 0}, 90),
                                      rotation_about({1, 0, 0}, 180),
                                      rotation_about({1, 0, 0}, 270),
                                      rotation_about({0, 1, 0}, 90),
                                      rotation_about({0, 1, 0}, 270)};
    for (const Rotation<double>& turn : turns) {
      Item& wall = experiment.place(square(30), water, pose * at(turn * Vec3d{0, 0, 15}, turn),
                                    experiment.add(coating(0, 0.2, 0, 0.8)));
      std::get<Solid>(wall.content).outside = 0;
    }
    for (Source source : lattice_beams()) {
      source.position = pose.to_outer(source.position);
      source.direction = pose.rotation * *source.direction;
      experiment.sources.push_back(source);
    }
    const Result result = experiment.run();
    EXPECT_EQ(result.count(Process::surface_absorbed), result.totals.photons);
    EXPECT_EQ(result.source_materials, std::vector(experiment.sources.size(), water));
  }
}

TEST(Rays, ThroughAFoldInASheetCrossItOnce) {
  for (const double up : {-2e-9, 0.0, 2e-9}) {
    for (const double down : {-4e-9, -1e-9, 0.0, 4e-9}) {
      // Two more layers on the cube's top, one facing up and one down, joined at their rims.
      Mesh mesh = box_mesh({10, 10, 10});
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      for (const double z : {5 + up, 5 + down}) {
        mesh.vertices.insert(mesh.vertices.end(), {{-3, -3, z}, {3, -3, z}, {0, 3, z}});
      }
      mesh.triangles.push_back({first, first + 1, first + 2});
      mesh.triangles.push_back({first + 3, first + 5, first + 4});
      for (std::uint32_t i = 0; i < 3; ++i) {
        const std::uint32_t a = first + i, b = first + (i + 1) % 3;
        mesh.triangles.push_back({b, a, a + 3});
        mesh.triangles.push_back({b, a + 3, b + 3});
      }
      Experiment experiment;
      std::get<Solid>(experiment.place(mesh, experiment.add(clear(1))).content).outside = 0;
      Warnings warnings;
      EXPECT_TRUE(Scene(experiment.detector, {}, warnings).data().body(0).encloses());
      experiment.sources = {beam(1, {0.3, 0.1, 9}, {0, 0, -1}), beam(1, {0.3, 0.1, -9}, {0, 0, 1})};
      for (const PhotonState& state : experiment.run().final) {
        EXPECT_EQ(state.process, Process::escaped) << up << ' ' << down;
        EXPECT_EQ(state.material, 0U);
        EXPECT_EQ(state.steps, 3U);
      }
    }
  }
}

TEST(Rays, AimedAtWiresKeepTheirMedium) {
  for (const Transform& pose : aimed_poses) {
    for (const double angle : {0.0, 45.0}) {
      AuditedScene arrangement(pose, 100);
      Experiment& experiment = arrangement.experiment;
      const std::uint32_t glass = experiment.add(experiment.detector.materials[0]);
      experiment.place(Wires{10, 10, 1.25, 5, angle, angle == 0 ? 1.25 : 0}, glass, pose);
      for (const Source& source : lattice_beams()) arrangement.add_source(source);
      const Result result = experiment.run({false, true, true});
      EXPECT_EQ(result.count(Process::lost) + result.count(Process::step_limit), 0);
      for (std::size_t i = 1; i < result.points.size(); ++i) {
        const PhotonState &from = result.points[i - 1], &to = result.points[i];
        const Vec3d p = pose.to_local(0.5 * (from.position + to.position));
        const double across = angle == 0 ? p.y - 1.25 : (p.y - p.x) / std::sqrt(2);
        const double depth = std::min({5 - std::abs(p.x), 5 - std::abs(p.y),
                                       1.25 - std::hypot(std::remainder(across, 5), p.z)});
        if (to.steps == 0 || std::abs(depth) < 1e-5) continue;
        ASSERT_EQ(from.material, depth > 0 ? glass : 0) << angle << ' ' << pose.position.x;
      }
    }
  }
}

TEST(Distance, AScene100MetresOutGivesTheSameHistories) {
  const auto run = [](const Vec3d& offset) {
    AuditedScene scene(at(offset, rotation_about({1, 2, 3}, 40)));
    scene.add(Box{{20, 20, 20}}, {}, Form::mesh);
    scene.add(Tube{4, 20}, at({5, 0, 0}));
    scene.add(Box{{20, 20, 150e-6}}, at({0, 0, 10 + 75e-6}));
    scene.experiment.place(Sphere{30}, 0, at(offset), scene.experiment.add(coating(0, 1)));
    scene.add_source(point(5000, {-3, 1, 2}));
    return scene.experiment.run();
  };
  const Vec3d offset{0, 6e4, -8e4};
  const Result here = run({}), there = run(offset);
  // Rounding may tip the odd choice between reflection and refraction, but no more.
  int different = 0;
  for (std::size_t i = 0; i < here.final.size(); ++i) {
    const PhotonState &a = here.final[i], &b = there.final[i];
    const bool alike = a.steps == b.steps && a.flags == b.flags && a.material == b.material &&
                       norm(b.position - offset - a.position) < 0.05;
    different += alike ? 0 : 1;
  }
  EXPECT_LE(different, 5);
  EXPECT_EQ(there.count(Process::lost), 0);
}

}  // namespace
}  // namespace aktis::test
