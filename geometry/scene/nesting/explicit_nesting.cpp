// The nesting of an explicit hierarchy, which is given, and only needs its contacts found.
#include "geometry/scene/nesting/nesting.hpp"

namespace aktis {
namespace {

using Kind = Relation::Kind;

/// A logical volume, as member 0, and its daughters.
struct MotherAndDaughters {
  std::vector<Nesting::SolidInfo> members;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> near_pairs;  ///< of siblings
};

class DaughterExaminer {
 public:
  DaughterExaminer(const VolumeTree& tree, const Expansion& expansion,
                   const std::vector<Body>& bodies, double least_tolerance)
      : tree_(tree),
        expansion_(expansion),
        bodies_(bodies),
        least_(least_tolerance),
        finder_(expansion, bodies, least_tolerance),
        pairs_tested_(bodies.size()) {}

  /// `placed` is one copy of the mother, and its daughters. Their overlaps are added to `overlaps`.
  MotherAndDaughters examine(const std::vector<std::uint32_t>& placed,
                             std::vector<Overlap>& overlaps) {
    place_in_mother(placed);
    group_ = {std::vector<Nesting::SolidInfo>(placed.size()), {}};
    overlaps_.clear();
    const Neighbours found = finder_.find(local_, std::vector<bool>(placed.size(), true));
    std::vector<bool> contained(placed.size());
    std::vector<std::optional<Vec3d>> crossing(placed.size());
    for (const auto& [inner, outer] : found.containments) {
      contained[inner] = contained[inner] || outer == 0;
      if (inner != 0 && outer != 0) add_overlap({inner, outer, centre(inner), false});
    }
    for (const NearPair& near_pair : found.near_pairs) {
      add_contact(near_pair);
      const auto [first, second] = std::minmax(near_pair.first, near_pair.second);
      const Relation& relation = near_pair.relation;
      if (first == 0) {
        contained[second] = contained[second] || relation.kind == Kind::identical;
        if (relation.kind == Kind::overlap) crossing[second] = relation.where;
      } else if (relation.kind == Kind::overlap || relation.kind == Kind::identical) {
        add_overlap({second, first, relation.where, relation.kind == Kind::identical});
      }
    }
    for (std::uint32_t i = 1; i < placed.size(); ++i) {
      if (!contained[i]) add_protrusion(i, crossing[i].value_or(centre(i)));
    }
    const Transform to_world = volume_to_world(tree_, expansion_, placed[0]);
    for (const Overlap& o : overlaps_) {
      overlaps.push_back({placed[o.smaller], placed[o.larger], to_world.to_outer(o.where),
                          o.identical, o.protrudes});
    }
    return std::move(group_);
  }

  std::vector<std::vector<bool>>& contact() { return finder_.contact(); }

 private:
  std::uint32_t shape(std::uint32_t member) const { return local_.solids[member].solid->shape; }
  const Body& body(std::uint32_t member) const { return bodies_[shape(member)]; }
  Vec3d centre(std::uint32_t member) const {
    return local_.to_world(member).to_outer(body(member).bounds().centre());
  }

  /// Sets `local_` to the solids in the mother's own frame.
  void place_in_mother(const std::vector<std::uint32_t>& placed) {
    local_ = {};
    for (const std::uint32_t which : placed) {
      const PhysicalVolume::Copy& copy = expansion_.origins[which].in(tree_);
      const Transform& of_shape = tree_.logical[copy.logical].shape_placement;
      local_.solids.push_back(expansion_.solids[which]);
      local_.solids.back().frame = static_cast<std::uint32_t>(local_.frames.size());
      local_.frames.push_back(which == placed[0] ? of_shape : copy.placement * of_shape);
    }
  }

  void add_contact(const NearPair& near_pair) {
    const Relation& relation = near_pair.relation;
    // Facets that follow a curve sink into it, and a ray that grazes there may miss the other face.
    const bool loosely = relation.tolerance >
                         contact_tolerance(body(near_pair.first), body(near_pair.second), least_);
    const auto mark = [&](std::uint32_t which, std::uint32_t other, FaceMask faces,
                          const FacetAllowances& allowances) {
      Nesting::SolidInfo& member = group_.members[which];
      member.add_contact(relation.tolerance, faces, allowances);
      member.touches_mother = member.touches_mother || other == 0;
      if (loosely) (other == 0 ? member.protrudes : member.shares_space) = true;
    };
    mark(near_pair.first, near_pair.second, relation.first_faces, relation.first_allowances);
    mark(near_pair.second, near_pair.first, relation.second_faces, relation.second_allowances);
    if (near_pair.first != 0 && near_pair.second != 0) {
      group_.near_pairs.emplace_back(near_pair.first, near_pair.second);
    }
  }

  void add_overlap(const Overlap& pair) {
    overlaps_.push_back(pair);
    group_.near_pairs.emplace_back(pair.smaller, pair.larger);
    group_.members[pair.smaller].shares_space = group_.members[pair.larger].shares_space = true;
    flag_faces(pair.smaller, pair.larger, Side::outside);
    flag_faces(pair.larger, pair.smaller, Side::outside);
  }

