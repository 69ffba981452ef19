// Light beyond tables of efficiency, and the light of the built-in liquids, from config to hits.
#include "geometry/check/check.hpp"
#include "io/converted/converted.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/files.hpp"
#include "tests/support/input_files.hpp"
#include "tests/support/statistics.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::test {
namespace {

using config_test::Overrides;
using testing::AllOf;
using testing::Not;

/// A ball of oil, whose wall detects 40% from 350 to 550 nm.
const std::string ball = R"({
  "materials": {
    "air": {"refractive_index": 1},
    "oil": {"refractive_index": {"wavelength": [250, 700], "value": [1.5, 1.5]}}
  },
  "surfaces": {"wall": {"detect": {"wavelength": [350, 550], "value": [0.4, 0.4]}, "absorb": 0.6}},
  "geometry": {"world": "air", "items": [
    {"shape": {"type": "sphere", "radius": 500}, "inside": "oil", "surface": "wall"}]},
  "sources": [{"type": "point", "photons": 1000, "wavelength": 400}],
  "run": {"max_steps": 1000}
})";

const std::string qe = R"({"wavelength": [350, 550], "value": [0.4, 0.4]})";
const std::string track =
    R"(/sources/0={"type": "cherenkov", "start": [0, 0, 0], "end": [0, 0, 100], "beta": 1})";
const std::string from_steps = R"(/sources/0={"type": "steps", "file": "deposit.csv"})";
const std::string red = R"({"wavelength": [560, 600], "value": [1, 1]})";

class Coverage : public testing::Test {
 protected:
  Coverage() {
    scratch.write("deposit.csv", "x0,y0,z0,deposit\n0,0,0,0.5\n");
    scratch.write("photons.csv",
                  "x,y,z,dir_x,dir_y,dir_z,wavelength\n0,0,0,0,0,1,400\n"
                  "0,0,0,0,0,1,570\n0,0,0,0,0,1,410\n");
  }

  Config read(const Overrides& changes) {
    warnings.clear();
    return parse_config(ball, scratch / "ball.json", changes, warnings);
  }

  Result run(const Overrides& changes) {
    Config config = read(changes);
    Experiment e;
    e.detector = std::move(config.detector);
    e.sources = std::move(config.sources);
    return e.run();
  }

  std::string outcome(const Overrides& changes) {
    return refusal([&] { run(changes); });
  }

  ScratchFolder scratch;
  Warnings warnings;
};

TEST_F(Coverage, EveryKindOfLightIsRefusedByName) {
  const std::pair<Overrides, std::string> cases[] = {
      {{"/sources/0/wavelength=300"}, "/sources/0 (300 nm)"},
      {{R"(/sources/0={"type": "volume", "medium": "oil", "photons": 9, "wavelength": 600})"},
       "/sources/0 (600 nm)"},
      {{R"(/sources/0={"type": "photons", "file": "photons.csv"})"}, "/sources/0 (400 to 570 nm)"},
      {{track}, R"(/sources/0 by Cherenkov radiation in "oil" (250 to 700 nm))"},
      {{from_steps,
        R"(/materials/oil/scintillation={"yield": 9, "components": [{"spectrum": )" + red + "}]}"},
       R"(/sources/0 by scintillation in "oil" (560 to 600 nm))"},
      {{R"(/materials/oil/reemission=[{"absorption_length": 9, "spectrum": )" + red + "}]"},
       "/materials/oil/reemission/0 (560 to 600 nm)"}};
  for (auto [changes, light] : cases) {
    EXPECT_THAT(outcome(changes), AllOf(HasSubstr("/surfaces/wall/detect: light from " + light),
                                        HasSubstr("(350 to 550 nm)"),
                                        HasSubstr(R"(/surfaces/wall/beyond to "zero")")));
    changes.emplace_back(R"(/surfaces/wall/beyond="zero")");
    EXPECT_EQ(outcome(changes), "(accepted)");
  }
}

TEST_F(Coverage, EveryKindOfEfficiencyIsGuarded) {
  const std::string shifter = R"("spectrum": )" + qe + R"(, "probability": )" + qe;
  const std::pair<std::string, std::string> cases[] = {
      {R"({"by_angle": [{"angle": 0}, {"angle": 50, "detect": )" + qe + "}]}", "by_angle"},
      {R"({"film": {"complex_index": {"real": 2}, "thickness_nm": 9, "efficiency": )" + qe + "}}",
       "film/efficiency"},
      {R"({"geant4": {"type": "dielectric_metal", "reflectivity": 0, "efficiency": )" + qe + "}}",
       "geant4/efficiency"},
      {R"({"absorb": 0.5, "reemission": {)" + shifter + "}}", "reemission/probability"}};
  for (const auto& [surface, table] : cases) {
    EXPECT_THAT(outcome({"/sources/0/wavelength=300", "/surfaces/wall=" + surface}),
                HasSubstr("/surfaces/wall/" + table + ": light from"));
  }
  EXPECT_THAT(outcome({"/sources/0/wavelength=300", R"(/surfaces/wall={"absorb": 1})",
                       R"(/materials/oil/reemission=[{"absorption_length": 9, )" + shifter + "}]"}),
              HasSubstr("/materials/oil/reemission/0/beyond"));
  const Config config = read({"/sources/0/wavelength=300"});
  EXPECT_EQ(check_detector(config.detector, config.sources, {}).at(0).kind,
            Finding::Kind::beyond_table);
}

