// The solid near one part of an operand's face, as a decision diagram on the surfaces that cross
// the part. The part belongs to the boundary where the solid lies just behind it and not just in
// front of it.
#pragma once

#include <map>
#include <vector>

#include "geometry/shapes/csg/position.hpp"

namespace aktis {

class Neighbourhood {
 public:
  /// `operand_bvh` is over the operands' boxes. All arguments must outlive the result.
  Neighbourhood(const Operands& operands, const BinaryBvh& operand_bvh, const OperandFace& face,
                FacePart part, Diagrams& diagrams);

  /// For a piece of the part of `whole`, which must outlive the result.
  Neighbourhood(const Neighbourhood& whole, FacePart part);

  const FacePart& part() const { return part_; }

  /// About how many surfaces must be tested to find a point's visibility.
  std::size_t complexity() const { return complexity_; }

  /// The normal of the surface that passes nearest to the part's middle.
  Vec3d nearest_normal() const;

  /// Where the part belongs to the boundary. Of faces that coincide, the earliest operand's does.
  Diagram visibility();

 private:
  static constexpr Diagram no = Diagrams::no, yes = Diagrams::yes;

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
    std::vector<NearFace> faces{};  ///< of a mesh, until `values` are found from them
    Values values{};                ///< of the operand itself, even if it is subtracted
    std::size_t complexity = 0;
    bool is_flush = false;     ///< the part may lie on one of its faces
    bool is_needless = false;  ///< others decide a boolean that it is in

    bool is_constant() const {
      return faces.empty() && values.behind == values.in_front &&
             Diagrams::is_constant(values.behind);
    }
  };

  struct Relation {
    Position position;
    int alignment = 0;  ///< 1 or -1 if the part lies on the surface, and faces up or down
  };

  Neighbourhood(const Operands& operands, const OperandFace& face, FacePart part,
                Diagrams& diagrams);

  bool may_meet(const Bounds& box) const;
  void add_operand(std::uint32_t index);
  std::optional<bool> constant_value(const Expression& expression, NearOperand* first,
                                     NearOperand* last);
  void drop_needless_operands();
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
  const Neighbourhood* whole_ = nullptr;
  double margin_;  ///< how far the cell around the part reaches: further than any vertex was moved
  Bounds bounds_;
  Vec3d point_, outwards_;  ///< a point of the part, and the solid's outward normal there
  std::map<std::uint32_t, Relation> relations_;
  std::vector<NearOperand> near_;        ///< by index; none if the part is hidden
  std::vector<std::uint32_t> crossing_;  ///< surfaces
  std::size_t complexity_ = 0;
};

}  // namespace aktis
