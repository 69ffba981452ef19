#include "tests/support/audited_scene.hpp"

#include <fmt/format.h>

#include <gtest/gtest.h>

#include <utility>

#include "geometry/mesh/repair.hpp"
#include "geometry/scene/placement/expansion.hpp"
#include "geometry/shapes/faces/boundary.hpp"

namespace aktis::test {
namespace {

double depth(const Box& box, const Vec3d& p) {
  return std::min({box.size.x / 2 - std::abs(p.x), box.size.y / 2 - std::abs(p.y),
                   box.size.z / 2 - std::abs(p.z)});
}

double depth(const Tube& tube, const Vec3d& p) {
  const double r = std::hypot(p.x, p.y);
  double result = std::min(tube.height / 2 - std::abs(p.z), tube.radius - r);
  if (tube.inner_radius > 0) result = std::min(result, r - tube.inner_radius);
  if (tube.sweep_angle == 360) return result;
  const double middle = tube.start_angle + tube.sweep_angle / 2;
  const double spare = tube.sweep_angle / 2 -
                       std::abs(std::remainder(std::atan2(p.y, p.x) * 180 / pi - middle, 360));
  return std::min(result, r * std::sin(std::clamp(spare, -90.0, 90.0) * pi / 180));
}

double depth(const Shape& shape, const Vec3d& p) {
  if (const auto* box = std::get_if<Box>(&shape)) return depth(*box, p);
  if (const auto* tube = std::get_if<Tube>(&shape)) return depth(*tube, p);
  return std::get<Sphere>(shape).radius - norm(p);
}

double volume(const Shape& shape) {
  if (const auto* box = std::get_if<Box>(&shape)) return box->size.x * box->size.y * box->size.z;
  if (const auto* t = std::get_if<Tube>(&shape)) {
    return pi * (t->radius * t->radius - t->inner_radius * t->inner_radius) * t->height *
           t->sweep_angle / 360;
  }
  return 4 * pi / 3 * std::pow(std::get<Sphere>(shape).radius, 3);
}

Material cloudy(double index, double scattering_length) {
  Material material = clear(index);
  material.rayleigh_length = Curve::constant(scattering_length);
  material.absorption_length = Curve::constant(5 * scattering_length);
  return material;
}

}  // namespace

Mesh box_mesh(const Vec3d& size, int cells) {
  Mesh mesh;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2, side = face % 2;
    for (int cell = 0; cell < cells * cells; ++cell) {
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      for (int corner = 0; corner < 4; ++corner) {
        const int turn = ((side == 1 ? corner : 3 - corner) + cell + face) % 4;
        const int u = cell % cells + (turn == 1 || turn == 2 ? 1 : 0), v = cell / cells + turn / 2;
        std::array<double, 3> p{};
        p[axis] = side;
        p[(axis + 1) % 3] = static_cast<double>(u) / cells;
        p[(axis + 2) % 3] = static_cast<double>(v) / cells;
        mesh.vertices.push_back(
            {(p[0] - 0.5) * size.x, (p[1] - 0.5) * size.y, (p[2] - 0.5) * size.z});
      }
      mesh.triangles.push_back({first, first + 1, first + 2});
      mesh.triangles.push_back({first, first + 2, first + 3});
    }
  }
  weld_equal_vertices(mesh);
  return mesh;
}

Mesh square(double side) {
  const double h = side / 2;
  return {{{-h, -h, 0}, {h, -h, 0}, {h, h, 0}, {-h, h, 0}}, {{0, 1, 2}, {0, 2, 3}}};
}

void append(Mesh& mesh, const Mesh& piece, const Transform& placement) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const Vec3d& vertex : piece.vertices) mesh.vertices.push_back(placement.to_outer(vertex));
  for (const auto& [a, b, c] : piece.triangles) {
    mesh.triangles.push_back({first + a, first + b, first + c});
  }
  mesh.facet_error = std::max(mesh.facet_error, piece.facet_error);
}

void round_to_float(Mesh& mesh) {
  for (Vec3d& vertex : mesh.vertices) {
    // Through memory, so that no compiler folds the two conversions away.
    const volatile auto x = static_cast<float>(vertex.x), y = static_cast<float>(vertex.y),
                        z = static_cast<float>(vertex.z);
    vertex = {x, y, z};
    mesh.rounding = std::max(mesh.rounding, 0x1p-24 * norm(vertex));
  }
  mesh.relative_rounding = 0x1p-24;
  mesh.least_rounding_share = 0;
}

Mesh as_file(const Mesh& mesh, const Transform& placement) {
  Mesh file;
  append(file, mesh, placement);
  round_to_float(file);
  file.facet_error = 0;
  file.imported = true;
  return file;
}

