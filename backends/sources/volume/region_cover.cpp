#include "backends/sources/volume/region_cover.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "backends/sources/volume/cell_layer.hpp"
#include "core/base/error.hpp"

namespace aktis {
namespace {

/// Cuts the largest of the cells that hold faces, again and again.
class RegionCover {
 public:
  RegionCover(const SceneData& scene, const VolumeSource& source, const std::string& where)
      : scene_(scene),
        medium_(source.medium.value_or(none)),
        alike_(scene, region_volumes(scene, source, where)) {
    const double margin = 4.0 * scene.tables.bump_distance;
    for (std::size_t i = 0; i + 1 < alike_.firsts.size(); ++i) {
      const VolumeCopy& copy = alike_.copies[alike_.firsts[i]];
      sets_.push_back({{scene, alike_.solids_of(scene, copy), scene.expansion.frames[copy.frame],
                        margin, shapes_},
                       {scene, copy, alike_.limits, medium_},
                       alike_.firsts[i],
                       alike_.firsts[i + 1] - alike_.firsts[i]});
      const std::uint32_t placed = scene.tables.volumes[copy.volume].solid;
      const Bounds box = placed == none ? scene.world.padded(-4 * scene.least_tolerance)
                                        : scene.body(placed).bounds().padded(-margin);
      add(sets_.back(), {ConvexCell(box), sets_.back().faces.all()});
    }
  }

  /// Whether the cells that could be cut are so small that this would gain nothing.
  bool is_finished() const { return pending_.empty() || 128 * pending_volume_ < settled_volume_; }

  /// Goes on until it has done this much work in all, counted in cuts of a cell with few faces.
  void refine(double work) {
    while (work_ < work && !is_finished()) {
      std::pop_heap(pending_.begin(), pending_.end());
      Pending next = std::move(pending_.back());
      pending_.pop_back();
      pending_volume_ -= next.volume;
      const CellWithFaces cell{std::move(next.cell.shape), std::move(next.faces)};
      work_ += 1 + static_cast<double>(cell.faces.size()) / 16;
      for (CellWithFaces& part : cut_cell(next.set->faces, cell)) add(*next.set, std::move(part));
    }
  }

  RegionTables tables() {
    std::vector<const CoveringCell*> cells;
    cells.reserve(settled_.size() + pending_.size());
    for (const CoveringCell& cell : settled_) cells.push_back(&cell);
    for (Pending& pending : pending_) {
      if (!pending.cell.anchor) give_anchor(*pending.set, pending.cell);
      cells.push_back(&pending.cell);
    }
    return {alike_.copies, alike_.limits, medium_, cells};
  }

 private:
  /// Volumes that are alike.
  struct Set {
    VolumeFaces faces;
    VolumeProbe probe;
    std::uint32_t first_copy, copies;
  };

  struct Pending {
    double volume;  ///< of all its copies
    Set* set;
    CoveringCell cell;
    std::vector<CellFace> faces;

    bool operator<(const Pending& other) const { return volume < other.volume; }
  };

  static void give_anchor(Set& set, CoveringCell& cell) {
    const VolumeProbe::Point point = set.probe.anchor_for(cell.shape);
    cell.anchor = {point.position, point.state.exclusions, none};
    cell.medium = point.state.medium;
  }

  /// Photons take faces that lie closer together than the contact tolerance to touch.
  bool is_too_thin(const ConvexCell& shape) const {
    return std::any_of(shape.walls().begin(), shape.walls().end(), [&](const CellWall& wall) {
      return wall.height - shape.along(wall.normal).lower < scene_.least_tolerance;
    });
  }

  void add(Set& set, CellWithFaces part) {
    if (part.shape.empty() || is_too_thin(part.shape)) return;
    part.faces = set.faces.within(part.shape, std::move(part.faces));
    const std::optional<FoundLayer> found = find_layer(set.faces, part, set.probe);
    CoveringCell cell{std::move(part.shape), set.first_copy, set.copies};
    if (found) cell.layer = found->layer;
    const bool is_clear = part.faces.empty();
    if (is_clear) {
      const std::optional<PointState> state = set.probe.state_in(cell.shape);
      if (!state || !set.probe.in_region(*state)) return;
      cell.medium = state->medium;
    }
    double volume = 0;
    cell.for_each_piece([&](const ConvexCell::Corners& /*corners*/, double own) { volume += own; });
    if (is_clear || (found && found->is_final) || !cell.shape.can_be_cut()) {
      if (!is_clear) give_anchor(set, cell);
      settled_volume_ += volume;
      return settled_.push_back(std::move(cell));
    }
    pending_volume_ += volume;
    pending_.push_back({volume, &set, std::move(cell), std::move(part.faces)});
    std::push_heap(pending_.begin(), pending_.end());
  }

  const SceneData& scene_;
  std::uint32_t medium_;
  AlikeVolumes alike_;
  FacesByShape shapes_;
  std::deque<Set> sets_;
  std::deque<CoveringCell> settled_;
  std::vector<Pending> pending_;  ///< a heap
  double settled_volume_ = 0, pending_volume_ = 0, work_ = 0;
};

/// The share of tries that find a point, from random numbers that no seed changes.
double acceptance_of(const RegionTables& tables, const SceneData& scene, int most_tries) {
  constexpr int enough = 256;
  if (tables.empty()) return 0;
  const RegionView region = tables.view(scene.host_view(), InPlace{});
  int tries = 0, found = 0;
  for (Location at; tries < most_tries && found < enough; ++tries) {
    const PhotonId id{static_cast<std::uint64_t>(tries)};
    const auto draw = [&](std::uint32_t block) { return draw_uniforms(0, id, 0, block); };
    if (region.try_point(draw, 0, at)) ++found;
  }
  return static_cast<double>(found) / tries;
}

}  // namespace

RegionTables cover_region(const SceneData& scene, const VolumeSource& source,
                          const std::string& where) {
  // The poorer the acceptance, the more work is worth doing.
  struct Stage {
    double work, good_enough;
  };
  constexpr Stage stages[] = {{2048, 0.85}, {8192, 0.7},     {16384, 0.35},
                              {32768, 0.1}, {131072, 0.004}, {524288, 0}};
  // With this, one photon in 1e14 finds no point in all its tries.
  constexpr double least_acceptance = 1e-3;
  RegionCover cover(scene, source, where);
  for (const Stage* stage = stages;; ++stage) {
    cover.refine(stage->work);
    RegionTables tables = cover.tables();
    const bool is_last = stage->good_enough == 0 || cover.is_finished();
    const double acceptance = acceptance_of(tables, scene, is_last ? 1 << 15 : 1 << 10);
    if (acceptance >= (is_last ? least_acceptance : stage->good_enough)) return tables;
    if (!is_last) continue;
    throw InputError(where, acceptance == 0
                                ? "no space was found for the light: other solids fill the "
                                  "region, or it is too small a part of the solid around it"
                                : "the region is too small a part of the solid around it to "
                                  R"(be filled; make it a closed solid, and give that as "solid")");
  }
}

}  // namespace aktis
