// Light at a face, against plane waves that obey Maxwell's boundary conditions.
#include <gtest/gtest.h>

#include <array>

#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"
#include "tests/unit/core/probes.hpp"

namespace aktis::test {
namespace {

constexpr double degree = pi / 180;

/// A plane wave. Its magnetic field is index * direction x field.
struct Wave {
  Vec3d direction, field;
};

/// Light comes down on the plane z = 0, within the plane y = 0. `twist` is the angle of its
/// polarisation from p.
struct Incidence {
  double n1, n2, angle, twist;

  Wave incident() const {
    const double sin = std::sin(angle), cos = std::cos(angle);
    return {{sin, 0, -cos}, {std::cos(twist) * cos, std::sin(twist), std::cos(twist) * sin}};
  }

  /// Solves for the two waves that make E and H continuous along the plane.
  std::array<Wave, 2> reflected_and_refracted() const {
    const double s1 = std::sin(angle), c1 = std::cos(angle);
    const double s2 = n1 * s1 / n2, c2 = std::sqrt(1 - s2 * s2);
    const Vec3d e = incident().field;
    // Each part obeys E + R = T, and Y1 (E - R) = Y2 T, where Y is the ratio of H to E.
    const auto reflect = [](double y1, double y2) { return (y1 - y2) / (y1 + y2); };
    const double rx = e.x * reflect(n1 / c1, n2 / c2), ry = e.y * reflect(n1 * c1, n2 * c2);
    return {Wave{{s1, 0, c1}, {rx, ry, -rx * s1 / c1}},
            Wave{{s2, 0, -c2}, {e.x + rx, e.y + ry, (e.x + rx) * s2 / c2}}};
  }

