#include "io/config/sources.hpp"

#include <algorithm>
#include <cmath>

#include "io/config/optics.hpp"

namespace aktis::config {
namespace {

constexpr Range wavelength_range{limits::min_wavelength, limits::max_wavelength};
/// The cosine between two perpendicular unit vectors that are written to three decimals.
constexpr double cosine_rounding = 0.002;

double read_nanometres(const Node& node, Context& context) {
  const double wavelength = node.number(wavelength_range);
  if (wavelength < 50) {
    context.warnings().push_back(
        node.where() + ": " + format_number(wavelength) +
        " nm is far from visible light; if it is in um or eV, convert it to nm");
  }
  return wavelength;
}

Vec3d read_polarization(const Node& node, const std::optional<Vec3d>& beam) {
  const Vec3d polarization = node.direction();
  if (!beam) return polarization;
  const double cosine = dot(polarization, *beam);
  if (std::abs(cosine) > cosine_rounding) {
    const double degrees = std::acos(std::clamp(cosine, -1.0, 1.0)) * 180 / pi;
    node.fail("must be perpendicular to the beam's direction, but the angle between them is " +
              format_number(std::round(100 * degrees) / 100) + " degrees");
  }
  return normalized(fma(-cosine, *beam, polarization));
}

Source read_source(const Node& node, Context& context) {
  if (const auto type = node.find("type"); type && type->text() == R"("cherenkov")") {
    type->fail("cherenkov sources are" + unsupported);
  }
  node.allow({"type", "photons", "position", "direction", "wavelength", "polarization", "time"});
  Source source;
  source.where = node.where();
  if (node.at("type").choice("source type", {"point", "beam"}) == 1) {
    source.direction = node.at("direction").direction();
  } else {
    node.forbid("direction", R"(a point source is isotropic; for a direction, use "type": "beam")");
  }
  source.photons = node.at("photons").count(0, limits::photons_per_event);
  source.position = node.at("position", "[0, 0, 0]").vector(ranges::coordinate);
  source.wavelength = read_wavelength(node.at("wavelength"), context);
  if (const auto polarization = node.find("polarization")) {
    source.polarization = read_polarization(*polarization, source.direction);
  }
  source.time = node.at("time", "0").number({-limits::time, limits::time});
  return source;
}

}  // namespace

std::variant<UniformWavelength, Curve> read_wavelength(const Node& node, Context& context) {
  if (node.is_number()) {
    const double line = read_nanometres(node, context);
    return UniformWavelength{line, line};
  }
  if (!node.is_object()) node.expected(R"(a number, {"uniform": [a, b]} or {"spectrum": curve})");
  node.allow({"uniform", "spectrum"});
  if (node.one_of({"uniform", "spectrum"}) == "spectrum") {
    return read_spectrum(node.at("spectrum"), context);
  }
  const Node uniform = node.at("uniform");
  const std::vector<Node> ends = uniform.list(2, "[shortest, longest] in nm");
  const UniformWavelength band{read_nanometres(ends[0], context), ends[1].number(wavelength_range)};
  if (band.lower > band.upper) uniform.fail("the shorter wavelength must come first");
  return band;
}

std::vector<Source> read_sources(const Node& list, std::uint64_t events, Context& context) {
  std::vector<Source> sources;
  std::uint64_t photons = 0;
  for (const Node& node : list.list()) {
    sources.push_back(read_source(node, context));
    photons += sources.back().photons;
    if (photons > limits::photons_per_event) {
      list.fail("together they emit more than the limit of " +
                std::to_string(limits::photons_per_event) + " photons in one event");
    }
  }
  if (photons > limits::photons / events) {
    list.fail(std::to_string(events) + " events of " + std::to_string(photons) +
              " photons exceed the limit of " + std::to_string(limits::photons) + " in one run");
  }
  return sources;
}

}  // namespace aktis::config
