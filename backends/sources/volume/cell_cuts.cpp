#include "backends/sources/volume/cell_cuts.hpp"

#include <algorithm>

namespace aktis {
namespace {

class CutChooser {
 public:
  CutChooser(const VolumeFaces& volume, const CellWithFaces& cell)
      : volume_(volume), shape_(cell.shape), faces_(cell.faces) {}

  /// A few flat faces are cut out exactly. Otherwise it takes a cut that leaves few faces on each
  /// side, or else one that halves the bend of a curved face, or the cell.
  CellWall choose() {
    constexpr std::size_t few = 4;
    const std::size_t flat = count(CellFace::Kind::flat), curved = count(CellFace::Kind::curved);
    const bool all_listed = flat + curved == faces_.size();
    if (all_listed && flat > 0 && flat <= few) {
      const CellFace& face = *std::find_if(faces_.begin(), faces_.end(), [](const CellFace& own) {
        return own.kind == CellFace::Kind::flat;
      });
      if (norm(face.flat_normal()) > 0) {
        const Vec3d normal = normalized(face.flat_normal());
        return {normal, dot(normal, face.points[0])};
      }
    }
    const bool bends = all_listed && curved > 0 && flat <= few;
    best_cost_ = !bends ? 0.97 : faces_.size() > 2 ? 0.93 : 0.88;
    for (const Vec3d& direction : directions()) try_cuts_across(direction);
    if (best_) return *best_;
    Bend most;
    for (const CellFace& face : faces_) {
      if (!bends || face.kind != CellFace::Kind::curved) continue;
      const Bend own(volume_.surface_of(face), shape_);
      if (own.amount > most.amount) most = own;
    }
    if (most.amount > 0) return most.cut;
    const Vec3d across = normalized(shape_.diameter());
    const Interval range = shape_.along(across);
    return {across, 0.5 * (range.lower + range.upper)};
  }

 private:
  std::size_t count(CellFace::Kind kind) const {
    return std::count_if(faces_.begin(), faces_.end(),
                         [&](const CellFace& face) { return face.kind == kind; });
  }

  std::vector<Vec3d> directions() const {
    std::vector<Vec3d> all;
    const auto add = [&](const Vec3d& direction) {
      if (norm(direction) < 1e-100) return;
      const Vec3d unit = normalized(direction);
      const auto is_parallel = [&](const Vec3d& other) { return norm(cross(unit, other)) < 1e-12; };
      if (std::none_of(all.begin(), all.end(), is_parallel)) all.push_back(unit);
    };
    Vec3d mean_normal;
    for (const CellFace& face : faces_) {
      const Vec3d normal = face.kind == CellFace::Kind::flat
                               ? face.flat_normal()
                               : cross(face.points[1], face.points[2]);
      mean_normal = fma(dot(mean_normal, normal) < 0 ? -1.0 : 1.0, normal, mean_normal);
    }
    for (const std::size_t i : {std::size_t{0}, faces_.size() / 2, faces_.size() - 1}) {
      const CellFace& face = faces_[i];
      if (face.kind == CellFace::Kind::flat) {
        add(face.flat_normal());
        if (i == 0) add(cross(face.flat_normal(), face.points[1] - face.points[0]));
        if (i == 0) add(cross(face.flat_normal(), face.points[2] - face.points[1]));
      } else if (face.kind == CellFace::Kind::curved) {
        add(face.bound.gradient);
        add(volume_.surface_of(face).to_own.matrix.z);
      }
      if (face.kind == CellFace::Kind::flat || (face.kind == CellFace::Kind::curved && i > 0))
        continue;
      for (int axis = 1; axis <= 3; ++axis) add(face.points[axis]);
    }
    add(mean_normal);
    return all;
  }

  /// The cost of a cut is the volume on each side, times the fourth root of its share of the faces.
  double cost_of(double share_below, std::size_t below, std::size_t above) const {
    const auto weight = [&](std::size_t part) {
      return std::sqrt(std::sqrt(static_cast<double>(part) / static_cast<double>(faces_.size())));
    };
    return share_below * weight(below) + (1 - share_below) * weight(above);
  }

  /// Tries a cut at each end of each face, as if the cell were a prism, and then measures the best.
  void try_cuts_across(const Vec3d& direction) {
    starts_.clear();
    ends_.clear();
    for (const CellFace& face : faces_) {
      const Interval own = volume_.along(face, shape_, direction);
      starts_.push_back(own.lower);
      ends_.push_back(own.upper);
    }
    std::sort(starts_.begin(), starts_.end());
    std::sort(ends_.begin(), ends_.end());
    const Interval range = shape_.along(direction);
    const double slack = volume_.margin() / 2;
    struct {
      double cost, height = 0;
      std::size_t below = 0, above = 0;
    } best{best_cost_};
    for (const std::vector<double>* heights : {&starts_, &ends_}) {
      std::size_t below = 0, ended = 0;
      for (const double height : *heights) {
        if (height < range.lower || height > range.upper) continue;
        while (below < starts_.size() && starts_[below] < height - slack) ++below;
        while (ended < ends_.size() && ends_[ended] <= height + slack) ++ended;
        const std::size_t above = ends_.size() - ended;
        const double cost =
            cost_of((height - range.lower) / (range.upper - range.lower), below, above);
        if (cost < best.cost) best = {cost, height, below, above};
      }
    }
    if (best.cost == best_cost_) return;
    if (whole_ == 0) whole_ = shape_.volume();
    const CellWall cut{direction, best.height};
    const double cost = cost_of(shape_.clipped(cut, volume_.margin() / 64).volume() / whole_,
                                best.below, best.above);
    if (!(cost < best_cost_)) return;
    best_cost_ = cost;
    best_ = cut;
  }

  const VolumeFaces& volume_;
  const ConvexCell& shape_;
  const std::vector<CellFace>& faces_;
  std::vector<double> starts_, ends_;
  double whole_ = 0, best_cost_ = 0;
  std::optional<CellWall> best_;
};

}  // namespace

std::array<CellWithFaces, 2> cut_cell(const VolumeFaces& volume, const CellWithFaces& cell) {
  const auto [normal, height] = CutChooser(volume, cell).choose();
  const double margin = volume.margin();
  std::array<CellWithFaces, 2> parts{
      CellWithFaces{cell.shape.clipped({normal, height - margin}, margin / 64), {}},
      CellWithFaces{cell.shape.clipped({-normal, -height - margin}, margin / 64), {}}};
  for (const CellFace& face : cell.faces) {
    const Interval range = volume.along(face, cell.shape, normal);
    if (range.lower < height - margin / 2) parts[0].faces.push_back(face);
    if (range.upper > height + margin / 2) parts[1].faces.push_back(face);
  }
  return parts;
}

}  // namespace aktis
