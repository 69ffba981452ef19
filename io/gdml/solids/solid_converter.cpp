#include "io/gdml/solids/solid_converter.hpp"

#include <fmt/format.h>

#include <G4VSolid.hh>

#include "geometry/detector.hpp"
#include "geometry/shapes/require.hpp"
#include "io/gdml/solids/stages.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using namespace solids;

/// Growth below this, in mm, is within what navigation takes as contact.
constexpr double harmless_growth = 1e-6;

/// Whether the primitive is a plain copy of the solid's sizes, and so needs no check.
bool is_copied(const G4VSolid& solid) {
  const G4String type = solid.GetEntityType();
  return type == "G4Box" || type == "G4Tubs" || type == "G4Orb";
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
  const std::string name = name_of(solid);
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
  solids::CsgNode csg =
      read_solid(solid, solids::scaling(1, 1, mirrored ? -1 : 1), segments_, repairs);
  for (const Diagnostic& repair : repairs) warn(repair);
  std::string key = key_of(csg);
  auto entry = by_tree_.find(key);
  if (entry == by_tree_.end()) {
    entry = by_tree_.emplace(std::move(key), checked(solid, mirrored, std::move(csg))).first;
  }
  if (is_composite(solid)) by_solid_[{&solid, mirrored}] = entry->second;
  return entry->second;
}

ConvertedSolid SolidConverter::checked(const G4VSolid& solid, bool mirrored, solids::CsgNode csg) {
  const Bounds bounds = bounds_of(csg);
  if (!is_empty(csg) && bounds.extent() > limits::coordinate) {
    refuse_shape("it reaches beyond the limit of " + to_text(limits::coordinate) + " mm");
  }
  EvaluatedSolid result = evaluate_solid(std::move(csg), segments_);
  if (result.primitive && is_copied(solid)) return *result.primitive;

  require_closed(result.mesh, "its mesh");
  const std::string place = name_of(solid);
  if (result.growth > harmless_growth) {
    warn({"operands-grown", place,
          fmt::format("its operands only touch somewhere, and were grown by up to {} mm to join "
                      "or part them",
                      to_text(result.growth))});
  }
  if (!result.flaw.empty()) warn({"solid-touches-itself", place, result.flaw + " mm"});
  if (result.coarsened) {
    warn({"operands-coarsened", place,
          fmt::format(
              "it has so many curved operands that the slender ones got {} segments to a circle",
              segments_ / 4)});
  }
  const auto mismatch = find_mismatch(solid, mirrored, result.mesh, bounds);
  if (mismatch) warn({"solid-differs-from-geant4", place, *mismatch});

  if (result.primitive) return *result.primitive;
  if (result.mesh.triangles.empty()) return {};
  return {std::make_shared<const Shape>(std::move(result.mesh)), {}};
}

void SolidConverter::warn(const Diagnostic& warning) {
  if (given_.insert(warning.text()).second) warnings_.push_back(warning);
}

}  // namespace aktis
