// The checks of single meshes, and of pairs of solids.
#include "geometry/bvh/bounds.hpp"
#include "geometry/check/context.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/topology.hpp"

namespace aktis::check {
namespace {

/// Words findings about an item's mesh, at its first copy.
struct MeshReporter {
  const Expansion& expansion;
  const Copies& copies;

  Vec3d in_world(const Vec3d& local) const { return expansion.to_world(copies[0]).to_outer(local); }

  Finding at(const Vec3d& local, Finding finding) const {
    finding.count = copies.size();
    return about(expansion, copies[0], in_world(local), std::move(finding));
  }

  /// Ends the message with the places of the longest few groups.
  Finding along(const std::vector<EdgeGroup>& groups, Finding finding) const {
    constexpr std::size_t most = 5;
    for (std::size_t i = 0; i < std::min(most, groups.size()); ++i) {
      finding.message += (i == 0 ? ": " : "; ") + several(groups[i].edges, "edge") + ", " +
                         rounded(groups[i].length) + " mm long, at " +
                         position_text(in_world(groups[i].position));
    }
    if (groups.size() > most) finding.message += "; and " + several(groups.size() - most, "other");
    return at(groups[0].position, std::move(finding));
  }
};

bool has_volume(const Mesh& mesh) {
  return signed_volume(mesh) > 1e-14 * area(mesh) * bounds_of(mesh.vertices).diagonal();
}

/// Closes each run of edges that are not used equally often both ways with a fan about its middle.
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
    findings.push_back(report.along(groups, {Severity::fault, kind, "", what, remedy}));
  };
  if (facts.closed) {
    findings.push_back(report.at(
        mesh.vertices[0], {Severity::fault, Kind::no_volume, "", "encloses no volume", remedy}));
    return;
  }
  add(Kind::hole, R"(has no "outside", but is open, with )" + several(facts.holes.size(), "hole"),
      facts.holes);
  add(Kind::flipped_edges, "has edges at which no winding is consistent", facts.inconsistent);
  add(Kind::nonmanifold_edges, "has edges that more than two triangles share", facts.nonmanifold);
}

void leave_out(std::vector<Item>& items, const std::set<std::uint32_t>& shapes) {
  for (Item& item : items) {
    const auto* solid = std::get_if<Solid>(&item.content);
    if (solid != nullptr && !solid->outside && shapes.count(solid->shape) > 0) {
      item.placements.clear();
    }
  }
}

/// For a closed mesh that has a medium on each side.
std::optional<Finding> inside_out(const Subject& subject, const MeshReporter& report) {
  const Solid& solid = subject.scene.solid(report.copies[0]);
  const Mesh& mesh = *subject.mesh(report.copies[0]);
  Mesh outward = mesh;
  const std::size_t turned = orient_outwards(outward);
  if (turned == 0) return {};
  const TriangleIndices& first =
      *std::mismatch(mesh.triangles.begin(), mesh.triangles.end(), outward.triangles.begin()).first;
  const bool all = turned == mesh.triangles.size();
  return report.at(
      mesh.vertices[first[0]],
      {Severity::note, Kind::inside_out, "",
       (all ? "is closed and wound inwards, so it is"
            : "has a closed shell that is wound the wrong way (" + several(turned, "triangle") +
                  "), so that body is") +
           " filled with its \"outside\", " + subject.medium_name(*solid.outside) +
           ", and not with " + subject.medium_name(solid.inside),
       std::string(R"(Leave out "outside", so that the winding does not matter)") +
           (all ? R"(, or swap "inside" and "outside".)" : ", or flip those normals.")});
}

