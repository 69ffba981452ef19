// The checks of single meshes and sheets, and of pairs of solids.
#include <fmt/format.h>

#include "geometry/bvh/bounds.hpp"
#include "geometry/check/context.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/topology.hpp"

namespace aktis::check {
namespace {

/// Makes findings about an item's mesh, at its first copy.
struct MeshReporter {
  const Expansion& expansion;
  const Copies& copies;

  Vec3d in_world(const Vec3d& local) const { return expansion.to_world(copies[0]).to_outer(local); }

  Finding at(const Vec3d& local, Finding finding) const {
    finding.count = copies.size();
    return finding_about(expansion, copies[0], in_world(local), std::move(finding));
  }

  /// Ends the message with the places of the longest few groups.
  Finding along(const std::vector<EdgeGroup>& groups, Finding finding) const {
    constexpr std::size_t most = 5;
    for (std::size_t i = 0; i < std::min(most, groups.size()); ++i) {
      finding.message += fmt::format("{} {}, {:.5g} mm long, at {}", i == 0 ? ':' : ';',
                                     counted(groups[i].edges, "edge"), groups[i].length,
                                     position_text(in_world(groups[i].position)));
    }
    if (groups.size() > most) finding.message += "; and " + counted(groups.size() - most, "other");
    return at(groups[0].position, std::move(finding));
  }
};

bool has_volume(const Mesh& mesh) {
  return signed_volume(mesh) > 1e-14 * area(mesh) * bounds_of(mesh.vertices).diagonal();
}

/// Closes each hole with a fan about its middle. A hole is a connected run of edges that are not
/// used equally often in both directions.
void cap(Mesh& mesh) {
  std::vector<std::array<std::uint32_t, 2>> missing;
  DisjointSets runs(mesh.vertices.size());
  EdgeTable(mesh).for_each([&](const Edge& edge) {
    const int balance = edge.balance();
    const std::uint32_t low = edge.first->low;
    const std::uint32_t high = edge.first->high;
    missing.insert(missing.end(), static_cast<std::size_t>(std::abs(balance)),
                   balance > 0 ? std::array{high, low} : std::array{low, high});
    if (balance != 0) runs.join(low, high);
  });
  std::map<std::uint32_t, std::vector<std::array<std::uint32_t, 2>>> by_run;
  for (const auto& edge : missing) by_run[runs.root(edge[0])].push_back(edge);
  for (const auto& [root, edges] : by_run) {
    Vec3d sum;
    for (const auto& edge : edges) {
      sum = sum + mesh.vertices[edge[0]];
      mesh.triangles.push_back(
          {edge[0], edge[1], static_cast<std::uint32_t>(mesh.vertices.size())});
    }
    mesh.vertices.push_back((1 / static_cast<double>(edges.size())) * sum);
  }
  weld_equal_vertices(mesh);
  drop_degenerate_triangles(mesh);
  orient_outwards(mesh);
}

void report_open_solid(const MeshReporter& report, const Mesh& mesh, const Topology& facts,
                       Findings& findings) {
  const std::string remedy = R"(Mend the mesh, or give "outside" to use it as a two-sided sheet.)";
  const auto add = [&](Kind kind, const std::string& what, const std::vector<EdgeGroup>& groups) {
    if (groups.empty()) return;
    findings.push_back(report.along(groups, {Severity::fault, kind, what, remedy}));
  };
  if (facts.closed) {
    findings.push_back(report.at(mesh.vertices[0],
                                 {Severity::fault, Kind::no_volume, "encloses no volume", remedy}));
    return;
  }
  add(Kind::hole, R"(has no "outside", but is open, with )" + counted(facts.holes.size(), "hole"),
      facts.holes);
  add(Kind::flipped_edges, "has edges at which no winding is consistent", facts.inconsistent);
  add(Kind::nonmanifold_edges, "has edges that more than two triangles share", facts.nonmanifold);
}

void leave_out(std::vector<Item>& items, const std::set<std::uint32_t>& shapes) {
  for (Item& item : items) {
    const auto* solid = std::get_if<Solid>(&item.content);
    if (solid && !solid->outside && shapes.count(solid->shape) > 0) item.placements.clear();
  }
}

/// `body` says which of the solid's bodies is wound inwards, if not all are.
Finding wound_inwards(const CheckContext& context, std::uint32_t placed,
                      const std::optional<std::string>& body = {}) {
  const Solid& solid = context.scene.solid(placed);
  const char* remedy = body ? "flip those normals" : R"(swap "inside" and "outside")";
  return {Severity::note, Kind::inside_out,
          fmt::format(R"({} filled with its "outside", {}, and not with {})",
                      body.value_or("is closed and wound inwards, so it is"),
                      context.medium_name(*solid.outside), context.medium_name(solid.inside)),
          context.exact_sheet(placed)
              ? fmt::format(R"(Reverse its profile, or {}.)", remedy)
              : fmt::format(R"(Leave out "outside", so that the winding does not matter, or {}.)",
                            remedy)};
}

/// Checks the winding of a closed mesh that has a medium on each side.
std::optional<Finding> inside_out(const CheckContext& context, const MeshReporter& report) {
  const Mesh& mesh = *context.mesh(report.copies[0]);
  Mesh outward = mesh;
  const std::size_t flipped = orient_outwards(outward);
  if (flipped == 0) return {};
  const TriangleIndices& first =
      *std::mismatch(mesh.triangles.begin(), mesh.triangles.end(), outward.triangles.begin()).first;
  std::optional<std::string> body;
  if (flipped < mesh.triangles.size()) {
    body = fmt::format("has a closed shell that is wound the wrong way ({}), so that body is",
                       counted(flipped, "triangle"));
  }
  return report.at(mesh.vertices[first[0]], wound_inwards(context, report.copies[0], body));
}

void check_mesh(const CheckContext& context, const Copies& copies, const Topology& facts,
                std::vector<SheetDefect>& defects, Findings& findings) {
  const MeshReporter report{context.scene.expansion, copies};
  const std::uint32_t placed = copies[0];
  const bool divides = context.divides_media(placed);
  const auto add = [&](Finding finding) {
    if (divides) return defects.push_back({placed, std::move(finding)});
    findings.push_back(std::move(finding));
  };
  if (!facts.inconsistent.empty()) {
    add(report.along(
        facts.inconsistent,
        {fault_if(divides), Kind::flipped_edges,
         std::string("has neighbouring triangles that face opposite ways, ") +
             (divides ? "so its two media swap" : "which is harmless within one medium"),
         R"(Make the normals consistent or, if it is closed, leave out "outside".)"}));
  }
  if (!facts.nonmanifold.empty()) {
    findings.push_back(report.along(
        facts.nonmanifold,
        {Severity::note, Kind::nonmanifold_edges, "has edges that more than two triangles share",
         "Nothing, if bodies are meant to touch there; otherwise remove the stray faces."}));
  }
  const std::optional<Vec3d>& crossing = context.scene.body(placed).self_crossing();
  if (crossing && (divides || !context.scene.solid(placed).outside)) {
    add(report.at(*crossing,
                  {Severity::fault, Kind::self_crossing,
                   context.scene.solid(placed).outside
                       ? "crosses itself, so light there takes the wrong medium or is lost"
                       : "crosses itself; it is taken as the union of its pieces, which is slow",
                   "Unite its bodies in the program that made the mesh."}));
  } else if (divides && facts.closed) {
    if (const auto finding = inside_out(context, report)) add(*finding);
  }
}

/// Checks the direction of the profile of an exact sheet that has a medium on each side.
void check_exact_sheet(const CheckContext& context, const Copies& copies,
                       std::vector<SheetDefect>& defects) {
  const std::uint32_t placed = copies[0];
  const Shape& shape = context.scene.detector.shapes[context.scene.solid(placed).shape];
  if (!open_edges_of(shape).empty() || signed_volume(tessellate(shape)) >= 0) return;
  const MeshReporter report{context.scene.expansion, copies};
  defects.push_back({placed, report.at(context.scene.body(placed).any_point().position,
                                       wound_inwards(context, placed))});
}

const char* overlap_remedy(const CheckContext& context, const Overlap& overlap) {
  if (overlap.protrudes) return "Move it, or enlarge its mother.";
  if (context.scene.detector.tree) return "Move or resize one of them, or place one in the other.";
  return context.item(overlap.smaller) == context.item(overlap.larger)
             ? "Space the copies farther apart. Are the placements and the mesh in their units?"
             : "Move or resize one of them, or subtract one from the other.";
}

}  // namespace

std::set<std::uint32_t> patch_open_solids(Detector& detector, Findings& findings) {
  if (detector.tree) return {};
  const Expansion expansion = expand(detector);
  std::map<std::uint32_t, std::vector<Copies>> users;
  for (Copies& copies : copies_by_item(expansion)) {
    const Solid& solid = *expansion.solids[copies[0]].solid;
    if (!solid.outside) users[solid.shape].push_back(std::move(copies));
  }
  std::set<std::uint32_t> patched, unusable;
  for (const auto& [shape, items] : users) {
    Mesh* mesh = std::get_if<Mesh>(&detector.shapes[shape]);
    if (mesh == nullptr) continue;
    const Topology facts = topology(*mesh);
    if (facts.closed && has_volume(*mesh)) continue;
    const std::size_t first = findings.size();
    for (const Copies& copies : items) {
      report_open_solid({expansion, copies}, *mesh, facts, findings);
    }
    Mesh capped = *mesh;
    cap(capped);
    const bool usable = !capped.triangles.empty() && topology(capped).closed && has_volume(capped);
    if (usable) *mesh = std::move(capped);
    (usable ? patched : unusable).insert(shape);
    for (std::size_t i = first; i < findings.size(); ++i) {
      findings[i].remedy +=
          usable ? " The other checks took it as closed." : " The other checks left it out.";
    }
  }
  leave_out(detector.items, unusable);
  for (Part& part : detector.parts) leave_out(part.items, unusable);
  return patched;
}

void check_meshes(const CheckContext& context, std::vector<SheetDefect>& defects,
                  Findings& findings) {
  std::map<const Mesh*, Topology> known;
  for (const Copies& copies : context.items) {
    if (context.exact_sheet(copies[0]) && context.divides_media(copies[0])) {
      check_exact_sheet(context, copies, defects);
    }
    const Mesh* mesh = context.mesh(copies[0]);
    if (mesh == nullptr || context.patched.count(context.scene.solid(copies[0]).shape) > 0)
      continue;
    const auto [entry, added] = known.try_emplace(mesh);
    if (added) entry->second = topology(*mesh);
    check_mesh(context, copies, entry->second, defects, findings);
  }
}

void check_overlaps(const CheckContext& context, Findings& findings) {
  const Expansion& expansion = context.scene.expansion;
  std::map<std::tuple<const Item*, const Item*, Passage>, std::size_t> indices;
  for (const Overlap& overlap : context.scene.nesting.overlaps) {
    if (overlap.passage == Passage::clear) continue;
    const std::tuple items(context.item(overlap.smaller), context.item(overlap.larger),
                           overlap.passage);
    if (count_repeat(indices, items, findings)) continue;
    const std::string message = fmt::format(
        "{} {}, {}", overlap.verb(), expansion.label(overlap.larger),
        context.scene.detector.tree ? "so the medium there depends on where light comes from"
                                    : "and takes the space that they share");
    Finding finding{Severity::fault, Kind::overlap, message, overlap_remedy(context, overlap)};
    if (overlap.passage == Passage::short_end) {
      finding = {Severity::note, Kind::overlap,
                 fmt::format("sticks out of {} by less than its own width",
                             expansion.label(overlap.larger)),
                 "Nothing, if that is meant; otherwise shorten or move it."};
    }
    finding.solids = {context.scene.solid(overlap.larger).name};
    findings.push_back(finding_about(expansion, overlap.smaller, overlap.where, finding));
  }
}

}  // namespace aktis::check
