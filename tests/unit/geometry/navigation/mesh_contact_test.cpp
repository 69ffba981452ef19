// Which faces the rounding of a mesh file, and the error of facets, may join.
#include "tests/support/hierarchy_experiment.hpp"
#include "tests/unit/geometry/navigation/support.hpp"

namespace aktis::test {
namespace {

constexpr double thin_layer = 150e-6;

Shape carved(const Vec3d& size, const Figure& hole) {
  return CsgSolid(combined(Operation::subtract, figure(Box{size}), hole).tree);
}

/// The media along a line that is given in the frame of `pose`.
Numbers media_in(const Experiment& experiment, const Transform& pose, const Vec3d& from,
                 const Vec3d& direction) {
  return media_along(experiment, pose.to_outer(from), pose.rotation * direction);
}

/// Expects these media on lines that leave the z axis at the height z, all round.
void expect_all_round(Experiment experiment, double z, const Numbers& media,
                      const Transform& pose = {}) {
  Numbers expected, found;
  for (int i = 0; i < 24; ++i) {
    const Vec3d direction{std::cos(0.53 * i + 0.1), std::sin(0.53 * i + 0.1), 0.01};
    experiment.sources.push_back(beam(1, pose.to_outer({0, 0, z}), pose.rotation * direction));
    expected.insert(expected.end(), media.begin(), media.end());
  }
  const Result result = experiment.run(keep_tracks);
  for (const PhotonState& state : result.points) {
    if (state.process != Process::escaped) found.push_back(state.material);
  }
  EXPECT_EQ(found, expected) << "at the height " << z;
  EXPECT_EQ(result.warnings, Warnings{});
}

/// The refusal of a scene, or else its warnings.
std::string complaints(const Experiment& experiment) {
  try {
    Warnings warnings;
    const Scene scene(experiment.detector, {}, warnings);
    return warnings.empty() ? "" : warnings.front().code;
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(MeshContact, FacetsTakeTheirAllowanceOnlyToTheFaceThatTheyFollow) {
  const Mesh rod = tessellate(Tube{25, 100}, 48);
  for (const bool imported : {false, true}) {
    const Transform pose = imported ? turned : Transform{};
    SCOPED_TRACE(imported);
    Experiment experiment = with_media(3);
    const auto place_rod = [&](const Vec3d& centre) {
      if (imported) experiment.place(as_file(rod, pose * at(centre)), 1);
      if (!imported) experiment.place(rod, 1, pose * at(centre));
    };
    // The rod ends 4 um above the bottom of a blind bore, and 4 um below a lid. The lid holds a
    // second rod, and lies 150 nm above the block.
    place_rod({0, 0, 0.004});
    experiment.place(carved({80, 80, 120}, figure(Tube{25, 120}, at({0, 0, 20}))), 2,
                     pose * at({0, 0, -10}));
    const Figure holes =
        combined(Operation::unite, figure(Tube{26, 20}, at({0, 0, -69.992 - thin_layer})),
                 figure(Tube{25, 120}, at({0, 0, 20})));
    experiment.place(carved({80, 80, 120}, holes), 3, pose * at({0, 0, 110 + thin_layer}));
    place_rod({0, 0, 120 + thin_layer});
    expect_all_round(experiment, 0, {1, 2, 0}, pose);
    expect_all_round(experiment, 120, {1, 3, 0}, pose);
    EXPECT_EQ(media_in(experiment, pose, {1, 2, 0}, {0, 0, -1}), (Numbers{1, 0, 2, 0}));
    EXPECT_EQ(media_in(experiment, pose, {1, 2, 0}, {0, 0, 1}), (Numbers{1, 0, 3, 1, 0}));
    EXPECT_EQ(media_in(experiment, pose, {30, 2, 0}, {0, 0, 1}), (Numbers{2, 0, 3, 0}));
  }
}

TEST(MeshContact, AFileKeepsTheGapThatItsCornersShow) {
  for (const double gap : {thin_layer, 0.005}) {
    // One solid has a tight bore below z = 0, and a wider one above.
    const Figure bores = combined(Operation::unite, figure(Tube{25, 200}),
                                  figure(Tube{25 + gap, 100}, at({0, 0, 50})));
    Experiment experiment = with_media(2);
    experiment.place(as_file(tessellate(Tube{25, 100}, 48)), 1);
    experiment.place(carved({80, 80, 80}, bores), 2);
    expect_all_round(experiment, -20, {1, 2, 0});
    expect_all_round(experiment, 20, {1, 0, 2, 0});
  }
}

TEST(MeshContact, AnExactCoatLiesOnAFacetedBall) {
  Experiment experiment = with_media(2);
  experiment.place(as_file(tessellate(Sphere{20}, 24), turned), 1);
  experiment.place(
      CsgSolid(
          combined(Operation::subtract, figure(Sphere{20 + thin_layer}), figure(Sphere{20})).tree),
      2, turned);
  expect_all_round(experiment, 3, {1, 2, 0}, turned);
  EXPECT_EQ(media_in(experiment, turned, {1, 2, 30}, {0.1, 0, -1}), (Numbers{0, 2, 1, 2, 0}));
}

TEST(MeshContact, FilesFollowCurvesHoweverTheyWereExported) {
  const Mesh rod = tessellate(Tube{5, 20}, 32);
  Mesh few_digits = rod, cut = rod;
  for (Vec3d& p : few_digits.vertices)
    p = {std::rint(1e3 * p.x) / 1e3, std::rint(1e3 * p.y) / 1e3, p.z};
  few_digits.facet_error = 0;
  few_digits.imported = true;
  // A boolean leaves corners in the middle of facets.
  for (std::size_t i = 0; i < rod.triangles.size(); i += 2) {
    const auto [a, b, c] = rod.triangles[i];
    const auto middle = static_cast<std::uint32_t>(cut.vertices.size());
    cut.vertices.push_back((1.0 / 3) * (rod.vertices[a] + rod.vertices[b] + rod.vertices[c]));
    cut.triangles[i] = {a, b, middle};
    cut.triangles.insert(cut.triangles.end(), {{b, c, middle}, {c, a, middle}});
  }
  for (const Mesh& mesh : {few_digits, as_file(cut), as_file(tessellate(Tube{5.002, 20}, 32))}) {
    Experiment experiment = with_media(2);
    experiment.place(mesh, 1);
    experiment.place(Tube{8, 10, 5}, 2);
    expect_all_round(experiment, 1, {1, 2, 0});
  }
}

TEST(MeshContact, FilesInBoresAndOnRodsLoseNoLight) {
  for (const bool file_outside : {false, true}) {
    AuditedScene scene(turned);
    scene.add(Tube{8, 12, 5}, {}, file_outside ? Form::file : Form::exact);
    scene.add(Tube{5, 12}, {}, file_outside ? Form::exact : Form::file);
    scene.add_source(point(2000, {1, 1, 1}));
    scene.expect_no_faults();
  }
}

TEST(MeshContact, TruePolygonsAndFlatLidsFollowNoCurve) {
  Mesh prism = tessellate(Tube{5, 20}, 32);
  prism.facet_error = 0;
  for (const Mesh& mesh : {prism, as_file(tessellate(Tube{5, 20}, 8))}) {
    Experiment experiment = with_media(2);
    experiment.place(mesh, 1);
    experiment.place(Tube{8, 10, 5}, 2);
    expect_all_round(experiment, 1, {1, 0, 2, 0});
  }
  Experiment dish = with_media(2);
  dish.place(carved({80, 80, 10}, figure(Sphere{101}, at({0, 0, 104}))), 1);
  dish.place(as_file(tessellate(Tube{20, 2}, 32), at({0, 0, 6})), 2);
  EXPECT_EQ(media_along(dish, {1, 2, 0}, {0, 0, 1}), (Numbers{1, 0, 2, 0}));
}

TEST(MeshContact, FacetsThatWouldCutThroughAGapOrACoatAreRefused) {
  const auto around_rod = [](double bore, int segments, double core) {
    Experiment experiment = with_media(3);
    std::get<Solid>(experiment.place(Tube{25, 40}, 1).content).name = "rod";
    std::get<Solid>(experiment.place(as_file(tessellate(Tube{40, 20, bore}, segments)), 2).content)
        .name = "holder";
    std::get<Solid>(experiment.place(Tube{core, 30}, 3).content).name = "core";
    return complaints(experiment);
  };
  EXPECT_THAT(around_rod(25.005, 48, 20), testing::ContainsRegex("holder.* 0.005 mm .*rod"));
  EXPECT_THAT(around_rod(25, 48, 24.99), testing::ContainsRegex("holder.* 0.01 mm .*core"));
  EXPECT_EQ(around_rod(25.005, 200, 20), "");
  EXPECT_EQ(around_rod(25, 48, 20), "");
  EXPECT_EQ(around_rod(24, 48, 20), "solids-overlap");
}

TEST(MeshContact, Geant4sTessellatedSolidsAreTracedAsTheyAre) {
  HierarchyExperiment experiment(Box{{100, 100, 100}});
  experiment.add_volume(0, as_file(tessellate(Tube{5, 20}, 32)), {});
  experiment.add_volume(0, Tube{8, 10, 5}, {});
  expect_all_round(experiment, 1, {1, 0, 2, 0});
}

TEST(MeshContact, DiscsThatFollowTheirCanKeepTheGapsBetweenThem) {
  HierarchyExperiment experiment(Box{{100, 100, 100}});
  const std::uint32_t can = experiment.add_volume(0, Tube{20, 30}, {});
  Numbers media;
  for (int i = 0; i < 30; ++i) {
    media.push_back(experiment.add_volume(can, tessellate(Tube{20, 0.1}, 16), at({0, 0, 0.2 * i})));
    media.push_back(can);
  }
  media.push_back(0);
  EXPECT_EQ(media_along(experiment, {2, 1, 0}, {0.1, 0, 1}), media);
  // Near the rim no face-neighbour map has an answer.
  EXPECT_EQ(media_along(experiment, {19.3, 1, 0}, {0, 0, 1}), media);
}

/// A block that is 2 m wide, from one height to another.
Mesh wide_block(double bottom, double top, const Transform& pose = {}, int cells = 1) {
  return as_file(box_mesh({2000, 2000, top - bottom}, cells),
                 pose * at({0, 0, (bottom + top) / 2}));
}

TEST(MeshContact, WideFilesKeepAGapBetweenSmallCoordinates) {
  for (const double z : {0.0, 10.0, -99.9}) {
    Experiment experiment = with_media(2);
    experiment.place(wide_block(z - 1000, z), 1, turned);
    experiment.place(wide_block(z + thin_layer, z + 1000), 2, turned);
    EXPECT_EQ(media_in(experiment, turned, {1, 2, z - 10}, {2, 0, 1}), (Numbers{1, 0, 2, 0})) << z;
  }
}

TEST(MeshContact, AFilmLiesOnOrInAWideFile) {
  for (const double top : {0.0, thin_layer}) {
    for (const bool exact : {false, true}) {
      Experiment experiment = with_media(2);
      experiment.place(wide_block(-100, top), 1);
      if (exact) experiment.place(Box{{2000, 2000, thin_layer}}, 2, at({0, 0, thin_layer / 2}));
      if (!exact) experiment.place(wide_block(0, thin_layer), 2);
      EXPECT_EQ(media_along(experiment, {1, 2, -10}, {2, 0, 1}), (Numbers{1, 2, 0}));
      EXPECT_EQ(media_along(experiment, {1, 2, 10}, {2, 0, -1}), (Numbers{0, 2, 1, 0}));
    }
  }
}

TEST(MeshContact, FilesThatAreMeantToTouchDoSoAnywhere) {
  Rng rng(3);
  for (int i = 0; i < 40; ++i) {
    const Vec3d position = rng.within(std::pow(10, i % 5));
    const Transform pose = at(position, i % 2 == 0 ? rng.rotation() : Rotation<double>{});
    Experiment experiment = with_media(3);
    experiment.place(wide_block(-100, 0, pose), 1);
    experiment.place(wide_block(0, 30, pose, 3), 2);
    experiment.place(Box{{2000, 2000, 10}}, 3, pose * at({0, 0, 35}));
    EXPECT_EQ(media_in(experiment, pose, {1, 2, -10}, {2, 1, 1}), (Numbers{1, 2, 3, 0})) << i;
  }
  // An exporter that works in float leaves a face at 0 off by a step of its larger numbers.
  for (const auto& [height, step] : {std::pair(1000.0, 0x1p-14), {8000.0, 0x1p-11}}) {
    Experiment experiment = with_media(2);
    experiment.place(wide_block(-height, 0), 1);
    Mesh upper = wide_block(step, height);
    upper.rounding = step / 2;
    experiment.place(upper, 2);
    EXPECT_EQ(media_along(experiment, {1, 2, -10}, {0, 0, 1}), (Numbers{1, 2, 0})) << height;
  }
}

TEST(MeshContact, TheRoundingOfAFileSwallowsNoCoatBehindIt) {
  Experiment experiment = with_media(3);
  experiment.place(wide_block(-100, 0, turned), 1);
  experiment.place(Box{{100, 100, 10 + 2 * thin_layer}}, 2, turned * at({0, 0, 5 + thin_layer}));
  experiment.place(Box{{90, 90, 10}}, 3, turned * at({0, 0, 5 + thin_layer}));
  EXPECT_EQ(media_in(experiment, turned, {1, 2, -10}, {1, 0, 1}), (Numbers{1, 2, 3, 2, 0}));
  EXPECT_EQ(media_in(experiment, turned, {1, 2, 20}, {1, 0, -1}), (Numbers{0, 2, 3, 2, 1, 0}));
}

}  // namespace
}  // namespace aktis::test
