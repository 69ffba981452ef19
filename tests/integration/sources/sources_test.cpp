// Analytic sources, volume sources and lists of photons, and locating their photons.
#include "geometry/navigation/locate/location.hpp"
#include "geometry/scene/locate.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/integration/sources/support.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

constexpr std::uint64_t many = 30000;
const Rotation<double> tilt = rotation_about({1, 2, 3}, 40);

Source disc_or_cone(const DiscOrCone& shape, const Vec3d& position = {},
                    const Vec3d& direction = {0, 0, 1}) {
  Source source = beam(many, position, direction);
  source.kind = shape;
  return source;
}

Source volume_source(VolumeSource region, std::uint64_t photons = many) {
  Source source = point(photons);
  source.kind = std::move(region);
  return source;
}

Source list_of(PhotonColumns columns) {
  Source source = point(0);
  source.kind = PhotonList{std::make_shared<const PhotonColumns>(std::move(columns))};
  return source;
}

Experiment nested() {
  Experiment e;
  const std::uint32_t water = e.add(clear(1.33)), glass = e.add(clear(1.5));
  e.place(Box{{100, 80, 60}}, water, at({}, tilt));
  e.place(tessellate(Sphere{20}, 12), glass, at({5, 0, 0}, tilt));
  e.place(Tube{8, 10, 3, 20, 250}, 0, at({5, 0, 0}, tilt));
  e.place(Sphere{9}, glass, at({60, 50, 0}));
  return e;
}

TEST(Location, AgreesWithTheHostAndClearBoxesAreClear) {
  const Experiment e = nested();
  Warnings warnings;
  const Scene scene(e.detector, {point(1, {-70, -70, -70}), point(1, {70, 70, 70})}, warnings);
  const GeometryView geometry = scene.data().host_view();
  const auto random_point = [](std::uint64_t i, std::uint32_t draw, double half) {
    const Uniforms u = draw_uniforms(1, {i}, 0, draw);
    return half * Vec3d{2.0 * u.a - 1, 2.0 * u.b - 1, 2.0 * u.c - 1};
  };
  Location at{{-69, -69, -69}, world_volume, 0};
  int clear_boxes = 0;
  for (std::uint64_t i = 0; i < 2000; ++i) {
    const Vec3d target = random_point(i, 0, i % 2 == 0 ? 60 : 18);
    at = locate_from(geometry, at, target, generic_direction());
    const PointLocation expected = locate(scene.data(), target, {});
    ASSERT_EQ(at.position, target);
    ASSERT_EQ(at.volume, expected.volume);
    ASSERT_EQ(at.medium, expected.medium);
    if (!box_is_clear(geometry, at.volume, target, {2, 2, 2})) continue;
    ++clear_boxes;
    for (std::uint32_t k = 1; k < 12; ++k) {
      const Vec3d offset = random_point(i, k, 1);
      ASSERT_EQ(locate(scene.data(), fma(2 / largest_magnitude(offset), offset, target), {}).volume,
                at.volume);
    }
  }
  EXPECT_GT(clear_boxes, 1000);
}

TEST(AnalyticSources, PointsAndBeamsMatchThoseOfTheTransportKernel) {
  Experiment e = nested();
  e.sources = {point(500, {1, 2, 3}), beam(300, {0, 0, 40}, {0, 1, -3})};
  e.sources[0].wavelength = UniformWavelength{300, 500};
  e.settings.events = 3;
  const Result plain = e.run();
  EXPECT_EQ(emitted(e).totals.digest, plain.totals.digest);
  e.sources.push_back(volume_source({"solid0", {}}, 10));
  const std::vector<PhotonState> mixed = emitted(e).final;
  EXPECT_TRUE(
      same({mixed.end() - 810, mixed.end() - 10}, {plain.final.end() - 800, plain.final.end()}));
}

