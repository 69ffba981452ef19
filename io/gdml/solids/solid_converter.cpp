#include "io/gdml/solids/solid_converter.hpp"

#include <fmt/format.h>

#include "geometry/detector.hpp"
#include "geometry/shapes/csg/simplify.hpp"
#include "geometry/shapes/faces/boundary.hpp"
#include "geometry/shapes/primitive.hpp"
#include "geometry/shapes/require.hpp"
#include "io/converted/converted.hpp"
#include "io/gdml/solids/read_solid.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

Bounds bounds_in_solid(const PlacedShape& placed) {
  if (const auto* mesh = std::get_if<Mesh>(&placed.shape)) return bounds_of(mesh->vertices);
  if (const auto* csg = std::get_if<CsgSolid>(&placed.shape)) return csg->boundary().bounds();
  return make_primitive(placed.shape).placed_bounds(placed.placement);
}

ConvertedSolid convert_tree(CsgNode csg) {
  std::optional<PlacedShape> result = simplified(std::move(csg));
  if (!result) return {};
  if (!(bounds_in_solid(*result).extent() <= limits::coordinate)) {
    refuse_shape("it reaches beyond the limit of " + to_text(limits::coordinate) + " mm");
  }
  return {std::make_shared<const Shape>(std::move(result->shape)), result->placement};
}

}  // namespace

SolidConverter::SolidConverter(Warnings& warnings, int segments)
    : warnings_(warnings), segments_(segments) {
  if (segments < 8 || segments > limits::segments || segments % 4 != 0) {
    refuse_shape(
        fmt::format("the segments to a circle must be a multiple of 4 from 8 to {}, not {}",
                    limits::segments, segments));
  }
}

ConvertedSolid SolidConverter::convert(const G4VSolid& solid, bool mirrored) {
  const std::string name = solids::name_of(solid);
  const auto named = [&](const std::string& cause) {
    return text::starts_with(cause, name) ? cause : name + ": " + cause;
  };
  try {
    return cached(solid, mirrored);
  } catch (const InputError& error) {
    throw InputError("", named(error.what()));
  } catch (const std::logic_error& error) {
    throw std::logic_error(named(error.what()));
  }
}

ConvertedSolid SolidConverter::cached(const G4VSolid& solid, bool mirrored) {
  const auto known = by_solid_.find({&solid, mirrored});
  if (known != by_solid_.end()) return known->second;
  Warnings repairs;
  CsgNode csg = solids::read_solid(solid, scaling(1, 1, mirrored ? -1 : 1), segments_, repairs);
  for (const Diagnostic& repair : repairs) {
    if (given_.insert(repair.text()).second) warnings_.push_back(repair);
  }
  std::string key = tree_bytes(csg);
  auto entry = by_tree_.find(key);
  if (entry == by_tree_.end()) {
    entry = by_tree_.emplace(std::move(key), convert_tree(std::move(csg))).first;
  }
  if (solids::is_composite(solid)) by_solid_[{&solid, mirrored}] = entry->second;
  return entry->second;
}

}  // namespace aktis
