// Gives each face in contact its part in the contact tolerance, so that navigation can decide for
// each pair of faces whether they coincide.
#include <map>
#include <set>

#include "geometry/scene/build_steps.hpp"

namespace aktis {
namespace {

/// The least that a file's rounding is taken to be at a small coordinate, in mm. It is that of a
/// float of 256 mm, and covers an exporter that moves its parts about in float.
constexpr double exporter_rounding = 0x1p-16;

/// Whether a coordinate looks like the difference of two floats as large as the mesh: a whole
/// number of their steps, but no round figure.
bool is_difference_of_floats(double coordinate, double rounding) {
  const auto is_multiple = [&](double step) {
    return std::abs(std::remainder(coordinate, step)) <= 1e-6 * rounding;
  };
  return rounding > 4 * exporter_rounding && is_multiple(rounding) && !is_multiple(64 * rounding);
}

/// How far storage may have moved a triangle along its normal. If it is perpendicular to an axis,
/// only that coordinate counts.
double rounding_along_normal(const Mesh& mesh, const Triangle& triangle) {
  for (int axis = 0; axis < 3; ++axis) {
    const double at = triangle.corner[0][axis];
    if (triangle.corner[1][axis] != at || triangle.corner[2][axis] != at ||
        is_difference_of_floats(at, mesh.rounding)) {
      continue;
    }
    return std::min(mesh.rounding,
                    std::max({exporter_rounding, mesh.relative_rounding * std::abs(at),
                              mesh.least_rounding_share * mesh.rounding}));
  }
  return mesh.rounding;
}

/// By FaceHit::number, or just one if all faces are alike.
std::vector<FaceTolerance> tolerances_of(const Body& body, double least_tolerance,
                                         const std::set<FacetAllowances>& allowances) {
  const auto with_rounding = [&](double rounding) {
    // Two walls of one mesh coincide within its wall tolerance.
    const double for_walls = body.has_bodies() ? body.wall_tolerance() - 8 * body.rounding() : 0;
    return FaceTolerance{static_cast<float>(0.5 * (least_tolerance + for_walls) + 4 * rounding), 0,
                         body.is_mesh() || body.facet_error() > 0};
  };
  const auto* mesh = std::get_if<Mesh>(&body.shape());
  const bool varies = mesh != nullptr && mesh->rounding > exporter_rounding &&
                      mesh->least_rounding_share < 1 && !body.has_folds();
  if (!varies && allowances.empty()) return {with_rounding(body.rounding())};

  std::vector<FaceTolerance> faces(
      body.primitive() ? body.primitive()->face_count() : 2 * body.leaves().leaves(),
      with_rounding(body.rounding()));
  for (std::uint32_t pair = 0; varies && pair < body.leaves().leaves(); ++pair) {
    for (int half = 0; half < body.triangle_count(pair); ++half)
      faces[2 * pair + half] =
          with_rounding(rounding_along_normal(*mesh, body.triangle(pair, half)));
  }
  for (const FacetAllowances& list : allowances) {
    for (const auto& [face, distance] : *list)
      faces.at(face).facet_allowance = std::max(faces.at(face).facet_allowance, distance);
  }
  return faces;
}

}  // namespace

void assign_face_tolerances(SceneData& scene) {
  // The copies of a shape share two lists: one for those that have allowances, and one for the
  // rest.
  struct Copies {
    std::vector<std::uint32_t> solids;
    std::set<FacetAllowances> allowances;
  };
  std::map<std::pair<std::uint32_t, bool>, Copies> groups;
  for (std::uint32_t i = 0; i < scene.nesting.solids.size(); ++i) {
    const Nesting::SolidInfo& solid = scene.nesting.solids[i];
    if (solid.tolerance == 0) continue;
    Copies& copies = groups[{scene.solid(i).shape, !solid.allowances.empty()}];
    copies.solids.push_back(i);
    copies.allowances.insert(solid.allowances.begin(), solid.allowances.end());
  }
  GeometryTables& tables = scene.tables;
  tables.solid_tolerances.resize(scene.nesting.solids.size());
  tables.face_tolerances.resize(1);  // for the solids that touch nothing
  for (const auto& [key, copies] : groups) {
    const std::vector<FaceTolerance> faces =
        tolerances_of(scene.bodies[key.first], scene.least_tolerance, copies.allowances);
    const auto first = static_cast<std::uint32_t>(tables.face_tolerances.size());
    for (const std::uint32_t solid : copies.solids)
      tables.solid_tolerances[solid] = {first, faces.size() > 1 ? 1U : 0U};
    tables.face_tolerances.insert(tables.face_tolerances.end(), faces.begin(), faces.end());
  }
}

}  // namespace aktis
