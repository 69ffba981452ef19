#include "core/model/material.hpp"

#include <fmt/format.h>

#include "core/model/run_settings.hpp"

namespace aktis {

void Reemission::fields(FieldVisitor& f, bool in_bulk) {
  if (in_bulk) {
    f.curve({"absorption_length", Presence::required}, absorption_length, CurveKind::length);
  }
  f.curve("probability", probability, CurveKind::probability);
  f.curve({"spectrum", Presence::required}, spectrum, CurveKind::spectrum);
  f.number("decay_time", decay_time, 0, limits::time);
  f.choice("delay", "delay", delay, {{"exponential", Delay::exponential}, {"fixed", Delay::fixed}});
  f.flag("binned", binned);
  f.flag("cut_off", cut_off);
  if (in_bulk && f.has("mean_photons", mean_photons.has_value())) {
    f.number("mean_photons", mean_photons ? *mean_photons : mean_photons.emplace(), 0,
             limits::mean_photons);
  }
  f.extrapolation(beyond, "probability", probability);
}

void Mie::fields(FieldVisitor& f) {
  f.curve({"length", Presence::required}, length, CurveKind::length);
  f.number({"forward", Presence::required}, forward, -1, 1);
  f.number("backward", backward, -1, 1);
  f.number("forward_ratio", forward_ratio, 0, 1);
}

std::vector<NamedCurve> named_curves(const Material& material) {
  std::vector<NamedCurve> curves{{"refractive_index", &material.refractive_index}};
  const auto add = [&](const char* key, const std::optional<Curve>& curve) {
    if (curve) curves.push_back({key, &*curve});
  };
  add("group_velocity", material.group_velocity);
  add("absorption_length", material.absorption_length);
  add("rayleigh_length", material.rayleigh_length);
  if (material.mie) curves.push_back({"mie/length", &material.mie->length});
  for (std::size_t i = 0; i < material.reemission.size(); ++i) {
    const Reemission& shifter = material.reemission[i];
    curves.push_back(
        {fmt::format("reemission/{}/absorption_length", i), &shifter.absorption_length});
    curves.push_back({fmt::format("reemission/{}/probability", i), &shifter.probability});
  }
  return curves;
}

}  // namespace aktis
