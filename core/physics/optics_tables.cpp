#include "core/physics/optics_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace aktis {
namespace {

// Lengths and coefficients stay within these, so that sums of their reciprocals are finite floats.
constexpr double min_length = 1e-30;
constexpr double max_length = 1e30;
constexpr std::size_t max_values = std::size_t{1} << 27U;

bool is_constant(const Curve& curve) {
  return std::all_of(curve.y.begin(), curve.y.end(), [&](double y) { return y == curve.y[0]; });
}

void add_grid_points(const Curve& curve, std::vector<float>& points) {
  if (is_constant(curve)) return;
  for (const double wavelength : curve.wavelengths()) {
    points.push_back(static_cast<float>(std::clamp(wavelength, 1e-15, 1e15)));
  }
}

}  // namespace

Curve group_velocity(const Curve& refractive_index) {
  if (is_constant(refractive_index)) return Curve::constant(speed_of_light / refractive_index.y[0]);
  std::vector<double> energy = refractive_index.x;
  std::vector<double> n = refractive_index.y;
  if (refractive_index.axis == Axis::wavelength) {
    std::reverse(energy.begin(), energy.end());
    std::reverse(n.begin(), n.end());
    for (double& x : energy) x = hc / x;
  }
  Curve velocity{{}, {}, Axis::energy};
  const auto add = [&](std::size_t interval, double f) {
    const std::size_t next = interval + 1;
    const double index = (1 - f) * n[interval] + f * n[next];
    const double slope = (n[next] - n[interval]) / std::log(energy[next] / energy[interval]);
    velocity.x.push_back((1 - f) * energy[interval] + f * energy[next]);
    velocity.y.push_back(speed_of_light / (slope > 0 ? index + std::min(slope, 1e6) : index));
  };
  const std::size_t last = energy.size() - 2;
  add(0, 0);
  for (std::size_t interval = 0; interval < last; ++interval) add(interval, 0.5);
  add(last, 1);
  return velocity;
}

OpticsTables::OpticsTables(const std::vector<Material>& materials,
                           const std::vector<Surface>& surfaces, Velocity velocity, bool weighted)
    : needs_full_optics_(weighted) {
  scalars_.group_velocity = velocity == Velocity::group;
  scalars_.weighted = weighted;
  std::vector<Curve> velocities;
  std::vector<float> points;
  for (const Material& material : materials) {
    velocities.push_back(scalars_.group_velocity ? material.group_velocity.value_or(
                                                       group_velocity(material.refractive_index))
                                                 : Curve{});
    add_grid_points(velocities.back(), points);
    for (const NamedCurve& named : named_curves(material)) add_grid_points(*named.curve, points);
  }
  for (const Surface& surface : surfaces) {
    for (const NamedCurve& named : named_curves(surface)) add_grid_points(*named.curve, points);
  }
  build_grid(std::move(points));

  for (std::size_t i = 0; i < materials.size(); ++i) add_medium(materials[i], velocities[i]);
  for (const Surface& surface : surfaces) add_surface(surface);
  scalars_.transparent = add_length(std::nullopt);
}

void OpticsTables::add_surface(const Surface& surface) {
  const auto add = [&](const auto& model) -> std::uint32_t {
    if constexpr (std::decay_t<decltype(model)>::sampling == SurfaceSampling::refused) {
      throw InputError("",
                       fmt::format(R"(the surface "{}" is of the kind {}, which Aktis does not )"
                                   R"(model; replace it under "surfaces")",
                                   surface.name, model.kind));
    } else {
      return model.add_to(*this);
    }
  };
  default_surfaces_.emplace_back();
  surfaces_.push_back(
      {static_cast<std::uint32_t>(surface.model.index()), std::visit(add, surface.model)});
  AKTIS_ENSURE(surfaces_.back().record != none || surface.model.index() == 0);
  needs_full_optics_ |= surfaces_.back().record != none;
}

void OpticsTables::add_medium(const Material& material, const Curve& velocity) {
  const auto first = static_cast<std::uint32_t>(components_.size());
  for (const Reemission& component : material.reemission) add_shifter(component);
  if (const std::optional<Mie>& mie = material.mie) {
    components_.push_back({add_length(mie->length), {}, {}, 0});
    options_.push_back({ComponentOptions::mie, 1, 0, static_cast<float>(mie->forward),
                        static_cast<float>(mie->backward), static_cast<float>(mie->forward_ratio)});
  }
  const std::uint32_t flags =
      (material.has_index ? 0 : MediumRecord::no_index) |
      (material.rules == BoundaryRules::geant4 ? MediumRecord::geant4_rules : 0);
  needs_full_optics_ |= flags != 0 || material.mie.has_value();
  media_.push_back({add_curve(material.refractive_index), add_length(material.absorption_length),
                    add_length(material.rayleigh_length), add_curve(velocity), first,
                    static_cast<std::uint32_t>(components_.size()) - first, flags});
}