TEST_F(Coverage, TheKeyGivesZeroOrTheEndValue) {
  // Cherenkov light of a constant index is uniform in 1 / wavelength.
  const double within = (1 / 350.0 - 1 / 550.0) / (1 / 250.0 - 1 / 700.0);
  for (const auto& [rule, share] : {std::pair{"\"zero\"", 0.4 * within}, {"\"end_value\"", 0.4}}) {
    const Result result = run({track, R"(/materials/air/refractive_index=1.5)",
                               std::string("/surfaces/wall/beyond=") + rule});
    EXPECT_TRUE(binomial(result.count(Process::detected), result.totals.photons, share)) << rule;
  }
  for (const char* end : {"350", "550"}) {
    const Result result =
        run({std::string("/sources/0/wavelength=") + end, R"(/surfaces/wall/beyond="zero")"});
    EXPECT_TRUE(binomial(result.count(Process::detected), 1000, 0.4)) << end;
  }
}

TEST_F(Coverage, LightThatIsNeverMadeOrLookedUpIsAccepted) {
  const std::string blue = R"({"wavelength": [300, 380], "value": [1, 0]})";
  const Overrides cases[] = {
      {R"(/geometry/items/0/inside="liquid_argon")"},
      {from_steps, R"(/geometry/world="liquid_xenon")"},
      {"/sources/0/wavelength=600", "/surfaces/wall/detect/value=[0.4, 0]"},
      // Only 400 to 500 nm are above the threshold.
      {track, R"(/materials/oil/refractive_index={"wavelength": [250, 400, 450, 500, 700],)"
              R"("value": [0.9, 1, 1.2, 1, 0.9]})"},
      {R"(/surfaces/wall/absorb={"wavelength": [300, 380], "value": [0.6, 0]})",
       R"(/surfaces/wall/reemission={"spectrum": )" + red + "}"},
      {"/sources/0/wavelength=320",
       R"(/surfaces/wall={"absorb": )" + blue + R"(, "reemission": {"spectrum": )" + red +
           R"(, "probability": {"wavelength": [300, 380], "value": [0.9, 0.8]}}})"}};
  for (const Overrides& changes : cases)
    EXPECT_EQ(outcome(changes), "(accepted)") << changes.back();
}

TEST_F(Coverage, OtherTablesGiveAWarning) {
  const Result result =
      run({track, R"(/surfaces/wall/beyond="zero")",
           R"(/materials/oil/absorption_length={"wavelength": [300, 700], "value": [9, 90]})"});
  EXPECT_THAT(joined(result.warnings),
              AllOf(HasSubstr("oil/absorption_length (300 to 700 nm)"), Not(HasSubstr("detect"))));
}

TEST_F(Coverage, AConvertedFileKeepsTheRule) {
  const Overrides converted{R"(/geometry={"converted": "ball.aktis"})", "/materials={}",
                            "/surfaces={}", "/sources/0/wavelength=300"};
  scratch.write("ball.aktis", converted_bytes(read({}).detector));
  EXPECT_THAT(outcome(converted), HasSubstr(R"(ball.aktis: the efficiency of the surface "wall")"));
  scratch.write("ball.aktis",
                converted_bytes(read({R"(/surfaces/wall/beyond="end_value")"}).detector));
  EXPECT_TRUE(binomial(run(converted).count(Process::detected), 1000, 0.4));
}

TEST_F(Coverage, TheNobleLiquidsScintillate) {
  struct Liquid {
    std::string definition;
    double yield, wavelength, delay;
  };
  constexpr double argon_delay = 0.23 * 7 + 0.77 * 1600;
  for (const Liquid& liquid :
       {Liquid{R"("liquid_argon")", 0.8e6 / 19.5, 128, argon_delay},
        Liquid{R"("liquid_argon", "scintillation": {"yield": 24000})", 24000, 128, argon_delay},
        Liquid{R"("liquid_xenon")", 1e6 / 21.6, 174.8, 45}}) {
    const Result result = run({from_steps, R"(/surfaces/wall={"detect": 1})",
                               R"(/materials/oil={"builtin": )" + liquid.definition + "}"});
    EXPECT_NEAR(static_cast<double>(result.totals.photons), liquid.yield / 2,
                4.5 * std::sqrt(liquid.yield / 2));
    EXPECT_TRUE(
        has_mean(each(result.initial, [](auto& p) { return p.wavelength; }), liquid.wavelength));
    EXPECT_TRUE(has_mean(each(result.initial, [](auto& p) { return p.time; }), liquid.delay));
    EXPECT_THAT(result.warnings, testing::IsEmpty());
  }
}

TEST_F(Coverage, DepositsOutsideAnyScintillatorAreNamed) {
  scratch.write("deposit.csv", "x0,y0,z0,x1,y1,z1,beta0,charge,deposit\n0,0,0,0,0,4,1,1,0.8\n");
  Overrides changes{from_steps, R"(/surfaces/wall={"detect": 1})"};
  EXPECT_THAT(joined(run(changes).warnings),
              HasSubstr(R"(none of its deposits lies in a scintillator; they lie in "oil")"));
  changes.emplace_back("/sources/0/scintillation=false");
  EXPECT_THAT(run(changes).warnings, testing::IsEmpty());
}

}  // namespace
}  // namespace aktis::test