TEST(AnalyticSources, FillTheirDiscAndCone) {
  for (const DiscOrCone& shape :
       {DiscOrCone{7, 30, false}, DiscOrCone{7, 180, false}, DiscOrCone{7, 0.01, false},
        DiscOrCone{7, 90, true}, DiscOrCone{7, 40, true}}) {
    Experiment e;
    const Transform frame = at({1, 2, 3}, tilt);
    e.sources = {disc_or_cone(shape, frame.position, tilt * Vec3d{0, 0, 1})};
    std::vector<Samples> columns(5);
    const auto measure = [&](double angle) {
      return std::pow(std::sin(shape.lambertian ? angle : angle / 2), 2);
    };
    for (const PhotonState& p : emitted(e).initial) {
      const Vec3d r = frame.to_local(p.position), d = unrotate(tilt, cast<double>(p.direction));
      const double angle = std::atan2(std::hypot(d.x, d.y), d.z),
                   widest = shape.half_angle * pi / 180;
      ASSERT_NEAR(r.z, 0, 1e-12);
      ASSERT_LE(angle, widest + 2e-7);
      ASSERT_NEAR(dot(p.direction, p.polarization), 0, 1e-6);
      columns[0].push_back(dot(r, r) / 49);
      columns[1].push_back(turn_of(r));
      columns[2].push_back(std::min(1.0, measure(angle) / measure(widest)));
      columns[3].push_back(turn_of(d));
      const Tangents<float> across = tangents(p.direction);
      columns[4].push_back(
          turn_of({dot(p.polarization, across.u), dot(p.polarization, across.v), 0}));
    }
    EXPECT_TRUE(uniform(columns)) << shape.half_angle;
    EXPECT_TRUE(uniform({columns[2]})) << shape.half_angle;
  }
}

TEST(AnalyticSources, ADiscOnAFaceEmitsOnTheSideThatItFaces) {
  for (const Rotation<double>& turn : {Rotation<double>{}, tilt}) {
    for (const double side : {1.0, -1.0}) {
      Experiment e;
      const std::uint32_t glass = e.add(clear(1.5));
      e.place(Tube{5, 10}, glass, at({}, turn));
      e.sources = {disc_or_cone({8, 90, true}, turn * Vec3d{0, 0, 5}, turn * Vec3d{0, 0, side})};
      e.sources[0].photons = 2000;
      const Emitted light = emitted(e);
      for (const PhotonState& p : light.initial) {
        const Vec3d r = unrotate(turn, p.position);
        ASSERT_EQ(p.material == glass, side < 0 && std::hypot(r.x, r.y) < 5);
      }
      EXPECT_EQ(light.count(Process::lost), 0U);
    }
  }
}

TEST(AnalyticSources, PulsesHaveTheirShapes) {
  using Shape = Pulse::Shape;
  const std::vector<std::pair<Pulse, double (*)(double)>> cases{
      {{Shape::gaussian, 2}, [](double t) { return std::erfc(t / std::sqrt(8)) / 2; }},
      {{Shape::uniform, 4}, [](double t) { return t / 4; }},
      {{Shape::exponential, 3}, [](double t) { return std::exp(-t / 3); }},
      {{Shape::table, 0, {-1, 0, 3}, {0, 5, 0}},
       [](double t) { return t < 0 ? (t + 1) * (t + 1) / 4 : 1 - (3 - t) * (3 - t) / 12; }}};
  for (const auto& entry : cases) {
    Experiment e;
    e.sources = {point(many)};
    e.sources[0].pulse = entry.first;
    e.sources[0].time = 2e9;
    EXPECT_TRUE(
        uniform({each(emitted(e).initial, [&](auto& p) { return entry.second(p.time - 2e9); })}));
  }
}

