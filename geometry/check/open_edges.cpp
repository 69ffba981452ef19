// Finds the open edges of sheets round which one medium runs into the other. A small loop round an
// open edge leads from one side of the sheet to the other. If it meets no face, nothing divides the
// sheet's two media there.
#include <fmt/format.h>

#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"
#include "geometry/mesh/topology.hpp"

namespace aktis::check {
namespace {

/// A corner of a loop round the edge. The axes are skewed, so that no corner lies on a face that is
/// parallel or perpendicular to the sheet.
Vec3d loop_corner(const OpenEdge& edge, double out, double up) {
  return fma(out + 0.137 * up, edge.outward,
             fma(up + (out > 0 ? 0.291 * out : 0), edge.normal, edge.point));
}

/// An open edge round which a loop met no face.
struct Opening {
  std::uint32_t placed;
  OpenEdge edge;
  bool lit;
  std::optional<double> width{};  ///< if it is a gap in something that nearly closes
};

class OpenEdgeCheck {
 public:
  OpenEdgeCheck(const CheckContext& context, const Reachability& reach)
      : context_(context), scene_(context.scene), reach_(reach), tracer_(scene_) {}

  /// Tries up to `max_edges` edges of the first copy, and one edge of as many other copies.
  void check(const Copies& copies, std::size_t max_edges, std::vector<SheetDefect>& defects,
             Findings& findings) {
    const Shape& shape = scene_.detector.shapes[scene_.solid(copies[0]).shape];
    const std::vector<OpenEdge> edges = open_edges_of(shape);
    if (edges.empty()) return;
    std::vector<Opening> openings;
    const auto try_edge = [&](std::uint32_t placed, const OpenEdge& local) {
      const OpenEdge edge = local.placed(scene_.expansion.to_world(placed));
      if (const auto lit = trace_loop(placed, edge)) openings.push_back({placed, edge, *lit});
    };
    const std::size_t tried = std::min(max_edges, edges.size());
    for (std::size_t i = 0; i < tried; ++i)
      try_edge(copies[0], edges[permuted_index(i, edges.size())]);
    double length = 0;
    for (const Opening& opening : openings) length += opening.edge.length;
    length *= static_cast<double>(edges.size()) / static_cast<double>(tried);
    // The other copies are likely to be open where the first is.
    const Transform to_first = inverse(scene_.expansion.to_world(copies[0]));
    const std::optional<OpenEdge> known =
        openings.empty() ? std::nullopt : std::optional(openings[0].edge.placed(to_first));
    const std::size_t others = std::min(max_edges, copies.size()) - 1;
    const std::size_t in_first = openings.size();
    for (std::size_t i = 1; i <= others; ++i) {
      try_edge(copies[permuted_index(i, copies.size())], known ? *known : tracer_.choose(edges));
    }
    if (openings.empty()) return;

    const std::size_t open = openings.size() - in_first + (known ? 1 : 0);
    const Opening worst = widest(std::move(openings));
    const bool tiny =
        worst.width && *worst.width * std::max(length, worst.edge.length) <
                           negligible_size * negligible_size * area(tessellate(shape));
    Finding finding = describe(worst, tiny);
    finding.count = open * copies.size() / (others + 1);
    if (tiny) return findings.push_back(std::move(finding));
    defects.push_back({worst.placed, std::move(finding)});
  }

 private:
  /// The radius of the smallest loop. Narrower cracks are put down to rounding.
  double least_radius(std::uint32_t placed) const {
    return 16 * std::max({scene_.body(placed).rounding(), scene_.least_tolerance,
                          scene_.nesting.solids[placed].tolerance});
  }

  /// Traces the polyline through `points`. Returns its first segment that meets a face, or its
  /// last.
  TracedSegment follow(const OpenEdge& edge, std::initializer_list<Vec3d> points) {
    TracedSegment segment;
    segment.start = tracer_.arrive(*points.begin(), cast<float>(-edge.normal));
    for (const Vec3d* point = points.begin() + 1; point != points.end(); ++point) {
      const RayState state = segment.before();
      const Vec3d step = *point - state.position;
      segment = tracer_.trace(state, cast<float>(normalized(step)), norm(step));
      if (segment.meets_face()) break;
    }
    return segment;
  }