  FresnelProbe probe(const Rotation<double>& frame, double u) const {
    const Wave wave = incident();
    return {{cast<float>(frame * wave.direction), cast<float>(frame * wave.field)},
            cast<float>(frame * Vec3d{0, 0, 1}),
            static_cast<float>(n1),
            static_cast<float>(n2),
            static_cast<float>(u)};
  }
};

std::vector<Rotation<double>> test_frames() {
  return {{}, rotation_about({1, 0, 0}, 180), rotation_about({1, -2, 3}, 125)};
}

/// A polarisation and its opposite are the same.
void expect_wave(const Light& light, const Wave& wave, const Rotation<double>& frame,
                 double error) {
  EXPECT_LE(norm(cast<double>(light.direction) - frame * wave.direction), error);
  const Vec3d found = cast<double>(light.polarization), field = frame * normalized(wave.field);
  EXPECT_LE(std::min(norm(found - field), norm(found + field)), error);
}

void expect_fresnel(const Incidence& incidence, double error = 1e-5) {
  SCOPED_TRACE(testing::Message() << incidence.n1 << " to " << incidence.n2 << " at "
                                  << incidence.angle / degree << ", twisted by "
                                  << incidence.twist / degree);
  const auto [reflected, refracted] = incidence.reflected_and_refracted();
  const double reflectance = dot(reflected.field, reflected.field);
  const double transmittance = dot(refracted.field, refracted.field) * incidence.n2 *
                               -refracted.direction.z / (incidence.n1 * reflected.direction.z);
  ASSERT_NEAR(reflectance + transmittance, 1, 1e-12);
  const double margin = 1e-5 * std::sqrt(reflectance) + 1e-10;
  for (const Rotation<double>& frame : test_frames()) {
    const std::vector<Interaction> found =
        evaluate<FresnelProbe>({incidence.probe(frame, reflectance + margin),
                                incidence.probe(frame, reflectance - margin)});
    EXPECT_EQ(found[0].process, Process::refracted);
    expect_wave(found[0].light, refracted, frame, error);
    if (reflectance < margin) continue;
    EXPECT_EQ(found[1].process, Process::fresnel_reflected);
    expect_wave(found[1].light, reflected, frame, error);
  }
}

TEST(Fresnel, GivesTheReflectanceAndBothWavesAtAnyAngle) {
  for (const double twist : {0, 20, 45, 90, 135}) {
    for (const double angle : {5, 30, 45, 52, 60, 80, 89}) {
      expect_fresnel({1, 1.5, angle * degree, twist * degree});
      expect_fresnel({1.33, 2.4, angle * degree, twist * degree});
    }
    for (const double angle : {5, 20, 30, 38, 41}) {
      expect_fresnel({1.5, 1, angle * degree, twist * degree});
    }
  }
}

TEST(Fresnel, ReflectsOnlySAtBrewstersAngle) {
  for (const double twist : {0, 45, 90}) {
    expect_fresnel({1, 1.5, std::atan(1.5), twist * degree});
    expect_fresnel({1.5, 1, std::atan(1 / 1.5), twist * degree});
  }
}

TEST(Fresnel, KeepsThePolarisationAtNormalIncidence) {
  for (const double twist : {0, 30, 45, 90}) {
    expect_fresnel({1, 1.5, 0, twist * degree});
    expect_fresnel({1.5, 1, 0, twist * degree});
  }
}

/// Runs the probes on a face between two media of constant index.
std::vector<Interaction> interact(const Surface& surface, double n1, double n2,
                                  const std::vector<BoundaryProbe>& probes) {
  return evaluate(probes, {{clear(n1), clear(n2)}, {surface}, Velocity::group});
}

// Here the plane of incidence is lost in rounding.
TEST(Fresnel, IsContinuousNearNormalIncidence) {
  for (const Rotation<double>& frame : test_frames()) {
    for (const double angle : {1e-8, 1e-6, 0.9e-4, 1.1e-4, 3e-4, 1e-3, 1e-2}) {
      SCOPED_TRACE(angle);
      const Incidence incidence{1, 1.5, angle, 30 * degree};
      const FresnelProbe p = incidence.probe(frame, 0);
      const auto with = [&](float u) {
        return BoundaryProbe{p.light, p.normal, 400, {u, u, u, u, u}};
      };
      const auto found = interact(coating(0), 1, 1.5, {with(0.03999F), with(0.04001F)});
      const auto [reflected, refracted] = incidence.reflected_and_refracted();
      expect_wave(found[0].light, reflected, frame, 1e-5);
      expect_wave(found[1].light, refracted, frame, 1e-5);
    }
  }
}

/// The wave that a perfect conductor reflects.
Wave mirrored(const Wave& wave) {
  return {{wave.direction.x, wave.direction.y, -wave.direction.z},
          {-wave.field.x, -wave.field.y, wave.field.z}};
}

TEST(Fresnel, BeyondTheCriticalAngleIsAMirror) {
  for (const Rotation<double>& frame : test_frames()) {
    for (const double angle : {std::asin(1 / 1.5) + 1e-5, 60 * degree, 89.99 * degree}) {
      const Incidence incidence{1.5, 1, angle, 45 * degree};
      const Interaction found = evaluate<FresnelProbe>({incidence.probe(frame, 1 - 0x1p-24)})[0];
      EXPECT_EQ(found.process, Process::total_internal);
      expect_wave(found.light, mirrored(incidence.incident()), frame, 1e-6);
    }
  }
}

TEST(Fresnel, GrazingLightTurnsAwayFromTheFace) {
  for (const Rotation<double>& frame : test_frames()) {
    for (const double slope : {0.0, 1e-9, 1e-7, 1e-5}) {
      for (const double n2 : {1, 2}) {
        const FresnelProbe probe = Incidence{1.5, n2, pi / 2 - slope, 1}.probe(frame, 0.5);
        const Light found = evaluate<FresnelProbe>({probe})[0].light;
        EXPECT_GT(dot(cast<double>(found.direction), cast<double>(probe.normal)), 0);
        EXPECT_NEAR(norm(found.polarization), 1, 1e-6);
      }
    }
  }
}

TEST(Fresnel, EqualIndicesChangeNothing) {
  const FresnelProbe probe = Incidence{1.33, 1.33, 1.5, 1}.probe(test_frames().back(), 0);
  const Interaction found = evaluate<FresnelProbe>({probe})[0];
  EXPECT_EQ(found.process, Process::crossed);
  EXPECT_EQ(found.light.direction, probe.light.direction);
  EXPECT_EQ(found.light.polarization, probe.light.polarization);
}

TEST(DefaultSurface, FollowsItsProbabilitiesAndLeavesTheRestToFresnel) {
  const Incidence incidence{1, 1.5, 75 * degree, 45 * degree};
  const Rotation<double> frame = test_frames().back();
  const FresnelProbe p = incidence.probe(frame, 0);
  Surface surface = coating(0, 0.15, 0.2, 0.25);
  std::get<DefaultSurface>(surface.model).detect = {{300, 700}, {0, 0.4}};
  std::vector<BoundaryProbe> probes;
  for (const Uniforms& u : draw(200'000)) probes.push_back({p.light, p.normal, 400, u});

  std::array<std::uint64_t, process_count> counts{};
  Samples diffuse;
  for (const Interaction& found : interact(surface, 1, 1.5, probes)) {
    const bool is_first = counts.at(static_cast<int>(found.process))++ == 0;
    if (found.process == Process::diffuse) {
      diffuse.push_back(std::pow(std::max(dot(found.light.direction, p.normal), 0.F), 2));
    } else if (found.process == Process::specular && is_first) {
      expect_wave(found.light, mirrored(incidence.incident()), frame, 1e-6);
    }
  }
  const double reflectance = std::pow(norm(incidence.reflected_and_refracted()[0].field), 2);
  const std::vector<std::pair<Process, double>> shares{
      {Process::detected, 0.1},
      {Process::surface_absorbed, 0.15},
      {Process::diffuse, 0.2},
      {Process::specular, 0.25},
      {Process::fresnel_reflected, 0.3 * reflectance},
      {Process::refracted, 0.3 * (1 - reflectance)}};
  for (const auto& [process, share] : shares) {
    const int i = static_cast<int>(process);
    EXPECT_TRUE(binomial(counts.at(i), probes.size(), share)) << process_names[i];
  }
  EXPECT_TRUE(uniform({diffuse}));
}

TEST(DefaultSurface, PassesNothingIfItsProbabilitiesAddUpToOne) {
  const float last = 1 - 0x1p-24F;
  std::vector<BoundaryProbe> probes;
  for (int nm = 290; nm < 710; ++nm) {
    probes.push_back(
        {{{0, 0, -1}, {1, 0, 0}}, {0, 0, 1}, static_cast<float>(nm), {last, 0, 0, 0, last}});
  }
  const Surface sloping{
      "", DefaultSurface{{{300, 700}, {0.1, 0.6}}, {{300, 700}, {0.6, 0.1}}, Curve::constant(0.3)}};
  for (const Surface& surface : {sloping, coating(0.333333, 0.333333, 0.333333)}) {
    for (const Interaction& found : interact(surface, 1, 1, probes)) {
      ASSERT_EQ(found.process, Process::diffuse);
    }
  }
}

struct FilmOptics : BasicOptics {
  static constexpr std::uint32_t surface_models = 1U << 2U;
  static_assert(std::is_same_v<std::variant_alternative_t<2, SurfaceModel>, ThinFilm>);
};

struct WeightedOptics : BasicOptics {
  static constexpr bool weights = true;
};

template <class Features>
void expect_bits_of_full_optics(const Surface& surface) {
  const OpticsTables tables({clear(1), clear(1.5)}, {surface}, Velocity::phase, Features::weights);
  const OpticsView optics = tables.view(InPlace{});
  const FresnelProbe p = Incidence{1, 1.5, 50 * degree, 30 * degree}.probe({}, 0);
  const auto hash = [&](auto features, const Uniforms& u) {
    Photon photon{{}, 0, p.light, optics.find_bin(400)};
    float weight = 1;
    const Process process = interact_at_boundary<decltype(features)>(
        optics, optics.media[0], photon, 0, 1, p.normal, u, {}, weight);
    return photon_hash({}, state_of(photon, process, none), weight);
  };
  for (const Uniforms& u : draw(1000)) ASSERT_EQ(hash(Features{}, u), hash(FullOptics{}, u));
}

TEST(OpticsFeatures, EachCanBeEnabledAlone) {
  const Curve half = Curve::constant(0.5);
  expect_bits_of_full_optics<FilmOptics>(
      {"", ThinFilm{{Curve::constant(2), half}, 20, half, half}});
  expect_bits_of_full_optics<WeightedOptics>(coating(0.1, 0.2, 0.2, 0.2));
}

}  // namespace
}  // namespace aktis::test