Mesh inverted(Mesh mesh) {
  for (TriangleIndices& triangle : mesh.triangles) std::swap(triangle[0], triangle[1]);
  return mesh;
}

Figure figure(const Shape& shape, const Transform& placement) {
  CsgNode tree = as_operand(shape);
  tree.placement = to_affine(placement) * tree.placement;
  return {tree, [=](const Vec3d& p) { return depth(shape, placement.to_local(p)); }};
}

Figure cone(double bottom_radius, double top_radius, double height) {
  const double h = height / 2, slope = (top_radius - bottom_radius) / height;
  const Contour profile = polygon({{0, -h}, {bottom_radius, -h}, {top_radius, h}, {0, h}});
  return {{Revolved{{profile}}}, [=](const Vec3d& p) {
            const double spare = bottom_radius + slope * (p.z + h) - std::hypot(p.x, p.y);
            return std::min(h - std::abs(p.z), spare / std::hypot(1, slope));
          }};
}

Figure torus(double radius, double tube_radius) {
  const Point2 start{radius + tube_radius, 0};
  const Arc circle = elliptic_arc(start, start, {radius, 0}, {tube_radius, tube_radius}, true);
  return {{Revolved{{{circle}}}}, [=](const Vec3d& p) {
            return tube_radius - std::hypot(std::hypot(p.x, p.y) - radius, p.z);
          }};
}

Figure ellipsoid(const Vec3d& semi_axes) {
  const Vec3d a = semi_axes;
  CsgNode tree = as_operand(Sphere{1});
  tree.placement = scaling(a.x, a.y, a.z) * tree.placement;
  return {tree, [a](const Vec3d& p) {
            return (1 - norm(Vec3d{p.x / a.x, p.y / a.y, p.z / a.z})) * std::min({a.x, a.y, a.z});
          }};
}

Figure combined(Operation operation, const Figure& first, const Figure& second) {
  return {{Boolean{operation, {first.tree, second.tree}}},
          [operation, a = first.depth, b = second.depth](const Vec3d& p) {
            if (operation == Operation::unite) return std::max(a(p), b(p));
            return std::min(a(p), operation == Operation::subtract ? -b(p) : b(p));
          }};
}

AuditedScene::AuditedScene(const Transform& pose, double scattering_length)
    : experiment(cloudy(1, scattering_length)),
      pose_(pose),
      glass_(cloudy(1.5, scattering_length)) {
  experiment.settings.max_steps = 100'000;
}

std::uint32_t AuditedScene::place(Shape shape, const Transform& placement, Form form,
                                  Region region) {
  Transform to_world = pose_ * placement;
  if (auto* mesh = std::get_if<Mesh>(&shape)) {
    const double facet_error = mesh->facet_error;
    if (form != Form::mesh) *mesh = as_file(*mesh, std::exchange(to_world, {}));
    if (form == Form::rounded) mesh->facet_error = facet_error;
    region.uncertainty += 32 * mesh->rounding + 8 * facet_error;
  }
  region.material = experiment.add(glass_);
  experiment.place(std::move(shape), region.material, to_world);
  regions_.push_back(region);
  return region.material;
}

std::uint32_t AuditedScene::add(const Shape& shape, const Transform& placement, Form form,
                                int segments) {
  Shape real = shape;
  if (form != Form::exact) {
    const auto* box = std::get_if<Box>(&shape);
    real = box != nullptr ? box_mesh(box->size, 1 + static_cast<int>(regions_.size() % 3))
                          : tessellate(shape, segments);
  }
  const auto formula = [shape, to_world = pose_ * placement](const Vec3d& p) {
    return depth(shape, to_world.to_local(p));
  };
  return place(real, placement, form, {formula, volume(shape), 1e-5, 0});
}

std::uint32_t AuditedScene::add(const Figure& figure, const Transform& placement) {
  const CsgSolid solid(figure.tree);
  const auto formula = [of = figure.depth, to_world = pose_ * placement](const Vec3d& p) {
    return of(to_world.to_local(p));
  };
  return place(solid, placement, Form::exact, {formula, solid.boundary().volume(), 1e-5, 0});
}

std::uint32_t AuditedScene::add_ball_of_sheets(double radius, const Transform& placement,
                                               bool solid) {
  const Transform to_world = pose_ * placement;
  const std::uint32_t outside = material_at(to_world.position).first;
  const std::uint32_t inside = add(Sphere{radius}, placement);
  if (!solid) experiment.detector.items.pop_back();
  const Point2 equator{radius, 0}, axes{radius, radius};
  for (const Arc& arc : {elliptic_arc({0, -radius}, equator, {}, axes, true),
                         elliptic_arc(equator, {0, radius}, {}, axes, true)}) {
    const CsgSolid half({Revolved{{{arc}}, {}, true}});
    Item& item = experiment.place(half, inside, to_world, experiment.add(coating(0, 0, 0, 0.5)));
    std::get<Solid>(item.content).outside = outside;
  }
  return inside;
}