  /// Nothing if the loop meets a face; otherwise, whether light may get there.
  std::optional<bool> trace_loop(std::uint32_t placed, const OpenEdge& edge) {
    const double r = least_radius(placed);
    const double back = std::min(r, edge.breadth / 4);
    const TracedSegment last = follow(
        edge, {loop_corner(edge, -back, r / 16), loop_corner(edge, 0, r), loop_corner(edge, r, 0),
               loop_corner(edge, 0, -r), loop_corner(edge, -back, -r / 16)});
    if (last.meets_face()) return {};
    const WavelengthSet& light = reach_.in_volume[last.start.volume];
    const Solid& solid = scene_.solid(placed);
    const std::uint32_t medium = scene_.tables.volumes[last.start.volume].medium;
    // An edge may be buried in a wall.
    const bool buried = medium != solid.inside && medium != *solid.outside &&
                        context_.grid.least_loss(medium, light) > opaque_depth;
    return light.any() && !buried;
  }

  /// Widens the loop until it meets the other side of the gap.
  std::optional<double> gap_width(std::uint32_t placed, const OpenEdge& edge) {
    const Solid& solid = scene_.solid(placed);
    const double size = norm(scene_.body(placed).bounds().size());
    for (int doublings = 1;; ++doublings) {
      const double r = std::ldexp(least_radius(placed), doublings);
      if (r > size / 4) return {};
      const TracedSegment last = follow(
          edge, {loop_corner(edge, 0, r), loop_corner(edge, r, 0), loop_corner(edge, 0, -r)});
      if (!last.meets_face() || last.crossing.solid == none) continue;
      const Solid& other = scene_.solid(last.crossing.solid);
      const bool same_media = other.outside && std::minmax(other.inside, *other.outside) ==
                                                   std::minmax(solid.inside, *solid.outside);
      return same_media || r < size / 100 ? std::optional(r) : std::nullopt;
    }
  }

  /// Measures the longest few edges, those in the light first.
  Opening widest(std::vector<Opening> openings) {
    constexpr std::size_t max_edges = 16;
    std::stable_sort(openings.begin(), openings.end(), [](const Opening& a, const Opening& b) {
      return std::pair(a.lit, a.edge.length) > std::pair(b.lit, b.edge.length);
    });
    Opening worst = openings[0];
    for (std::size_t i = 0; i < std::min(max_edges, openings.size()); ++i) {
      Opening& opening = openings[i];
      if (opening.lit != worst.lit || opening.edge.length < openings[0].edge.length / 10) break;
      opening.width = gap_width(opening.placed, opening.edge);
      if (opening.width > worst.width) worst = opening;
    }
    return worst;
  }

  Finding describe(const Opening& opening, bool tiny) const {
    const Solid& solid = scene_.solid(opening.placed);
    const std::string message = fmt::format(
        "{} which {} runs into {}; {}",
        opening.width
            ? fmt::format("leaves a gap, of the order of {:.3g} mm, through", *opening.width)
            : "has an open edge, round",
        context_.medium_name(solid.inside), context_.medium_name(*solid.outside),
        tiny          ? "it is less than a millionth of the sheet's area"
        : opening.lit ? "light that goes there is in the wrong medium"
                      : "no light gets there");
    return finding_about(scene_.expansion, opening.placed, opening.edge.point,
                         {fault_if(opening.lit && opening.width && !tiny), Kind::hole, message,
                          tiny ? "Close the sheet there, if so few lost photons matter."
                               : "Close the sheet, or extend it to the next face. A sheet that "
                                 "stands free needs the same medium on both sides."});
  }

  const CheckContext& context_;
  const SceneData& scene_;
  const Reachability& reach_;
  RayTracer tracer_;
};

}  // namespace

void check_open_edges(const CheckContext& context, const Reachability& reach,
                      std::vector<SheetDefect>& defects, Findings& findings) {
  std::vector<const Copies*> sheets;
  for (const Copies& copies : context.items) {
    const bool may_be_open = context.mesh(copies[0]) || context.exact_sheet(copies[0]);
    if (context.divides_media(copies[0]) && may_be_open) {
      sheets.push_back(&copies);
    }
  }
  OpenEdgeCheck loops(context, reach);
  for (const Copies* copies : sheets) {
    loops.check(*copies, std::max<std::size_t>(8, 8192 / sheets.size()), defects, findings);
  }
}

}  // namespace aktis::check
