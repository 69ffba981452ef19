// A small loop round an open edge leads from one side of a sheet to the other. If it meets no
// face, nothing parts the sheet's two media there.
#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/topology.hpp"

namespace aktis::check {
namespace {

/// The middle of an open edge, with unit vectors across it.
struct Rim {
  Vec3d point, normal, outward;
  double length;
  double breadth;  ///< of its triangle

  Rim placed(const Transform& t) const {
    return {t.to_outer(point), t.rotation * normal, t.rotation * outward, length, breadth};
  }
  /// A corner of a loop. They are skewed, so that none lies on a face that is flat or square here.
  Vec3d at(double out, double up) const {
    return fma(out + 0.137 * up, outward, fma(up + (out > 0 ? 0.291 * out : 0), normal, point));
  }
};

std::vector<Rim> rims_of(const Mesh& mesh) {
  std::vector<Rim> rims;
  EdgeTable(mesh).for_each([&](const Edge& edge) {
    if (edge.size() != 1) return;
    const TriangleIndices& t = mesh.triangles[edge.first->triangle];
    const Vec3d normal =
        Triangle{{mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]}}.normal();
    const Vec3d& low = mesh.vertices[edge.first->low];
    const Vec3d& high = mesh.vertices[edge.first->high];
    const Vec3d along = edge.first->forward ? high - low : low - high;
    if (norm(normal) == 0) return;
    rims.push_back({0.5 * (low + high), normalized(normal), normalized(cross(along, normal)),
                    norm(along), norm(normal) / norm(along)});
  });
  return rims;
}

/// A place where the loop went round.
struct Opening {
  std::uint32_t placed;
  Rim rim;
  bool lit;
  std::optional<double> width{};  ///< if it is a gap in something that nearly closes
};

class RimCheck {
 public:
  RimCheck(const Subject& subject, const Reach& reach)
      : subject_(subject), scene_(subject.scene), reach_(reach), tracer_(scene_) {}

  /// Tries up to `most` edges of the first copy, and one edge each of up to `most` others.
  void check(const Copies& copies, std::size_t most, std::vector<Flaw>& flaws, Findings& findings) {
    const Mesh& mesh = *subject_.mesh(copies[0]);
    const std::vector<Rim> rims = rims_of(mesh);
    if (rims.empty()) return;
    std::vector<Opening> openings;
    const auto try_rim = [&](std::uint32_t placed, const Rim& local) {
      const Rim rim = local.placed(scene_.expansion.to_world(placed));
      if (const auto lit = goes_round(placed, rim)) openings.push_back({placed, rim, *lit});
    };
    const std::size_t tried = std::min(most, rims.size());
    for (std::size_t i = 0; i < tried; ++i) try_rim(copies[0], rims[scattered(i, rims.size())]);
    double length = 0;
    for (const Opening& opening : openings) length += opening.rim.length;
    length *= static_cast<double>(rims.size()) / static_cast<double>(tried);
    // The other copies are likely to be open where the first is.
    const Transform to_first = inverse(scene_.expansion.to_world(copies[0]));
    const std::optional<Rim> known =
        openings.empty() ? std::nullopt : std::optional(openings[0].rim.placed(to_first));
    const std::size_t others = std::min(most, copies.size()) - 1;
    const std::size_t in_first = openings.size();
    for (std::size_t i = 1; i <= others; ++i) {
      try_rim(copies[scattered(i, copies.size())], known ? *known : tracer_.any_of(rims));
    }
    if (openings.empty()) return;

    const std::size_t open = openings.size() - in_first + (known ? 1 : 0);
    const Opening worst = widest(std::move(openings));
    const bool tiny = worst.width && *worst.width * std::max(length, worst.rim.length) <
                                         hairline * hairline * area(mesh);
    Finding finding = describe(worst, tiny);
    finding.count = open * copies.size() / (others + 1);
    if (tiny) return findings.push_back(std::move(finding));
    flaws.push_back({worst.placed, std::move(finding)});
  }

 private:
  /// Narrower cracks are rounding.
  double least_radius(std::uint32_t placed) const {
    return 16 * std::max({scene_.body(placed).rounding(), scene_.least_tolerance,
                          scene_.nesting.solids[placed].tolerance});
  }

