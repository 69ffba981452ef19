// Makes the faces and tables of a Boundary from the visible parts of the operands' faces.
#pragma once

#include <unordered_map>

#include "geometry/shapes/csg/diagrams.hpp"
#include "geometry/shapes/csg/operands.hpp"

namespace aktis {

/// Whether an arc runs along its chord throughout, so that lines across the chord can end it.
bool is_shallow(const std::vector<ConicBezier>& profile);

class BoundaryWriter {
 public:
  explicit BoundaryWriter(const Operands& operands)
      : operands_(operands), boundary_(operands.boundary) {}

  void add(const OperandFace& face, const FacePart& part, const Diagrams& diagrams, Diagram trim);
  Boundary finish();

 private:
  std::uint32_t stored_surface(std::uint32_t surface);
  std::uint32_t stored_trim(const Diagrams& diagrams, Diagram trim);
  std::uint32_t store(SurfacePatch patch);
  void add_face(const OperandFace& whole, FacePart part, const Vec3d& normal, std::uint32_t patch);
  float seam() const { return static_cast<float>(operands_.seam + 2 * operands_.noise()); }

  const Operands& operands_;
  Boundary boundary_;
  std::unordered_map<std::uint32_t, std::uint32_t> surfaces_;  ///< from the operands' numbers
  std::vector<std::uint32_t> canonical_surfaces_;              ///< by face
};

}  // namespace aktis