TEST(VolumeSources, AreUniformInALongBentFibre) {
  Experiment e;
  const std::uint32_t glass = e.add(clear(1.5));
  const Arc rim = elliptic_arc({2000.5, 0}, {2000.5, 0}, {2000, 0}, {0.5, 0.5}, true);
  e.place(CsgSolid({Revolved{{{rim}}, {0, 90}}, to_affine(at({}, tilt))}), glass, at({3, 0, 0}));
  e.sources = {volume_source({"solid0", {}}, 3000)};
  e.settings.max_steps = 1;
  std::vector<Samples> columns(3);
  for (const PhotonState& p : emitted(e).initial) {
    const Vec3d r = at({3, 0, 0}, tilt).to_local(p.position);
    const Vec3d across{std::hypot(r.x, r.y) - 2000, r.z, 0};
    ASSERT_EQ(p.material, glass);
    columns[0].push_back(std::atan2(r.y, r.x) / (pi / 2));
    columns[1].push_back(4 * dot(across, across));
    columns[2].push_back(turn_of(across));
  }
  EXPECT_TRUE(uniform(columns));
}

TEST(VolumeSources, ShareAMediumAmongSparseSolidsByVolume) {
  Experiment e;
  const std::uint32_t glass = e.add(clear(1.5));
  e.place(Box{{1e-3, 100, 20}}, glass, at({1e4, 0, 0}, tilt));
  e.place(Sphere{0.5}, glass).placements = {at({-1e4, 0, 0}), at({-1e4, 5e3, 0})};
  e.sources = {volume_source({{}, glass})};
  e.settings.max_steps = 1;
  const Emitted light = emitted(e);
  EXPECT_TRUE(
      has_mean(each(light.initial, [](auto& p) { return p.position.x > 0; }), 2 / (2 + pi / 3)));
  EXPECT_TRUE(has_mean(each(light.initial, [](auto& p) { return p.position.y > 1e3; }),
                       pi / 6 / (2 + pi / 3)));
}

TEST(VolumeSources, FindAMediumBehindAnOpenSheet) {
  Experiment e;
  const std::uint32_t water = e.add(clear(1.33));
  e.place(Box{{10, 10, 10}}, 0);
  Mesh level;
  level.vertices = {{-30, -30, -2}, {30, -30, -2}, {0, 40, -2}};
  level.triangles = {{0, 1, 2}};
  std::get<Solid>(e.place(level, water).content).outside = 0;
  e.sources = {volume_source({"solid0", water})};
  e.settings.max_steps = 1;
  EXPECT_TRUE(uniform({each(emitted(e).initial, [](auto& p) { return (p.position.z + 5) / 3; })}));
  e.sources = {volume_source({"solid1", {}})};
  EXPECT_THAT(refusal([&] { emitted(e); }), HasSubstr("has no inside"));
}

TEST(VolumeSources, ThatHaveNoSpaceAreRefused) {
  Experiment e;
  const std::uint32_t unused = e.add(clear(2));
  e.place(Box{{10, 10, 10}}, 0);
  e.place(Box{{10, 10, 5}}, 0).placements = {at({0, 0, 2.5}), at({0, 0, -2.5})};
  const auto refusal_of = [&](const VolumeSource& region) {
    e.sources = {volume_source(region, 1)};
    return refusal([&] { emitted(e); });
  };
  EXPECT_THAT(refusal_of({"tank", {}}),
              HasSubstr("source: the detector has no solid named \"tank\""));
  EXPECT_THAT(refusal_of({{}, unused}), HasSubstr("no part of the detector is filled with"));
  EXPECT_THAT(refusal_of({"solid0", unused}), HasSubstr("holds no"));
  EXPECT_THAT(refusal_of({"solid0", {}}), HasSubstr("no space was found"));
}

TEST(PhotonLists, OfARunsOwnPhotonsRepeatIt) {
  Experiment e = nested();
  e.sources = {volume_source({{}, 1}, 2000), volume_source({{}, 2}, 500)};
  e.sources[0].wavelength = UniformWavelength{300, 500};
  e.sources[0].pulse = {Pulse::Shape::gaussian, 1};
  e.settings.events = 2;
  const Emitted first = emitted(e);
  PhotonColumns columns;
  for (const PhotonState& p : first.initial) {
    columns.position.push_back(p.position);
    columns.direction.push_back(p.direction);
    columns.polarization.push_back(p.polarization);
    columns.wavelength.push_back(p.wavelength);
    columns.time.push_back(p.time);
  }
  columns.first_of_event = {0, 2500, 5000};
  e.sources = {list_of(columns)};
  e.settings.batch = 777;
  EXPECT_EQ(emitted(e).totals.digest, first.totals.digest);
}