  /// The flight that ends the way through `points`: the first that meets a face, or the last.
  Flight follow(const Rim& rim, std::initializer_list<Vec3d> points) {
    Flight flight;
    flight.start = tracer_.arrive(*points.begin(), cast<float>(-rim.normal));
    for (const Vec3d* point = points.begin() + 1; point != points.end(); ++point) {
      const Place place = flight.before();
      const Vec3d step = *point - place.position;
      flight = tracer_.fly(place, cast<float>(normalized(step)), norm(step));
      if (flight.meets_face()) break;
    }
    return flight;
  }

  /// If the loop is free: whether light may be there.
  std::optional<bool> goes_round(std::uint32_t placed, const Rim& rim) {
    const double r = least_radius(placed);
    const double back = std::min(r, rim.breadth / 4);
    const Flight last = follow(rim, {rim.at(-back, r / 16), rim.at(0, r), rim.at(r, 0),
                                     rim.at(0, -r), rim.at(-back, -r / 16)});
    if (last.meets_face()) return {};
    const Colours& colours = reach_.in_volume[last.start.volume];
    const Solid& solid = scene_.solid(placed);
    const std::uint32_t medium = scene_.tables.volumes[last.start.volume].medium;
    // An edge may be buried in a wall.
    const bool buried = medium != solid.inside && medium != *solid.outside &&
                        subject_.palette.least_loss(medium, colours) > opaque_depth;
    return colours.any() && !buried;
  }

  /// Widens the loop until it meets the other side of the gap.
  std::optional<double> gap_width(std::uint32_t placed, const Rim& rim) {
    const Solid& solid = scene_.solid(placed);
    const double size = norm(scene_.body(placed).bounds().size());
    for (int doublings = 1;; ++doublings) {
      const double r = std::ldexp(least_radius(placed), doublings);
      if (r > size / 4) return {};
      const Flight last = follow(rim, {rim.at(0, r), rim.at(r, 0), rim.at(0, -r)});
      if (!last.meets_face() || last.crossing.solid == none) continue;
      const Solid& other = scene_.solid(last.crossing.solid);
      const bool is_mate = other.outside && std::minmax(other.inside, *other.outside) ==
                                                std::minmax(solid.inside, *solid.outside);
      return is_mate || r < size / 100 ? std::optional(r) : std::nullopt;
    }
  }

  /// Measures the longest few edges, those in the light first.
  Opening widest(std::vector<Opening> openings) {
    constexpr std::size_t most = 16;
    std::stable_sort(openings.begin(), openings.end(), [](const Opening& a, const Opening& b) {
      return std::pair(a.lit, a.rim.length) > std::pair(b.lit, b.rim.length);
    });
    Opening worst = openings[0];
    for (std::size_t i = 0; i < std::min(most, openings.size()); ++i) {
      Opening& opening = openings[i];
      if (opening.lit != worst.lit || opening.rim.length < openings[0].rim.length / 10) break;
      opening.width = gap_width(opening.placed, opening.rim);
      if (opening.width > worst.width) worst = opening;
    }
    return worst;
  }

  Finding describe(const Opening& opening, bool tiny) const {
    const Solid& solid = scene_.solid(opening.placed);
    return about(scene_.expansion, opening.placed, opening.rim.point,
                 {fault_if(opening.lit && opening.width && !tiny), Kind::hole, "",
                  (opening.width
                       ? "leaves a gap, of the order of " + rounded(*opening.width) + " mm, through"
                       : "has an open edge, round") +
                      " which " + subject_.medium_name(solid.inside) + " runs into " +
                      subject_.medium_name(*solid.outside) +
                      (tiny          ? "; it is less than a millionth of the sheet's area"
                       : opening.lit ? "; light that goes there is in the wrong medium"
                                     : "; no light gets there"),
                  tiny ? "Close the mesh there, if so few lost photons matter."
                       : "Close the mesh, or extend it to the next face. A sheet that stands free "
                         "needs the same "
                         "medium on both sides."});
  }

  const Subject& subject_;
  const SceneData& scene_;
  const Reach& reach_;
  Tracer tracer_;
};

}  // namespace

void check_rims(const Subject& subject, const Reach& reach, std::vector<Flaw>& flaws,
                Findings& findings) {
  std::vector<const Copies*> sheets;
  for (const Copies& copies : subject.items) {
    if (subject.parts_media(copies[0]) && subject.mesh(copies[0]) != nullptr) {
      sheets.push_back(&copies);
    }
  }
  RimCheck rims(subject, reach);
  for (const Copies* copies : sheets) {
    rims.check(*copies, std::max<std::size_t>(8, 8192 / sheets.size()), flaws, findings);
  }
}

}  // namespace aktis::check
