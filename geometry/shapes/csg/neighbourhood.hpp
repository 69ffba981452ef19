// The solid near one part of an operand's face, as a decision diagram on the surfaces that cross
// the part. The part belongs to the boundary where the solid lies just behind it and not just in
// front of it.
#pragma once

#include <map>
#include <vector>

#include "geometry/shapes/csg/diagrams.hpp"
#include "geometry/shapes/csg/operands.hpp"

namespace aktis {

/// Where dot(normal, point) is `height`.
struct CuttingPlane {
  Vec3d normal;
  double height;
};

/// The plane that cuts a face on the plane `own` along its line of intersection with `other`. If
/// the two are nearly parallel it is perpendicular to both, so that the faces on both are cut along
/// the same line, however ill-conditioned that is. Its normal is 0 for parallel planes.
CuttingPlane cutting_plane(const ExactSurface& own, const ExactSurface& other);

/// Where a part lies relative to a canonical surface that is not its own. One that only touches the
/// surface lies on one side of it.
Position position_of(const Operands& operands, const OperandFace& face, const FacePart& part,
                     std::uint32_t surface);

class Neighbourhood {
 public:
  /// `operand_bvh` is over the operands' boxes. All arguments must outlive the result.
  Neighbourhood(const Operands& operands, const BinaryBvh& operand_bvh, const OperandFace& face,
                FacePart part, Diagrams& diagrams);

  const FacePart& part() const { return part_; }

  /// About how many surfaces must be tested to find a point's visibility.
  std::size_t complexity() const { return complexity_; }

  /// The normal of the surface that passes nearest to the part's middle.
  Vec3d nearest_normal() const;

  /// Where the part belongs to the boundary. Of faces that coincide, the earliest operand's does.
  Diagram visibility();

 private:
  /// A face of a mesh, cut down to a convex cell around the part.
  struct NearFace {
    std::uint32_t surface;
    ConvexPolygon corners;
  };

  /// Where an expression holds, just behind the part and just in front of it.
  struct Values {
    Diagram behind = Diagrams::no, in_front = Diagrams::no;
    Diagram ends_here = Diagrams::no;  ///< behind and not in front; only if it has the own operand
  };

  struct NearOperand {
    std::uint32_t index;
    std::vector<NearFace> faces{};
    Values values{};
  };

  struct Relation {
    Position position;
    int alignment = 0;  ///< 1 or -1 if the part lies on the surface, and faces up or down
  };

  Relation relation_to(std::uint32_t surface);
  Position position(HalfSpace side, bool in_front);
  Diagram select(HalfSpace side, bool in_front, Diagram inside, Diagram outside);
  Diagram in_sector(const RevolvedInterior& interior, bool in_front, Diagram inside);
  Diagram in_profile(const RevolvedInterior& interior, std::uint32_t node, bool in_front);
  Diagram in_revolved(const Operand& operand, bool in_front);
  std::vector<NearFace> near_faces(const Operand& mesh) const;
  Diagram in_mesh(const std::vector<NearFace>& faces, double rounding, bool in_front);
  Diagram on_own_face();
  Values evaluate(const Expression& expression, const NearOperand* first, const NearOperand* last);

  const Operands& operands_;
  const OperandFace& face_;
  FacePart part_;
  Diagrams& diagrams_;
  Bounds bounds_;
  Vec3d point_, outwards_;  ///< a point of the part, and the solid's outward normal there
  std::map<std::uint32_t, Relation> relations_;
  std::vector<NearOperand> near_;
  std::vector<std::uint32_t> crossing_;  ///< surfaces
  std::size_t complexity_ = 0;
};

}  // namespace aktis