void check_mesh(const Subject& subject, const Copies& copies, const Topology& facts,
                std::vector<Flaw>& flaws, Findings& findings) {
  const MeshReporter report{subject.scene.expansion, copies};
  const std::uint32_t placed = copies[0];
  const bool parts = subject.parts_media(placed);
  const auto add = [&](Finding finding) {
    if (parts) return flaws.push_back({placed, std::move(finding)});
    findings.push_back(std::move(finding));
  };
  if (!facts.inconsistent.empty()) {
    add(report.along(facts.inconsistent,
                     {fault_if(parts), Kind::flipped_edges, "",
                      std::string("has neighbouring triangles that face opposite ways, ") +
                          (parts ? "so its two media swap" : "which is harmless within one medium"),
                      R"(Make the normals consistent or, if it is closed, leave out "outside".)"}));
  }
  if (!facts.nonmanifold.empty()) {
    findings.push_back(report.along(
        facts.nonmanifold,
        {Severity::note, Kind::nonmanifold_edges, "",
         "has edges that more than two triangles share",
         "Nothing, if bodies are meant to touch there; otherwise remove the stray faces."}));
  }
  const std::optional<Vec3d>& crossing = subject.scene.body(placed).self_crossing();
  if (crossing && (parts || !subject.scene.solid(placed).outside)) {
    add(report.at(*crossing,
                  {Severity::fault, Kind::self_crossing, "",
                   subject.scene.solid(placed).outside
                       ? "crosses itself, so light there takes the wrong medium or is lost"
                       : "crosses itself; it is taken as the union of its pieces, which is slow",
                   "Unite its bodies in the program that made the mesh."}));
  } else if (parts && facts.closed) {
    if (const auto finding = inside_out(subject, report)) add(*finding);
  }
}

Finding given_overlap(const Subject& subject, const Overlap& overlap) {
  const Expansion& expansion = subject.scene.expansion;
  const std::string how = overlap.protrudes   ? "juts out of its mother "
                          : overlap.identical ? "fills the same space as "
                                              : "overlaps ";
  return about(expansion, overlap.smaller, overlap.where,
               {Severity::fault,
                Kind::overlap,
                "",
                how + expansion.label(overlap.larger) +
                    ", so the medium there depends on where light comes from",
                overlap.protrudes ? "Move it, or enlarge its mother."
                                  : "Move or resize one of them, or place one in the other.",
                {subject.scene.solid(overlap.larger).name}});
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
  std::set<std::uint32_t> patched;
  std::set<std::uint32_t> hopeless;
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
    (usable ? patched : hopeless).insert(shape);
    for (std::size_t i = first; i < findings.size(); ++i) {
      findings[i].remedy +=
          usable ? " The other checks took it as closed." : " The other checks left it out.";
    }
  }
  leave_out(detector.items, hopeless);
  for (Part& part : detector.parts) leave_out(part.items, hopeless);
  return patched;
}

void check_meshes(const Subject& subject, std::vector<Flaw>& flaws, Findings& findings) {
  std::map<const Mesh*, Topology> known;
  for (const Copies& copies : subject.items) {
    const Mesh* mesh = subject.mesh(copies[0]);
    if (mesh == nullptr || subject.patched.count(subject.scene.solid(copies[0]).shape) > 0)
      continue;
    const auto [entry, added] = known.try_emplace(mesh);
    if (added) entry->second = topology(*mesh);
    check_mesh(subject, copies, entry->second, flaws, findings);
  }
}

void check_overlaps(const Subject& subject, Findings& findings) {
  const Expansion& expansion = subject.scene.expansion;
  std::map<std::pair<const Item*, const Item*>, std::size_t> indices;
  for (const Overlap& overlap : subject.scene.nesting.overlaps) {
    const std::pair items(subject.item(overlap.smaller), subject.item(overlap.larger));
    const auto [entry, added] = indices.try_emplace(items, findings.size());
    if (!added) {
      ++findings[entry->second].count;
      continue;
    }
    if (subject.scene.detector.tree) {
      findings.push_back(given_overlap(subject, overlap));
      continue;
    }
    findings.push_back(about(
        expansion, overlap.smaller, overlap.where,
        {Severity::fault,
         Kind::overlap,
         "",
         (overlap.identical ? "fills the same space as " : "overlaps ") +
             expansion.label(overlap.larger) + ", and takes the space that they share",
         items.first == items.second
             ? "Space the copies farther apart. Are the placements and the mesh in their units?"
             : "Move or resize one of them, or subtract one from the other.",
         {subject.scene.solid(overlap.larger).name}}));
  }
}

}  // namespace aktis::check
