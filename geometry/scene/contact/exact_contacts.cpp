#include "geometry/scene/contact/exact_contacts.hpp"

#include <unordered_map>

#include "geometry/scene/contact/face_pairs.hpp"

namespace aktis {
namespace {

template <class MayMeet>
bool halves_may_touch(const PartOf& a, const PartOf& b, const MayMeet& meet, int halvings,
                      int& budget) {
  if (!meet(a, b)) return false;
  if (halvings == 0 || --budget < 0) return true;
  return either_half(a, b, [&](const PartOf& one, const PartOf& other) {
    return halves_may_touch(one, other, meet, halvings - 1, budget);
  });
}

/// False only if halving the two parts leaves none for which `meet` holds. If that takes too long,
/// they are taken to touch.
template <class MayMeet>
bool may_touch(const PartOf& a, const PartOf& b, const MayMeet& meet) {
  int budget = 128;
  return halves_may_touch(a, b, meet, a.owner.is_polygon() && b.owner.is_polygon() ? 0 : 28,
                          budget);
}

/// Flags the faces of one body that touch the other. A face is left out if only its rim touches,
/// since navigation takes care there. An untrimmed triangle has no such rim.
class ContactFlagger {
 public:
  ContactFlagger(const ContactBody& own, const Body& other, double tolerance,
                 FaceContacts::Faces& flags)
      : own_(own), other_(other), tolerance_(tolerance), flags_(flags) {}

  /// Whether a face needs no more comparing. One that lies on the other body is settled by one
  /// point, which spares the search by bounds.
  bool is_settled(const PlacedFace& a) {
    const auto [known, is_new] = leaves_.try_emplace(a.leaf);
    Leaf& leaf = known->second;
    if (is_new) {
      leaf.mask = mask_of(a);
      leaf.flagged = !own_.body.primitive() && own_.contact[a.leaf];
    }
    if (is_new && !is_flagged(leaf) && a.face.point &&
        !other_.boundary().faces_at(a.to_other.to_outer(*a.face.point), tolerance_).empty()) {
      flag(a);
    }
    return is_flagged(leaf);
  }

  /// `is_settled` must have been asked.
  void compare(const PlacedFace& a, const PlacedFace& b) {
    const Leaf& leaf = leaves_.at(a.leaf);
    if (!is_flagged(leaf) && touches_within_rim(a, b, leaf.mask)) flag(a);
  }

  bool has_flagged() const { return flags_.mask != 0 || !flags_.triangle_pairs.empty(); }

  /// Whether it is a facet that may stand for the curved surface of `b`.
  bool may_follow(const PlacedFace& a, const PlacedFace& b) const {
    return own_.body.is_mesh() && !b.face.part.is_flat() &&
           std::abs(dot(offset_from(b.from_other, *a.face.point).normal, a.face.normal)) > 0.85;
  }

 private:
  struct Leaf {
    FaceMask mask = 0;  ///< the face of a primitive that it is part of
    bool flagged = false;
  };

  bool is_flagged(const Leaf& leaf) const { return leaf.flagged || (flags_.mask & leaf.mask) != 0; }

  void flag(const PlacedFace& a) {
    Leaf& leaf = leaves_.at(a.leaf);
    leaf.flagged = true;
    flags_.mask |= leaf.mask;
    if (!own_.body.primitive()) flags_.triangle_pairs.push_back(a.leaf);
  }

  FaceMask mask_of(const PlacedFace& a) const {
    if (!own_.body.primitive()) return 0;
    const Vec3d point = a.face.part.inner_point();
    const Patch patch = Patch::of_box({point, point}, {});
    FaceMask mask = 0;
    for (const SolidFace& face : own_.body.faces()) {
      const Interval depth =
          std::visit([&](const auto& kind) { return kind.depths(patch); }, face.surface);
      if (depth.holds(0, 1e-12 * own_.body.bounds().extent())) mask |= face_bit(face.number);
    }
    return mask;
  }

  bool touches_within_rim(const PlacedFace& a, const PlacedFace& b, FaceMask mask) const {
    const PartOf other{b, b.face.part};
    if (own_.body.primitive()) {
      return may_touch({a, a.face.part}, other, [&](const PartOf& one, const PartOf& two) {
        return reaches_within_rim(one, two, mask) && may_meet(one, two, tolerance_);
      });
    }
    const double rim = a.is_polygon() ? 0 : (Sides::rim - 0.5) * tolerance_;
    return may_touch(
        {a, a.face.part.without_rim(rim * a.surface.stretch)}, other,
        [&](const PartOf& one, const PartOf& two) { return may_meet(one, two, tolerance_, rim); });
  }

  /// A primitive's rims lie along its own edges, and not between the patches of its boundary.
  bool reaches_within_rim(const PartOf& a, const PartOf& b, FaceMask mask) const {
    const Bounds common =
        a.part.bounds().padded(tolerance_).intersection(b.part.bounds(to_affine(b.owner.to_other)));
    if (common.empty()) return false;
    const std::vector<SolidFace>& faces = own_.body.faces();
    const FaceDepths depths(faces, Patch::of_box(common, {}));
    for (std::size_t i = 0; i < faces.size(); ++i) {
      if ((mask & face_bit(faces[i].number)) != 0 &&
          depths.may_touch(i, tolerance_, Sides::rim * tolerance_)) {
        return true;
      }
    }
    return false;
  }

  const ContactBody& own_;
  const Body& other_;
  double tolerance_;
  FaceContacts::Faces& flags_;
  std::unordered_map<std::uint32_t, Leaf> leaves_;
};

}  // namespace

FaceContacts find_exact_contacts(const ContactBody& first, const ContactBody& second,
                                 const Transform& second_to_first, double tolerance) {
  FaceContacts contacts;
  ContactFlagger of_first(first, second.body, tolerance, contacts.first);
  ContactFlagger of_second(second, first.body, tolerance, contacts.second);
  const auto meet = [&](const PartOf& a, const PartOf& b) { return may_meet(a, b, tolerance); };
  const auto compare = [&](const PlacedFace& a, const PlacedFace& b) {
    const bool a_settled = of_first.is_settled(a), b_settled = of_second.is_settled(b);
    const bool a_follows = of_first.may_follow(a, b), b_follows = of_second.may_follow(b, a);
    contacts.near = contacts.near || of_first.has_flagged() || of_second.has_flagged();
    if (!contacts.near || a_follows || b_follows) {
      if (!may_touch({a, a.face.part}, {b, b.face.part}, meet)) return false;
      contacts.near = true;
      if (a_follows) contacts.first.nearly_parallel.push_back(a.leaf);
      if (b_follows) contacts.second.nearly_parallel.push_back(b.leaf);
    }
    if (!a_settled) of_first.compare(a, b);
    if (!b_settled) of_second.compare(b, a);
    return false;
  };
  for_near_faces(first.body, second.body, inverse(second_to_first), tolerance, compare);
  contacts.contact = contacts.near;
  return contacts;
}

}  // namespace aktis
