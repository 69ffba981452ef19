#include "geometry/scene/nesting/explicit_nesting.hpp"

#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

using Kind = Relation::Kind;

/// A logical volume, as member 0, and its daughters.
struct Family {
  std::vector<Nesting::SolidInfo> members;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> near_pairs;  ///< of siblings
};

Vec3d middle_of_face(const Primitive& shape, int face) {
  const double sign = face % 2 == 0 ? -1 : 1;
  if (shape.kind == Primitive::Kind::sphere) return {shape.radius, 0, 0};
  if (shape.kind != Primitive::Kind::tube) {
    const int axis = face / 2;
    return sign * shape.half[axis] *
           Vec3d{axis == 0 ? 1. : 0, axis == 1 ? 1. : 0, axis == 2 ? 1. : 0};
  }
  const double middle = 0.5 * (shape.radius + shape.inner_radius);
  const Vec3d start{shape.start.cos, shape.start.sin, 0};
  if (face == FaceNumber::cuts) return middle * start;
  if (face == FaceNumber::cuts + 1) return middle * Vec3d{shape.end.cos, shape.end.sin, 0};
  const Vec3d out = rotation_about({0, 0, 1}, 0.5 * shape.sweep) * start;
  if (face >= FaceNumber::ends) return fma(middle, out, {0, 0, sign * shape.half.z});
  return (face == FaceNumber::wall ? shape.radius : shape.inner_radius) * out;
}

class Examiner {
 public:
  Examiner(const VolumeTree& tree, const Expansion& expansion, const std::vector<Body>& bodies,
           double least_tolerance)
      : tree_(tree),
        expansion_(expansion),
        bodies_(bodies),
        least_(least_tolerance),
        finder_(expansion, bodies, least_tolerance),
        quads_tested_(bodies.size()) {}

  /// `placed` is one copy of the family. Its overlaps are added to `overlaps`.
  Family examine(const std::vector<std::uint32_t>& placed, std::vector<Overlap>& overlaps) {
    lay_out(placed);
    family_ = {std::vector<Nesting::SolidInfo>(placed.size()), {}};
    overlaps_.clear();
    const Neighbours found = finder_.find(local_, std::vector<bool>(placed.size(), true));
    std::vector<bool> contained(placed.size());
    std::vector<std::optional<Vec3d>> crossing(placed.size());
    for (const auto& [inner, outer] : found.containments) {
      contained[inner] = contained[inner] || outer == 0;
      if (inner != 0 && outer != 0) overlap({inner, outer, centre(inner), false});
    }
    for (const NearPair& meeting : found.near_pairs) {
      touch(meeting);
      const auto [first, second] = std::minmax(meeting.first, meeting.second);
      const Relation& relation = meeting.relation;
      if (first == 0) {
        contained[second] = contained[second] || relation.kind == Kind::identical;
        if (relation.kind == Kind::overlap) crossing[second] = relation.where;
      } else if (relation.kind == Kind::overlap || relation.kind == Kind::identical) {
        overlap({second, first, relation.where, relation.kind == Kind::identical});
      }
    }
    for (std::uint32_t i = 1; i < placed.size(); ++i) {
      if (!contained[i]) jut(i, crossing[i].value_or(centre(i)));
    }
    const Transform to_world = volume_to_world(tree_, expansion_, placed[0]);
    for (const Overlap& o : overlaps_) {
      overlaps.push_back({placed[o.smaller], placed[o.larger], to_world.to_outer(o.where),
                          o.identical, o.protrudes});
    }
    return std::move(family_);
  }

  std::vector<std::vector<bool>>& contact() { return finder_.contact(); }

 private:
  std::uint32_t shape(std::uint32_t member) const { return local_.solids[member].solid->shape; }
  const Body& body(std::uint32_t member) const { return bodies_[shape(member)]; }
  Vec3d centre(std::uint32_t member) const {
    return local_.to_world(member).to_outer(body(member).bounds().centre());
  }

  /// In the mother's own frame.
  void lay_out(const std::vector<std::uint32_t>& placed) {
    local_ = {};
    for (const std::uint32_t which : placed) {
      const PhysicalVolume::Copy& copy = expansion_.origins[which].in(tree_);
      const Transform& of_shape = tree_.logical[copy.logical].shape_placement;
      local_.solids.push_back(expansion_.solids[which]);
      local_.solids.back().frame = static_cast<std::uint32_t>(local_.frames.size());
      local_.frames.push_back(which == placed[0] ? of_shape : copy.placement * of_shape);
    }
  }

