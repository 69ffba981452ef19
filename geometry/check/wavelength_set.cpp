#include "geometry/check/wavelength_set.hpp"

#include <algorithm>

#include "core/physics/surfaces/surface.hpp"

namespace aktis::check {
namespace {

/// All the wavelengths at which a curve that matters here has a corner.
std::vector<double> corners(const Detector& detector, const std::vector<Source>& sources) {
  std::vector<double> points;
  const auto add = [&](const Curve& curve) {
    for (const double wavelength : curve.wavelengths()) points.push_back(wavelength);
  };
  for (const Source& source : sources) {
    if (!has_spectrum(source)) {
      add(Curve{{100, 400, 1000}});
      continue;
    }
    const auto* range = std::get_if<UniformWavelength>(&source.wavelength);
    add(range != nullptr ? Curve{{range->lower, range->upper}}
                         : std::get<Curve>(source.wavelength));
  }
  for (const Surface& s : detector.surfaces) {
    for (const NamedCurve& property : named_curves(s)) add(*property.curve);
  }
  for (const Material& material : detector.materials) {
    if (material.absorption_length) add(*material.absorption_length);
    for (const Reemission& r : material.reemission) {
      for (const Curve* curve : {&r.absorption_length, &r.probability, &r.spectrum}) add(*curve);
    }
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  return points;
}

bool is_emitted(const Detector& detector, const std::vector<Source>& sources, double wavelength) {
  for (const Material& material : detector.materials) {
    for (const Reemission& component : material.reemission) {
      if (emits(component.spectrum, wavelength)) return true;
    }
  }
  for (const Surface& surface : detector.surfaces) {
    const Reemission* shifter = reemission_of(surface);
    if (shifter != nullptr && emits(shifter->spectrum, wavelength)) return true;
  }
  return std::any_of(sources.begin(), sources.end(),
                     [&](const Source& source) { return emits(source, wavelength); });
}

}  // namespace

bool emits(const Curve& spectrum, double wavelength) {
  const double x = spectrum.axis == Axis::energy ? hc / wavelength : wavelength;
  return x >= spectrum.x.front() && x <= spectrum.x.back() && spectrum.at(wavelength) > 0;
}

bool emits(const Source& source, double wavelength) {
  if (!has_spectrum(source)) return true;
  const auto* range = std::get_if<UniformWavelength>(&source.wavelength);
  return range != nullptr ? wavelength >= range->lower && wavelength <= range->upper
                          : emits(std::get<Curve>(source.wavelength), wavelength);
}

double attenuation(const Curve& length, double wavelength) {
  const double value = length.at(wavelength);
  return length.coefficient ? value : 1 / std::max(value, 1e-30);
}

double loss(const Material& material, double wavelength) {
  double sum =
      material.absorption_length ? attenuation(*material.absorption_length, wavelength) : 0;
  for (const Reemission& component : material.reemission) {
    sum += (1 - component.probability.at(wavelength)) *
           attenuation(component.absorption_length, wavelength);
  }
  return sum;
}

WavelengthGrid::WavelengthGrid(const Detector& detector, const std::vector<Source>& sources) {
  double previous = 0;
  for (const double corner : corners(detector, sources)) {
    for (const double wavelength : {0.5 * (previous + corner), corner}) {
      if (is_emitted(detector, sources, wavelength)) samples_.push_back(wavelength);
    }
    previous = corner;
  }
  const auto shift_of = [&](const Reemission& component) {
    return Shift{where([&](double w) { return component.probability.at(w) > 0; }),
                 where([&](double w) { return emits(component.spectrum, w); })};
  };
  for (const Surface& surface : detector.surfaces) {
    const auto shares = [&](double w) { return approximate_probabilities(surface, w); };
    transmitted_.push_back(where([&](double w) { return shares(w).may_transmit(); }));
    detected_.push_back(where([&](double w) { return shares(w).may_detect(); }));
    const Reemission* shifter = reemission_of(surface);
    surface_shifts_.push_back(shifter != nullptr ? shift_of(*shifter) : Shift{});
  }
  for (const Material& material : detector.materials) {
    std::vector<Shift>& shifts = shifts_.emplace_back();
    for (const Reemission& component : material.reemission) shifts.push_back(shift_of(component));
    std::vector<double>& losses = losses_.emplace_back(WavelengthSet().size(), HUGE_VAL);
    for (std::size_t i = 0; i < samples_.size(); ++i) {
      losses[band(i)] = std::min(losses[band(i)], loss(material, samples_[i]));
    }
  }
}

WavelengthSet WavelengthGrid::where(const Test& test) const {
  WavelengthSet light;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    if (test(samples_[i])) light.set(band(i));
  }
  return light;
}

std::vector<double> WavelengthGrid::wavelengths(const Test& test) const {
  std::vector<double> result;
  std::copy_if(samples_.begin(), samples_.end(), std::back_inserter(result), test);
  return result;
}

std::vector<double> WavelengthGrid::wavelengths(const WavelengthSet& light) const {
  std::vector<double> result;
  for (std::size_t i = 0; i < samples_.size(); ++i) {
    if (light[band(i)]) result.push_back(samples_[i]);
  }
  return result;
}

WavelengthSet WavelengthGrid::of(const Source& source) const {
  return where([&](double wavelength) { return emits(source, wavelength); });
}

WavelengthSet WavelengthGrid::reemitted(std::uint32_t surface, const WavelengthSet& light) const {
  const Shift& shift = surface_shifts_[surface];
  return (light & shift.from).any() ? shift.to : WavelengthSet();
}

WavelengthSet WavelengthGrid::shifted(std::uint32_t material, WavelengthSet light) const {
  for (WavelengthSet before; before != light;) {
    before = light;
    for (const Shift& shift : shifts_[material]) {
      if ((light & shift.from).any()) light |= shift.to;
    }
  }
  return light;
}

double WavelengthGrid::least_loss(std::uint32_t material, const WavelengthSet& light) const {
  double least = HUGE_VAL;
  for (std::size_t i = 0; i < light.size(); ++i) {
    if (light[i]) least = std::min(least, losses_[material][i]);
  }
  return least;
}

}  // namespace aktis::check
