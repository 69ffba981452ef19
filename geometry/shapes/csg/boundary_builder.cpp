// Evaluates the boundary of a CSG solid. Each face of each operand is divided until few surfaces
// cross any part of it. Flat parts are then cut along the planes among those, and curved ones are
// halved where that makes the BVH faster. What is left of a part's visibility becomes its trim.
#include <algorithm>

#include "geometry/shapes/csg/boundary_writer.hpp"
#include "geometry/shapes/csg/neighbourhood.hpp"

namespace aktis {
namespace {

/// A part is divided while more surfaces than this cross it.
constexpr std::size_t max_complexity = 16;
/// A flat part with more curved tests than this is not cut, as each piece would need them all.
constexpr std::ptrdiff_t max_copied_tests = 64;
/// The cost of a node of the BVH, and of one test of a trim, in ray tests of a patch.
constexpr double node_cost = 0.35, trim_test_cost = 0.15;

struct VisiblePart {
  FacePart part;
  Diagram trim;
};

/// The cut is off the middle, where other faces tend to touch the part.
std::array<FacePart, 2> halves_across(const FacePart& flat, const Vec3d& normal) {
  const Interval range = flat.along(normal);
  const double height = range.lower + 0.49137 * (range.upper - range.lower);
  return {FacePart(clipped(flat.polygon(), -normal, -height)),
          FacePart(clipped(flat.polygon(), normal, height))};
}

/// Finds the visible parts of one face.
class FaceDivider {
 public:
  FaceDivider(const Operands& operands, const BinaryBvh& operand_bvh, const OperandFace& face)
      : operands_(operands),
        face_(face),
        surface_(operands.surfaces[operands.canonical[face.surface].surface]),
        clip_(operands.bounds.padded(0x1p-12 * operands.bounds.diagonal() +
                                     64 * (flush_distance + operands.boundary.rounding))),
        size_(face.part.bounds().intersection(clip_).diagonal()),
        diagrams_(operands.effort) {
    const FacePart part = face.part.is_flat() ? FacePart(clipped_polygon()) : face.part;
    if (exists(part)) divide({operands, operand_bvh, face, part, diagrams_}, 0);
  }

  const std::vector<VisiblePart>& parts() const { return parts_; }
  const Diagrams& diagrams() const { return diagrams_; }

 private:
  /// A part's one diagram if it is in `parts_` whole or not at all.
  using Whole = std::optional<Diagram>;

  ConvexPolygon clipped_polygon() const {
    ConvexPolygon polygon = face_.part.polygon();
    const bool fits = clip_.contains(face_.part.bounds());
    for (int axis = 0; axis < 3 && !fits; ++axis) {
      polygon = clipped(polygon, Vec3d{}.with(axis, 1), clip_.lower[axis]);
      polygon = clipped(polygon, Vec3d{}.with(axis, -1), -clip_.upper[axis]);
    }
    if (fits && operands_.list[face_.operand].facets) return polygon;
    for (Vec3d& corner : polygon) corner = projected_on(surface_, corner);
    return polygon;
  }

  /// False for a part outside the solid's box, and for a polygon no wider than the rounding.
  bool exists(const FacePart& part) const {
    if (!part.is_flat()) return part.bounds().overlaps(clip_);
    return part.polygon().size() >= 3 &&
           norm(area_normal(part.polygon())) > operands_.noise() * part.bounds().diagonal();
  }

  Diagram restricted(Diagram diagram, const FacePart& part) {
    std::map<std::uint32_t, Position> known;
    return diagrams_.restricted(diagram, [&](std::uint32_t surface) {
      const auto [entry, is_new] = known.try_emplace(surface);
      if (is_new) entry->second = position_of(operands_, face_, part, surface);
      return entry->second;
    });
  }

  /// Puts a flat part back together if its two halves came out alike. They begin at `first`.
  Whole rejoined(const FacePart& part, std::size_t first, Whole one, Whole other) {
    if (!one || one != other || !part.is_flat()) return {};
    parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(first), parts_.end());
    if (*one != Diagrams::no) parts_.push_back({part, *one});
    return one;
  }

  /// `stalls` counts the halvings in a row after which both halves were nearly as complex as
  /// before.
  Whole divide(Neighbourhood near, int stalls) {
    const FacePart& part = near.part();
    if (near.complexity() <= max_complexity || stalls == 3 ||
        part.bounds().diagonal() < 0x1p-14 * size_) {
      if (part.is_flat()) return cut(part, near.visibility());
      refine(candidate(part, near.visibility()), 0);
      return {};
    }
    std::vector<Neighbourhood> halves;
    const auto stalls_with = [&](std::array<FacePart, 2> parts) {
      halves.clear();
      for (FacePart& half : parts) {
        if (exists(half)) halves.emplace_back(near, std::move(half));
      }
      return halves.size() == 2 &&
             4 * std::min(halves[0].complexity(), halves[1].complexity()) > 3 * near.complexity();
    };
    bool stalled = stalls_with(
        part.is_flat() ? halves_across(part, Vec3d{}.with(largest_axis(part.bounds().size()), 1))
                       : part.halves());
    if (stalled && part.is_flat()) {
      // Many long slots are parted by a cut that runs along them.
      const Vec3d normal = surface_.to_own.matrix.z;
      const Vec3d across = cross(normal, cross(near.nearest_normal(), normal));
      if (norm(across) > 0) stalled = stalls_with(halves_across(part, normalized(across)));
    }
    const std::size_t first = parts_.size();
    std::array<Whole, 2> results;
    for (std::size_t i = 0; i < halves.size(); ++i) {
      results[i] = divide(std::move(halves[i]), stalled ? stalls + 1 : 0);
    }
    return rejoined(part, first, results[0], results[1]);
  }