std::uint32_t AuditedScene::add_bodies(const std::vector<std::pair<Vec3d, Vec3d>>& boxes,
                                       Form form) {
  Mesh mesh;
  double total = 0;
  int count = 0;
  for (const auto& [size, centre] : boxes) {
    append(mesh, box_mesh(size, 1 + count++ % 3), at(centre));
    total += volume(Box{size});
  }
  weld_equal_vertices(mesh);
  const auto formula = [boxes, pose = pose_](const Vec3d& p) {
    double deepest = -1e300;
    for (const auto& [size, centre] : boxes) {
      deepest = std::max(deepest, depth(Box{size}, pose.to_local(p) - centre));
    }
    return deepest;
  };
  return place(mesh, {}, form, {formula, total, 1e-5, 0});
}

void AuditedScene::add_source(Source source) {
  source.position = pose_.to_outer(source.position);
  if (source.direction) source.direction = pose_.rotation * *source.direction;
  experiment.sources.push_back(source);
}

std::pair<std::uint32_t, bool> AuditedScene::material_at(const Vec3d& point) const {
  const Region* smallest = nullptr;
  bool sure = true;
  for (const Region& region : regions_) {
    const double d = region.depth(point);
    sure = sure && std::abs(d) > region.uncertainty;
    if (d > 0 && (smallest == nullptr || region.volume <= smallest->volume)) smallest = &region;
  }
  return {smallest != nullptr ? smallest->material : 0, sure};
}

bool AuditedScene::index_changes_near(const PhotonState& from, const Vec3d& point) const {
  const auto differs = [&](const Vec3d& p) {
    return (material_at(p).first == 0) != (from.material == 0);
  };
  double uncertainty = 0;
  for (const Region& region : regions_) {
    if (std::abs(region.depth(point)) < region.uncertainty)
      uncertainty = std::max(uncertainty, region.uncertainty);
  }
  // Ahead, until clear of all faces; then all round, for a ray that only clips a corner. A grazing
  // photon stops up to 2^-20 of the scene's extent before its face.
  const double stopping_distance = 0x1p-19 * norm(point);
  for (int doubling = 0; doubling < 32; ++doubling) {
    const double distance = std::ldexp(1e-9, doubling);
    const Vec3d ahead = fma(distance, cast<double>(from.direction), point);
    if (differs(ahead)) return true;
    if (distance > stopping_distance && material_at(ahead).second) break;
  }
  Rng rng(1);
  for (int i = 0; i < 200; ++i) {
    if (differs(point + rng.within(uncertainty))) return true;
  }
  return false;
}

void AuditedScene::audit_segment(const PhotonState& from, const PhotonState& to,
                                 Audit& audit) const {
  const auto fault = [&](std::uint64_t& count, const std::string& what) {
    ++count;
    if (!audit.first_fault.empty()) return;
    audit.first_fault = fmt::format("{} in material {} from {} to {}, step {}", what, from.material,
                                    position_text(pose_.to_local(from.position)),
                                    position_text(pose_.to_local(to.position)), to.steps);
  };
  ++audit.segments[from.material];
  for (const double part : {0.03, 0.5, 0.97}) {
    const auto [material, sure] =
        material_at(fma(part, to.position - from.position, from.position));
    if (sure && material != from.material) {
      fault(audit.wrong_medium, fmt::format("a segment through {}", material));
      break;
    }
  }
  if (to.process == Process::lost) fault(audit.lost, "lost");
  if (to.process == Process::step_limit) fault(audit.stuck, "stuck");
  const bool bent = to.process == Process::fresnel_reflected || to.process == Process::refracted ||
                    to.process == Process::total_internal;
  if (bent && !index_changes_near(from, to.position)) fault(audit.phantom, "a phantom gap");
}

Audit AuditedScene::audit() const {
  const Result result = experiment.run({false, true, true});
  Audit audit;
  audit.warnings = result.warnings;
  audit.segments.resize(experiment.detector.materials.size());
  for (std::size_t i = 1; i < result.points.size(); ++i) {
    if (result.points[i].steps > 0) audit_segment(result.points[i - 1], result.points[i], audit);
  }
  return audit;
}

Audit AuditedScene::expect_no_faults(bool overlaps) const {
  Audit result = audit();
  EXPECT_EQ(result.first_fault, "")
      << result.lost << " lost, " << result.stuck << " stuck, " << result.wrong_medium
      << " in a wrong medium, " << result.phantom << " bent by no interface";
  if (!overlaps) {
    EXPECT_EQ(result.warnings, Warnings{});
  }
  return result;
}

}  // namespace aktis::test
