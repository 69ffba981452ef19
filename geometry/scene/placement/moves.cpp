// Changes the placements of a detector.
#include <fmt/format.h>

#include <cmath>

#include "geometry/scene/scene.hpp"

namespace aktis {
namespace {

[[noreturn]] void refuse_move(const Move& move, const std::string& cause) {
  throw InputError("",
                   fmt::format("cannot move copy {} of item {}: {}", move.copy, move.item, cause));
}

template <class List>
auto& moved_entry(List& list, std::uint32_t index, const Move& move, const char* name) {
  if (index >= list.size())
    refuse_move(move, fmt::format("the number of {} is {}", name, list.size()));
  return list[index];
}

template <class AnyDetector>
auto& placement_of(const Move& move, AnyDetector& detector) {
  if (detector.tree) {
    auto& volume = moved_entry(detector.tree->physical, move.item, move, "physical volumes");
    return moved_entry(volume.copies, move.copy, move, "its copies").placement;
  }
  auto& item = moved_entry(detector.items, move.item, move, "items");
  return moved_entry(item.placements, move.copy, move, "its copies");
}

void check_placement(const Move& move) {
  const Transform& placement = move.placement;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(placement.position[axis]) <= limits::coordinate)) {
      refuse_move(move, "its position must be finite, and within 1e9 mm of the origin");
    }
  }
  const Rotation<double>& r = placement.rotation;
  if (!std::isfinite(norm(r.x) + norm(r.y) + norm(r.z)) ||
      orthonormality_error(r) > limits::rotation_error) {
    refuse_move(move, "its matrix is not a rotation within 1e-12");
  }
}

}  // namespace

std::vector<Move> reverse_moves(const std::vector<Move>& moves, const Detector& detector) {
  std::vector<Move> back;
  back.reserve(moves.size());
  for (const Move& move : moves) {
    check_placement(move);
    back.push_back({move.item, move.copy, placement_of(move, detector)});
  }
  return back;
}

std::vector<Move> apply_moves(const std::vector<Move>& moves, Detector& detector) {
  std::vector<Move> back = reverse_moves(moves, detector);
  for (const Move& move : moves) placement_of(move, detector) = move.placement;
  return back;
}

}  // namespace aktis
