#include "geometry/shapes/solid_face.hpp"

namespace aktis {

template <class Points>
FaceDepths::FaceDepths(const std::vector<SolidFace>& faces, const Points& points) : faces_(&faces) {
  of_face_.reserve(faces.size());
  of_group_.reserve(faces.size());
  for (const SolidFace& face : faces) {
    const Interval depth = of_face_.emplace_back(
        std::visit([&](const auto& kind) { return kind.depths(points); }, face.surface));
    if (face.group == static_cast<int>(of_group_.size())) of_group_.push_back(depth);
    AKTIS_EXPECT(face.group + 1 == static_cast<int>(of_group_.size()));
    const auto join = [&](double a, double b) { return face.reflex ? max(a, b) : min(a, b); };
    Interval& group = of_group_.back();
    group = {join(group.lower, depth.lower), join(group.upper, depth.upper)};
  }
}

template FaceDepths::FaceDepths(const std::vector<SolidFace>&, const Patch&);
template FaceDepths::FaceDepths(const std::vector<SolidFace>&, const Triangle&);

bool FaceDepths::inside(double tolerance) const {
  return std::all_of(of_group_.begin(), of_group_.end(),
                     [&](const Interval& depth) { return depth.lower >= -tolerance; });
}

bool FaceDepths::outside(double tolerance) const {
  return std::any_of(of_group_.begin(), of_group_.end(),
                     [&](const Interval& depth) { return depth.upper <= tolerance; });
}

bool FaceDepths::may_touch(std::size_t index, double tolerance, double rim) const {
  bool may = of_face_[index].holds(0, tolerance);
  for (int group = 0; may && group < static_cast<int>(of_group_.size()); ++group) {
    may = of_group_[group].upper >= (group == (*faces_)[index].group ? 0 : rim) - tolerance;
  }
  return may;
}

bool FaceDepths::may_touch_any(double tolerance) const {
  for (std::size_t i = 0; i < of_face_.size(); ++i) {
    if (may_touch(i, tolerance)) return true;
  }
  return false;
}

}  // namespace aktis