  /// Cuts a flat part along the planes of its diagram, which leaves only curved surfaces to trim.
  Whole cut(const FacePart& part, Diagram diagram) {
    const std::vector<Diagram> tests = diagrams_.tests_of(diagram);
    const auto is_plane = [&](Diagram test) {
      return operands_.surfaces[diagrams_[test].surface].kind == ExactSurface::Kind::plane;
    };
    const auto plane_test = std::find_if(tests.rbegin(), tests.rend(), is_plane);
    if (plane_test == tests.rend() ||
        std::count_if(tests.begin(), tests.end(), std::not_fn(is_plane)) > max_copied_tests) {
      if (diagram != Diagrams::no) parts_.push_back({part, diagram});
      return diagram;
    }
    const std::uint32_t surface = diagrams_[*plane_test].surface;
    const CuttingPlane plane = cutting_plane(surface_, operands_.surfaces[surface]);
    const std::size_t first = parts_.size();
    std::vector<Whole> results;
    for (const double sign : {-1, 1}) {
      const FacePart half(clipped(part.polygon(), sign * plane.normal, sign * plane.height));
      if (!exists(half)) continue;
      const Position side = sign < 0 ? Position::below : Position::above;
      const Diagram there = diagrams_.restricted(
          diagram, [&](std::uint32_t other) { return other == surface ? side : Position::across; });
      results.push_back(cut(half, restricted(there, half)));
    }
    // An edge of another face may touch the part along the cut, where rays must find an edge too.
    const bool keeps_cut =
        operands_.has_face[surface] && results.size() == 2 && parts_.size() > first;
    return results.empty() || keeps_cut ? Whole{}
                                        : rejoined(part, first, results.front(), results.back());
  }

  /// A curved part with its cost as one leaf, by the surface-area heuristic; 0 if it is hidden.
  struct Candidate {
    FacePart part;
    Diagram trim;
    double area, cost;
  };

  Candidate candidate(FacePart part, Diagram trim) const {
    if (trim == Diagrams::no) return {std::move(part), trim, 0, 0};
    const double area = part.bounds().intersection(clip_).padded(0x1p-20 * size_).area();
    const auto tests = static_cast<double>(diagrams_.tests_of(trim).size());
    return {std::move(part), trim, area, area * (1 + trim_test_cost * tests)};
  }

  /// Adds a curved part, whole or in the pieces that cost least, and returns that cost. `idle`
  /// counts the halvings in a row that gained little.
  double refine(const Candidate& whole, int idle) {
    if (whole.trim == Diagrams::no) return 0;
    const bool must_split = !has_simple_ends(whole.part);
    if (must_split || (idle < 3 && whole.part.bounds().diagonal() > size_ / 16)) {
      std::vector<Candidate> halves;
      for (FacePart& half : must_split ? whole.part.halves_of_profile() : whole.part.halves()) {
        const Diagram trim = exists(half) ? restricted(whole.trim, half) : Diagrams::no;
        halves.push_back(candidate(std::move(half), trim));
      }
      const bool both = halves[0].cost > 0 && halves[1].cost > 0;
      const int next = both && halves[0].cost + halves[1].cost > 0.85 * whole.cost ? idle + 1 : 0;
      const std::size_t first = parts_.size();
      const double one = refine(halves[0], next), other = refine(halves[1], next);
      const double cost = one + other + (one > 0 && other > 0 ? node_cost * whole.area : 0);
      if (must_split || cost <= whole.cost) return cost;
      parts_.erase(parts_.begin() + static_cast<std::ptrdiff_t>(first), parts_.end());
    }
    parts_.push_back({whole.part, whole.trim});
    return whole.cost;
  }

  /// The chord of an arc of a hyperbola has the other branch on the same side as the arc.
  bool has_simple_ends(const FacePart& part) const {
    const Conic& c = operands_.surfaces[face_.surface].conic;
    return c.rz * c.rz < 4 * c.rr * c.zz || is_shallow(part.profile());
  }

  const Operands& operands_;
  const OperandFace& face_;
  const ExactSurface& surface_;  ///< the canonical one
  Bounds clip_;
  double size_;
  Diagrams diagrams_;
  std::vector<VisiblePart> parts_;
};

}  // namespace

Boundary evaluate_boundary(const Operands& operands) {
  std::vector<Bounds> boxes;
  boxes.reserve(operands.list.size());
  for (const Operand& operand : operands.list) {
    boxes.push_back(operand.bounds.empty() ? Bounds{{}, {}} : operand.bounds);
  }
  const BinaryBvh operand_bvh(boxes, BinaryBvh::SplitMethod::median);
  BoundaryWriter writer(operands);
  for (const OperandFace& face : operands.faces) {
    const FaceDivider divider(operands, operand_bvh, face);
    for (const auto& [part, trim] : divider.parts())
      writer.add(face, part, divider.diagrams(), trim);
  }
  return writer.finish();
}

}  // namespace aktis