TEST(PhotonLists, FillInWhatIsMissingAndStartBeyondAFace) {
  Experiment e;
  const std::uint32_t glass = e.add(clear(1.5));
  e.place(Box{{10, 10, 10}}, glass);
  PhotonColumns columns;
  columns.position = {{1, 1, 5}, {1, 1, 5}, {0, 0, 0}};
  columns.direction = {{0, 0, 3}, {0, 0, -1e-20F}, {0, 0, 1}};
  columns.polarization = {{}, {}, {2, 0, 0}};
  e.sources = {list_of(columns)};
  e.settings.events = 1000;
  e.settings.batch = 100;
  const Emitted light = emitted(e);
  ASSERT_EQ(light.initial.size(), 3000U);
  Samples turns;
  for (std::size_t i = 0; i < light.initial.size(); ++i) {
    const PhotonState& p = light.initial[i];
    ASSERT_EQ(p.material, i % 3 == 0 ? 0 : glass);
    ASSERT_EQ(p.direction, (Vec3f{0, 0, i % 3 == 1 ? -1.F : 1.F}));
    ASSERT_EQ(p.time, 0);
    ASSERT_EQ(p.wavelength, 400);
    ASSERT_EQ(p.polarization.z, 0);
    if (i % 3 < 2) turns.push_back(turn_of(cast<double>(p.polarization)));
  }
  EXPECT_EQ(light.initial[2].polarization, (Vec3f{1, 0, 0}));
  EXPECT_TRUE(uniform({turns}));
}

/// Large enough to be uploaded to a GPU in several chunks.
TEST(PhotonLists, KeepEveryRowOfALongList) {
  const bool on_a_gpu = backends().front() != "serial" && backends().front() != "openmp";
  PhotonColumns columns;
  for (int i = 0; i < (on_a_gpu ? 3'000'000 : 30'000); ++i)
    columns.position.push_back({1e-3 * i, 0, 0});
  columns.direction.resize(columns.position.size(), {0, 0, 1});
  Experiment e;
  e.sources = {list_of(columns)};
  const Emitted light = emitted(e);
  ASSERT_EQ(light.initial.size(), columns.position.size());
  for (std::size_t i = 0; i < light.initial.size(); ++i) {
    ASSERT_EQ(light.initial[i].position, columns.position[i]);
  }
}

TEST(ExplicitWorlds, HaveNoLightOutside) {
  Material water;
  water.refractive_index = {{300, 600}, {1.4, 1.3}};
  Experiment e(water);
  e.detector.shapes = {Sphere{10}};
  VolumeTree& tree = e.detector.tree.emplace();
  tree.logical.emplace_back().shape = 0;
  tree.physical.push_back({"world", {{}}, {}});
  PhotonColumns columns;
  columns.position = {{9, 9, 0}, {500, 0, 0}, {1, 0, 0}};
  columns.direction.resize(3, {-1, 0, 0});
  Source track = make_source("track", CherenkovTrack{{0, 0, 300}, 1});
  track.position = {0, 0, -300};
  e.sources = {list_of(columns), track, volume_source({"world", {}}, 100)};
  const Emitted light = emitted(e);
  EXPECT_EQ(light.count(Process::escaped), light.initial.size());
  EXPECT_EQ(light.final[0].position, columns.position[0]);
  EXPECT_EQ(light.final[1].position, columns.position[1]);
  EXPECT_NEAR(light.final[2].position.x, -10, 1e-6);
  EXPECT_GT(light.initial.size(), 600U);
  for (std::size_t i = 2; i < light.initial.size(); ++i)
    ASSERT_LT(norm(light.initial[i].position), 10);
}

}  // namespace
}  // namespace aktis::test
