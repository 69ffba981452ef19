// An optical surface, and the list of its possible models. surface_model.hpp says what a model has.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/physics/surfaces/angle_table.hpp"
#include "core/physics/surfaces/default_surface.hpp"
#include "core/physics/surfaces/geant4_surface.hpp"
#include "core/physics/surfaces/thin_film.hpp"
#include "core/physics/surfaces/unmodelled_surface.hpp"

namespace aktis {

/// In a config, each model but the first is chosen by its own key.
using SurfaceModel =
    std::variant<DefaultSurface, Geant4Surface, ThinFilm, AngleTable, UnmodelledSurface>;

struct Surface {
  std::string name;
  SurfaceModel model{};
  Extrapolation beyond{};  ///< applies to the curves that `efficiencies` lists
};

/// One default-constructed value of each model, in order.
std::vector<SurfaceModel> all_surface_models();

/// Shows a model's keys to a visitor. Only a visitor that changes nothing may see a const model.
FieldList fields_of(const SurfaceModel& model);

/// Whether the surface detects any light, at any wavelength or angle.
bool can_detect(const Surface& surface);

SurfaceProbabilities approximate_probabilities(const Surface& surface, double wavelength);

/// The surface's wavelength shifter, or null.
const Reemission* reemission_of(const Surface& surface);

std::vector<NamedCurve> named_curves(const Surface& surface);

/// The curves by which a surface detects, such as one for each row of a table by angle.
std::vector<const Curve*> efficiencies(const Surface& surface);

}  // namespace aktis