  void add_protrusion(std::uint32_t daughter, const Vec3d& where) {
    overlaps_.push_back({daughter, 0, where, false, true});
    group_.members[daughter].protrudes = group_.members[daughter].touches_mother = true;
    group_.members[0].shares_space = true;
    flag_faces(daughter, 0, Side::inside);
    flag_faces(0, daughter, Side::outside);
  }

  /// Flags the faces of a member that are not on the `expected` side of another. Those that meet
  /// the other's surface are flagged already, so one point decides for each of the rest.
  void flag_faces(std::uint32_t which, std::uint32_t other, Side expected) {
    constexpr std::uint64_t max_pairs_tested = 200'000;
    Nesting::SolidInfo& member = group_.members[which];
    member.tolerance = std::max(member.tolerance, least_);
    const Transform to_other = inverse(local_.to_world(other)) * local_.to_world(which);
    const auto is_misplaced = [&](const Vec3d& point) {
      return body(other).side(to_other.to_outer(point), least_) != expected;
    };
    for (const SolidFace& face : body(which).faces()) {
      if (is_misplaced(face.point)) member.faces |= face_bit(face.number);
    }
    if (body(which).primitive()) return;
    std::uint64_t& tested = pairs_tested_[shape(which)];
    member.all_faces_in_contact = member.all_faces_in_contact || tested > max_pairs_tested;
    if (member.all_faces_in_contact) return;
    std::vector<bool>& flags = contact()[shape(which)];
    const Bounds reach = body(other).bounds().padded(least_).transformed(inverse(to_other));
    body(which).leaves().search(
        [&](const Bounds& box) { return expected == Side::inside || box.overlaps(reach); },
        [&](std::uint32_t pair) {
          ++tested;
          if (flags[pair]) return;
          if (body(which).is_mesh()) {
            flags[pair] = is_misplaced(body(which).point_on(pair).position);
            return;
          }
          // A trim may leave separate pieces of a face, on both sides of the other's surface.
          const Boundary& boundary = body(which).boundary();
          const BoundaryFace& face = boundary.faces[pair];
          flags[pair] = !face.point ||
                        (boundary.trim_of(face) != TrimNode::visible &&
                         !body(other).clear_of(face.bounds.padded(least_), to_other)) ||
                        is_misplaced(*face.point);
        });
  }

  const VolumeTree& tree_;
  const Expansion& expansion_;
  const std::vector<Body>& bodies_;
  double least_;
  NeighbourFinder finder_;
  std::vector<std::uint64_t> pairs_tested_;  ///< by shape
  Expansion local_;
  MotherAndDaughters group_;
  std::vector<Overlap> overlaps_;
};

/// A solid is examined twice: as a daughter, and as a mother.
void merge(const Nesting::SolidInfo& member, Nesting::SolidInfo& solid) {
  solid.tolerance = std::max(solid.tolerance, member.tolerance);
  solid.faces |= member.faces;
  solid.allowances.insert(solid.allowances.end(), member.allowances.begin(),
                          member.allowances.end());
  solid.all_faces_in_contact = solid.all_faces_in_contact || member.all_faces_in_contact;
  solid.shares_space = solid.shares_space || member.shares_space;
  solid.protrudes = solid.protrudes || member.protrudes;
  solid.touches_mother = solid.touches_mother || member.touches_mother;
}

Nesting bare_nesting(const Expansion& expansion, const std::vector<Body>& bodies) {
  Nesting nesting;
  nesting.solids.resize(expansion.solids.size());
  nesting.volumes.resize(expansion.solids.size() + 1);
  nesting.siblings.resize(expansion.solids.size());
  for (std::uint32_t i = 0; i < expansion.solids.size(); ++i) {
    Nesting::SolidInfo& solid = nesting.solids[i];
    solid.volume = i + 1;
    solid.mother = i == 0 ? world_volume : expansion.origins[i].mother + 1;
    const Body& body = bodies[expansion.solids[i].solid->shape];
    if (body.has_bodies()) solid.tolerance = body.wall_tolerance();
    nesting.volumes[solid.volume].solid = i;
    nesting.volumes[solid.mother].contents.push_back(i);
  }
  return nesting;
}

}  // namespace

Nesting nest_explicit(const VolumeTree& tree, const Expansion& expansion,
                      const std::vector<Body>& bodies, double least_tolerance) {
  Nesting nesting = bare_nesting(expansion, bodies);
  DaughterExaminer examiner(tree, expansion, bodies, least_tolerance);
  std::vector<std::optional<MotherAndDaughters>> groups(tree.logical.size());
  for (std::uint32_t mother = 0; mother < expansion.solids.size(); ++mother) {
    std::vector<std::uint32_t> placed = nesting.volumes[mother + 1].contents;
    if (placed.empty()) continue;
    placed.insert(placed.begin(), mother);
    std::optional<MotherAndDaughters>& group = groups[expansion.origins[mother].in(tree).logical];
    if (!group) group = examiner.examine(placed, nesting.overlaps);
    for (std::size_t i = 0; i < placed.size(); ++i) {
      merge(group->members[i], nesting.solids[placed[i]]);
    }
    for (const auto& [a, b] : group->near_pairs) {
      nesting.siblings[placed[a]].push_back(placed[b]);
      nesting.siblings[placed[b]].push_back(placed[a]);
    }
  }
  nesting.contact = std::move(examiner.contact());
  sort_overlaps(nesting);
  return nesting;
}

}  // namespace aktis