std::uint32_t OpticsTables::add_shifter(const Reemission& shifter) {
  components_.push_back({add_length(shifter.absorption_length), add_curve(shifter.probability),
                         add_spectrum(shifter.spectrum, shifter.binned),
                         static_cast<float>(shifter.decay_time)});
  ComponentOptions options;
  options.flags = (shifter.delay == Delay::fixed ? ComponentOptions::fixed_delay : 0) |
                  (shifter.cut_off ? ComponentOptions::cut_off : 0) |
                  (shifter.mean_photons ? ComponentOptions::poisson : 0);
  options.mean_photons = static_cast<float>(shifter.mean_photons.value_or(1));
  options.longest = static_cast<float>(shifter.spectrum.wavelengths().back());
  options_.push_back(options);
  needs_full_optics_ |= options.flags != 0;
  has_secondaries_ |= shifter.mean_photons.value_or(0) > 0;
  return static_cast<std::uint32_t>(components_.size()) - 1;
}

void OpticsTables::build_grid(std::vector<float> points) {
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  if (points.empty()) points.push_back(1);
  // An extra bin beyond each end lets a curve jump at its first or last point.
  points.insert(points.begin(), 0.999F * points.front());
  points.push_back(1.001F * points.back());
  for (std::size_t i = 1; i < points.size(); ++i) bins_.push_back({points[i - 1], points[i]});

  // Some tables reach far into the radio band, which would leave all of optics in the first cell.
  constexpr float widest_cell = 2;
  scalars_.range = {points.front(), points.back()};
  scalars_.cells_per_nm =
      std::max(OpticsView::guide_cells / (points.back() - points.front()), 1 / widest_cell);
  std::uint32_t bin = 0;
  for (std::uint32_t cell = 0; cell < OpticsView::guide_cells; ++cell) {
    while (bin + 1 < bins_.size() && scalars_.guide_cell(bins_[bin].last) < cell) ++bin;
    guide_.push_back(bin);
  }
}

CurveRef OpticsTables::add_curve(const Curve& curve) {
  AKTIS_EXPECT(std::is_sorted(curve.x.begin(), curve.x.end()));
  auto bits = static_cast<std::uint32_t>(values_.size() << CurveRef::shift);
  if (curve.coefficient) bits |= CurveRef::coefficient;
  if (is_constant(curve)) {
    values_.push_back({static_cast<float>(curve.y[0]), static_cast<float>(curve.y[0])});
    return {bits};
  }
  if (values_.size() + bins_.size() > max_values) {
    throw InputError("",
                     fmt::format("the optical tables are too large: the number of tables times "
                                 "that of all their distinct wavelengths is above {}; thin them "
                                 "out, or give them the same wavelengths",
                                 max_values));
  }
  // Points of the curve that were rounded onto the grid keep their own values. If several round to
  // one float, the curve jumps there.
  const std::vector<double> own = curve.wavelengths();
  const std::vector<float> rounded(own.begin(), own.end());
  const auto at = [&](float point, bool from_above) {
    const auto [first, last] = std::equal_range(rounded.begin(), rounded.end(), point);
    if (first == last) return static_cast<float>(curve.at(point));
    const auto index = static_cast<std::size_t>((from_above ? last - 1 : first) - rounded.begin());
    return static_cast<float>(curve.y[curve.axis == Axis::energy ? own.size() - 1 - index : index]);
  };
  for (const Endpoints& bin : bins_) values_.push_back({at(bin.first, true), at(bin.last, false)});
  return {bits | CurveRef::tabulated | (curve.axis == Axis::energy ? CurveRef::by_energy : 0)};
}

CurveRef OpticsTables::add_length(const std::optional<Curve>& length) {
  Curve curve = length.value_or(Curve{{}, {0}, Axis::wavelength, true});
  for (double& y : curve.y) y = std::clamp(y, curve.coefficient ? 0 : min_length, max_length);
  if (is_constant(curve) && !curve.coefficient) curve = {{}, {1 / curve.y[0]}, curve.axis, true};
  return add_curve(curve);
}

SpectrumRef OpticsTables::add_spectrum(const Curve& density, bool binned) {
  AKTIS_EXPECT(density.x.size() >= 2 && density.x.size() == density.y.size());
  const std::vector<double>& x = density.x;
  const double peak = density.maximum();
  const auto weight = [&](std::size_t i) {
    return (density.y[i - 1] / peak + density.y[i] / peak) * (x[i] - x[i - 1]);
  };
  double total = 0;
  for (std::size_t i = 1; i < x.size(); ++i) total += weight(i);

  const auto first = static_cast<std::uint32_t>(pieces_.size());
  const double sign = density.axis == Axis::energy ? -1 : 1;
  double sum = 0;
  for (std::size_t i = 1; i < x.size(); ++i) {
    if (weight(i) == 0) continue;
    sum += weight(i);
    const double start = binned ? 0.5 : density.y[i - 1] / (density.y[i - 1] + density.y[i]);
    pieces_.push_back({static_cast<float>(sign * x[i - 1]), static_cast<float>(sign * x[i]),
                       static_cast<float>(start), static_cast<float>(sum / total)});
  }
  return {first, static_cast<std::uint32_t>(pieces_.size()) - first};
}

SpectrumRef OpticsTables::add_spectrum(const EmissionSpectrum& spectrum) {
  if (const auto* density = std::get_if<Curve>(&spectrum)) return add_spectrum(*density);
  const auto& range = std::get<UniformWavelength>(spectrum);
  pieces_.push_back({static_cast<float>(range.lower), static_cast<float>(range.upper), 0.5F, 1});
  return {static_cast<std::uint32_t>(pieces_.size()) - 1, 1};
}

}  // namespace aktis