  void touch(const NearPair& meeting) {
    const Relation& relation = meeting.relation;
    // Facets that follow a curve sink into it, and a ray that grazes there may miss the other face.
    const bool loosely =
        relation.tolerance > contact_tolerance(body(meeting.first), body(meeting.second), least_);
    const auto mark = [&](std::uint32_t which, std::uint32_t other, std::uint32_t faces) {
      Nesting::SolidInfo& member = family_.members[which];
      member.tolerance = std::max(member.tolerance, relation.tolerance);
      member.faces |= faces;
      member.touches_mother = member.touches_mother || other == 0;
      if (loosely) (other == 0 ? member.protrudes : member.shares_space) = true;
    };
    mark(meeting.first, meeting.second, relation.first_faces);
    mark(meeting.second, meeting.first, relation.second_faces);
    if (meeting.first != 0 && meeting.second != 0) {
      family_.near_pairs.emplace_back(meeting.first, meeting.second);
    }
  }

  void overlap(const Overlap& pair) {
    overlaps_.push_back(pair);
    family_.near_pairs.emplace_back(pair.smaller, pair.larger);
    family_.members[pair.smaller].shares_space = family_.members[pair.larger].shares_space = true;
    flag_faces(pair.smaller, pair.larger, Side::outside);
    flag_faces(pair.larger, pair.smaller, Side::outside);
  }

  void jut(std::uint32_t daughter, const Vec3d& where) {
    overlaps_.push_back({daughter, 0, where, false, true});
    family_.members[daughter].protrudes = family_.members[daughter].touches_mother = true;
    family_.members[0].shares_space = true;
    flag_faces(daughter, 0, Side::inside);
    flag_faces(0, daughter, Side::outside);
  }

  /// Flags the faces of a member that are not on the `proper` side of another. Those that meet its
  /// surface are flagged already, so one point tells for each of the rest.
  void flag_faces(std::uint32_t which, std::uint32_t other, Side proper) {
    constexpr std::uint64_t most_quads_tested = 200'000;
    Nesting::SolidInfo& member = family_.members[which];
    member.tolerance = std::max(member.tolerance, least_);
    const Transform to_other = inverse(local_.to_world(other)) * local_.to_world(which);
    const auto strays = [&](const Vec3d& point) {
      return body(other).side(to_other.to_outer(point), least_) != proper;
    };
    if (const std::optional<Primitive>& primitive = body(which).primitive()) {
      for (int face = 0; face < FaceNumber::count; ++face) {
        if (has_face(*primitive, face) && strays(middle_of_face(*primitive, face))) {
          member.faces |= 1U << face;
        }
      }
      return;
    }
    std::uint64_t& tested = quads_tested_[shape(which)];
    member.all_faces_in_contact = member.all_faces_in_contact || tested > most_quads_tested;
    if (member.all_faces_in_contact) return;
    std::vector<bool>& flags = contact()[shape(which)];
    const Bounds reach = body(other).bounds().padded(least_).transformed(inverse(to_other));
    body(which).facets().bvh().search(
        [&](const Bounds& box) { return proper == Side::inside || box.overlaps(reach); },
        [&](std::uint32_t pair) {
          ++tested;
          if (!flags[pair]) flags[pair] = strays(body(which).point_on(pair).position);
        });
  }

  const VolumeTree& tree_;
  const Expansion& expansion_;
  const std::vector<Body>& bodies_;
  double least_;
  NeighbourFinder finder_;
  std::vector<std::uint64_t> quads_tested_;  ///< by shape
  Expansion local_;
  Family family_;
  std::vector<Overlap> overlaps_;
};

/// A solid is a member of two families: its mother's and its own.
void merge(const Nesting::SolidInfo& member, Nesting::SolidInfo& solid) {
  solid.tolerance = std::max(solid.tolerance, member.tolerance);
  solid.faces |= member.faces;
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
  Examiner examiner(tree, expansion, bodies, least_tolerance);
  std::vector<std::optional<Family>> families(tree.logical.size());
  for (std::uint32_t mother = 0; mother < expansion.solids.size(); ++mother) {
    std::vector<std::uint32_t> placed = nesting.volumes[mother + 1].contents;
    if (placed.empty()) continue;
    placed.insert(placed.begin(), mother);
    std::optional<Family>& family = families[expansion.origins[mother].in(tree).logical];
    if (!family) family = examiner.examine(placed, nesting.overlaps);
    for (std::size_t i = 0; i < placed.size(); ++i) {
      merge(family->members[i], nesting.solids[placed[i]]);
    }
    for (const auto& [a, b] : family->near_pairs) {
      nesting.siblings[placed[a]].push_back(placed[b]);
      nesting.siblings[placed[b]].push_back(placed[a]);
    }
  }
  nesting.contact = std::move(examiner.contact());
  sort_overlaps(nesting);
  return nesting;
}

}  // namespace aktis
