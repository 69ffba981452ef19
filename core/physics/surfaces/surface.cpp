#include "core/physics/surfaces/surface.hpp"

namespace aktis {
namespace {

template <class... Models>
std::vector<SurfaceModel> one_of_each(const std::variant<Models...>& /*list*/) {
  static_assert(sizeof...(Models) <= 32, "an optics feature type has one bit for each model");
  return {Models{}...};
}

}  // namespace

std::vector<SurfaceModel> all_surface_models() { return one_of_each(SurfaceModel{}); }

FieldList fields_of(const SurfaceModel& model) {
  return std::visit([](const auto& given) { return fields_of(given); }, model);
}

bool can_detect(const Surface& surface) {
  return std::visit([](const auto& model) { return model.can_detect(); }, surface.model);
}

SurfaceProbabilities approximate_probabilities(const Surface& surface, double wavelength) {
  return std::visit([&](const auto& model) { return model.approximate(wavelength); },
                    surface.model);
}

const Reemission* reemission_of(const Surface& surface) {
  const auto* model = std::get_if<DefaultSurface>(&surface.model);
  return model != nullptr && model->reemission ? &*model->reemission : nullptr;
}

std::vector<NamedCurve> named_curves(const Surface& surface) {
  std::vector<NamedCurve> curves;
  for (const FieldEntry& field : list_fields(fields_of(surface.model))) {
    if (field.curve != nullptr && field.kind != CurveKind::spectrum) {
      curves.push_back({field.path, field.curve});
    }
  }
  return curves;
}

std::vector<const Curve*> efficiencies(const Surface& surface) {
  std::vector<const Curve*> curves;
  for (const FieldEntry& field : list_fields(fields_of(surface.model))) {
    if (field.kind == CurveKind::efficiency) curves.push_back(field.curve);
  }
  return curves;
}

}  // namespace aktis
