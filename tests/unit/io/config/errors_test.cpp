// The error messages for faulty configs.
#include "io/config/json/document.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

struct Case {
  const char* input;
  const char* place;  ///< what follows the file's name
  const char* cause;
};

void expect_message(const std::string& message, const Case& expected) {
  EXPECT_THAT(message, AllOf(StartsWith(std::string("test.json: ") + expected.place),
                             HasSubstr(expected.cause)))
      << expected.input;
}

/// Each input is an override.
void expect_errors(std::initializer_list<Case> cases) {
  for (const Case& c : cases) expect_message(error_of({c.input}), c);
}

TEST(ConfigErrors, Text) {
  for (const Case& c : std::initializer_list<Case>{
           {"", "line 1, column 1:", "empty or cut short"},
           {"{\n \"geometry\": {", "line 2, column 15:", "cut short"},
           {"{\r\n\"a\": 1,\r\n}", "line 3, column 1:", "last comma"},
           {R"({"a": [1,]})", "line 1, column 10:", "last comma"},
           {R"({"é": 'b'})", "line 1, column 7:", "double quotes"},
           {R"({"a": 1e999})", "line 1", "too large"},
           {R"({"a": "c:\data"})", "line 1", "use /"},
           {"{\"a\": \"\xe9\"}", "line 1", "not UTF-8"},
           {"{} {}", "line 1, column 4:", "expected end of input"},
           {"[]", "", "a config is a JSON object"},
           {R"({"a": [0, {"b": 1, "b": 2}]})", "/a/1/b:", "appears twice"},
           {"{}", "", R"("geometry" is missing)"},
           {R"({"format": 2, "novelty": 1})", "/format:", "use a newer Aktis"},
           {R"({"geometry": {"world": 5}})", "/geometry/world: ", "found 5"}}) {
    expect_message(error_of({}, c.input), c);
  }
  EXPECT_THAT(error_of({}, base + '\0' + "more"), HasSubstr("zero byte"));
}

TEST(ConfigErrors, Overrides) {
  expect_errors(
      {{"/run/seed", "--set /run/seed:", "POINTER=JSON"},
       {"run/seed=1", "--set", "POINTER=JSON"},
       {"/run/velocity=phase", "--set", "quotes"},
       {"/run/~2=1", "--set", "not a JSON pointer"},
       {"/materials/\xff={}", "--set", "UTF-8"},
       {"/sources/2/photons=1", "--set", R"(list of 1, counted from 0, and has no element "2")"},
       {"/sources/photons=1", "--set", "no element"},
       {"/sources/0/photons/x=1", "--set", "is a number"},
       {R"(/materials/air/refractive_index={"wavelength": [300, 400], "value": [1, -1]})",
        "/materials/air/refractive_index/value/1:", "(from --set)"},
       {"/rum/seed=1", "/rum (with --set /rum/seed):", R"(did you mean "run"?)"},
       {R"(/run={"events": 0})", "/run/events (from --set):", "at least 1"}});
}

TEST(ConfigErrors, UnknownWordsSuggestTheNearest) {
  expect_errors(
      {{R"(/geometry/items/0/shape={"type": "sphere", "raduis": 1})",
        "/geometry/items/0/shape/raduis", R"(did you mean "radius"?)"},
       {"/materials/air/absorption=1", "/materials/air/absorption", R"("absorption_length"?)"},
       {R"(/geometry/items/0/inside="Glas")", "/geometry/items/0/inside",
        R"(unknown material "Glas"; did you mean "glass"?)"},
       {R"(/geometry/world="argon")", "/geometry/world", R"("liquid_argon"?)"},
       {R"(/geometry/items/0/surface="blakc")", "/geometry/items/0/surface", R"("black"?)"},
       {R"(/parts/tile=[{"part": "tiles"}])", "/parts/tile/0/part", R"("tile"?)"},
       {R"(/run/velocity="Phase")", "/run/velocity", R"("phase"?)"},
       {R"(/run/velocity="x")", "/run/velocity", R"("x" (known: group, phase))"}});
}

TEST(ConfigErrors, ReadoutAndChannelIds) {
  expect_errors(
      {{R"(/readout/sensors/a={"dark_rate": 5})", "/readout/sensors/a/dark_rate", "need a window"},
       {"/readout/dark_window=[5, 5]", "/readout/dark_window", "end after it starts"},
       {"/readout/sensors/a/efficiency=90", "/readout/sensors/a/efficiency", "at most 1"},
       {R"(/readout/sensors/a/charge={"mean": 1})", "/readout/sensors/a/charge", "\"stddev\""},
       {R"(/readout/sensors/a/charge={"points": [1, 1], "density": [1, 1]})",
        "/readout/sensors/a/charge/points/1", "must rise"},
       {R"(/readout/sensors/a/charge={"points": [1, 2], "density": [1]})",
        "/readout/sensors/a/charge", "has 2 numbers"},
       {R"(/readout/sensors/a/charge={"points": [1, 2], "density": [0, 0]})",
        "/readout/sensors/a/charge", "a density above 0"},
       {R"(/readout/sensors/a/charge="table.csv")", "/readout/sensors/a/charge",
        "expected two columns"},
       {R"(/output/save=["signals"])", "/output/save/0", "needs a \"readout\""},
       {"/channel_ids=[4, 5, 4]", "/channel_ids/2", "channel 0 has the id 4"},
       {R"(/channel_ids="charge.csv")", "/channel_ids", "line 2: a table of several columns"}});
  EXPECT_THAT(error_of({"/readout={}", "/run/weighted=true"}), HasSubstr("a weighted photon"));
}

TEST(ConfigErrors, CountsAndSources) {
  expect_errors(
      {{"/sources/0/photons=-5", "/sources/0/photons (from --set):", "negative"},
       {"/sources/0/photons=1.5", "/sources/0/photons", "whole number"},
       {R"(/sources/0/photons="10")", "/sources/0/photons", R"(found the text "10")"},
       {"/sources/0/photons=1e15", "/sources/0/photons", "at most 281474976710656"},
       {"/run/seed=18446744073709551616", "/run/seed", "at most"},
       {"/run/seed=9007199254740993.0", "/run/seed", "plain digits"},
       {"/sources/0/direction=[0, 0, 1]", "/sources/0/direction", "isotropic"},
       {"/sources/0/polarization=[0, 0, 0]", "/sources/0/polarization", "zero"},
       {R"(/sources/0/wavelength={"uniform": [5, 4]})", "/sources/0/wavelength", "first"},
       {R"(/sources/0/wavelength={"spectrum": 400})", "/sources/0/wavelength", "spectrum"}});
  const std::string beam = R"(/sources/0/type="beam")";
  EXPECT_THAT(error_of({beam, "/sources/0/direction=[0, 0, 0]"}), HasSubstr("zero vector"));
  EXPECT_THAT(
      error_of({beam, "/sources/0/direction=[0, 0, 1]", "/sources/0/polarization=[1, 0, 1]"}),
      HasSubstr("is 45 degrees"));
  EXPECT_THAT(error_of({"/sources/0/photons=2e14", "/run/events=1e5"}), HasSubstr("in one run"));
  EXPECT_THAT(error_of({"/sources/0/photons=2e14",
                        R"(/sources/1={"type": "point", "photons": 2e14, "wavelength": 400})"}),
              HasSubstr("in one event"));
}

TEST(ConfigErrors, OpticsEvenIfUnused) {
  expect_errors(
      {{R"(/materials/water={"absorption_length": 1})", "/materials/water",
        R"("builtin": "water")"},
       {"/materials/air/absorption_length=-1", "/materials/air/absorption_length", "negative"},
       {R"(/materials/x/refractive_index="none.csv")", "/materials/x/refractive_index", "none.csv"},
       {R"(/surfaces/x/detect={"file": "table.csv", "unit": "cm"})", "/surfaces/x/detect/unit",
        "use fraction, percent"},
       {"/surfaces/black/detect=0.01", "/surfaces/black (with --set", "add up to 1.01"},
       {R"(/surfaces/black/detect={"wavelength": [300, 400, 500], "value": [0, 0.2, 0]})",
        "/surfaces/black", "1.2 at 400 nm"}});
  EXPECT_EQ(error_of({R"(/surfaces/x={"detect": 0.167, "absorb": 0.167, "diffuse": 0.667})"}),
            "accepted");
}

TEST(ConfigErrors, ProbabilitiesThatExceedOneOnlyBetweenTheirPoints) {
  // With w from 1 to 4 in units of hc / 4 eV, the sum is (4 - w) / 3 + (4 - 4 / w) / 3.
  EXPECT_THAT(error_of({R"(/surfaces/x={
      "detect": {"wavelength": [309.96049608, 1239.84198433], "value": [1, 0]},
      "absorb": {"wavelength": [1, 4], "value": [1, 0], "axis": "eV"}})"}),
              AllOf(HasSubstr("add up to 1.33333"), HasSubstr("at 619.92")));
}

TEST(ConfigErrors, Items) {
  const char* const item = "/geometry/items/0";
  expect_errors(
      {{"/geometry/items/0/shape/radius=-1", "/geometry/items/0/shape/radius", "positive"},
       {"/geometry/items/0/position=[0, 0]", item, "expected [x, y, z], found a list of 2"},
       {"/geometry/items/0/position=[0, 0, 2e9]", "/geometry/items/0/position/2", "at most"},
       {R"(/geometry/items/0/rotation={"axis": [0, 0, 0], "angle": 1})", item, "zero"},
       {R"(/geometry/items/0/mesh="tetrahedron.stl")", item, "keep one"},
       {R"(/geometry/items/0/unit="cm")", item, "shapes are in mm"},
       {R"(/geometry/items/0/placements="none.csv")", item, "none.csv"},
       {R"(/parts/p=[{"mesh": "none.stl", "inside": "air"}])", "/parts/p/0/mesh", "none.stl"},
       {R"(/parts/p=[{"part": "p", "surface": "black"}])", "/parts/p/0/surface", "belongs to"},
       {"/parts/p=[]", "/parts/p", "at least one item"},
       {R"(/parts={"a": [{"part": "b"}], "b": [{"part": "a"}]})", "/parts/b/0",
        "contains itself: a -> b -> a"},
       {R"(/geometry/items/0/shape={"type": "tube", "radius": 1, "inner_radius": 1, "height": 1})",
        "/geometry/items/0/shape/inner_radius", "less than the radius"},
       {R"(/geometry/items/0/shape={"type": "wires", "width": 9, "height": 9, "radius": 1, "pitch": 2})",
        "/geometry/items/0/shape/pitch", "diameter"},
       {R"(/geometry/items/0/shape={"type": "torus", "radius": 1, "tube_radius": 2})",
        "/geometry/items/0/shape", "radius"},
       {R"(/geometry/items/0/shape={"type": "revolved", "profile": [[1, 0], [1, 1]], "open": true})",
        "/geometry/items/0/shape/open", "outside"}});
}

TEST(ConfigErrors, CurvesAndBooleans) {
  // The start of each input is one of these.
  const std::string profile = R"(shape={"type": "revolved", "profile": )";
  const std::string winston = R"(shape={"type": "winston_cone", "exit_radius": 2, )";
  const std::string cubes =
      R"(shape={"operands": [{"shape": {"type": "box", "size": [1, 1, 1]}}, )";
  const std::array<std::string, 3> cases[] = {
      {profile + R"([{"to": [1, 1], "radius": 1}]})", "profile/0", "needs a point"},
      {profile + R"([[0, 0], {"to": [6, 8], "radius": 1}]})", "profile/1", "at least the radius 5"},
      {profile + R"([[0, 0], {"to": [1, 1]}]})", "profile/1", "needs one of the keys"},
      {profile + R"([{"vertex_radius": 5, "to_r": 6}]})", "profile/0", "only to r = 5"},
      {winston + R"("entrance_radius": 1})", "", "above the exit radius"},
      {winston + R"("entrance_radius": 3, "height": 1})", "height", "cut a cone short"},
      {cubes + R"({"shape": {"type": "sphere", "radius": 1}}], "type": "subtraction"})", "",
       "nothing of the first operand"},
      {cubes + R"({"mesh": "tetrahedron.stl", "position": [9, 0, 0]}], "type": "intersection"})",
       "", "no volume in common"},
      {cubes + R"({"shape": {"type": "wires"}}], "type": "union"})", "operands/1", "wires cannot"}};
  for (const auto& [input, key, cause] : cases) {
    const std::string place = "/geometry/items/0/shape" + (key.empty() ? " " : "/" + key);
    expect_message(error_of({"/geometry/items/0/" + input}),
                   {input.c_str(), place.c_str(), cause.c_str()});
  }
  expect_errors({{R"(/geometry/items/0={"fibre": {"diameter": 1, "core": "glass", "path": [],
                       "claddings": [{"material": "air", "thickness": 0.5}]}})",
                  "/geometry/items/0/fibre/claddings", "leaves no core"},
                 {R"(/geometry/items/0={"fibre": {"width": 1, "core": "glass", "bend_radius": 2,
                       "path": [[0, 0, 0], [9, 0, 0], [9, 5, 0], [4, 5, 0], [4, -9, 0]]}})",
                  "/geometry/items/0/fibre/path", "runs into itself"}});
}

/// The parts p0 ... p`last`, each of which is `uses` items that use the one before.
Overrides chain(int last, int uses, const std::string& keys = "") {
  Overrides parts{R"(/parts/p0=[{"shape": {"type": "sphere", "radius": 1}, "inside": "air"}])"};
  for (int i = 1; i <= last; ++i) {
    std::string items;
    for (int k = 0; k < uses; ++k) {
      items += (k == 0 ? R"({"part": "p)" : R"(, {"part": "p)") + std::to_string(i - 1) + '"';
      items += keys + "}";
    }
    parts.push_back("/parts/p" + std::to_string(i) + "=[" + items + "]");
  }
  return parts;
}

TEST(ConfigLimits, PartsAreCountedWithoutExpanding) {
  EXPECT_EQ(error_of(chain(25, 2)), "accepted");  // 2^25 solids
  EXPECT_THAT(error_of(chain(90, 2)), AllOf(HasSubstr("/parts/p26/1"), HasSubstr("50000000")));
  const std::string grid =
      R"(, "layout": {"type": "grid", "counts": [300, 300, 300], "pitch": [3, 3, 3]})";
  EXPECT_THAT(error_of(chain(90, 1, grid)), HasSubstr("50000000"));
  expect_errors(
      {{R"(/geometry/items/0/layout={"type": "grid", "counts": [4e7, 4e7, 4e7], "pitch": [1, 1, 1]})",
        "/geometry/items/0/layout", "50000000"},
       {R"(/geometry/items/0/layout={"type": "cylinder", "radius": 1e6, "height": 1, "rings": 1,
           "per_ring": 1, "cap_pitch": 1})",
        "/geometry/items/0/layout", "50000000"}});
}

TEST(ConfigLimits, DepthOfParts) {
  EXPECT_EQ(error_of(chain(limits::part_depth - 1, 1)), "accepted");
  EXPECT_THAT(error_of(chain(limits::part_depth, 1)), HasSubstr("deeper than the limit of 100"));
  Overrides used = chain(1000, 1);
  const std::string top = R"(/geometry/items/0={"part": "p1000"})";
  used.push_back(top);
  EXPECT_THAT(error_of(used), HasSubstr("deeper than the limit of 100"));
}

TEST(ConfigLimits, SizeAndDepthOfJson) {
  EXPECT_THAT(error_of({}, std::string(1'000'000, '[')), HasSubstr("limit of 256 levels"));
  EXPECT_THAT(error_of({"/a=" + std::string(1'000'000, '[')}), HasSubstr("limit of 256 levels"));
  EXPECT_THAT(error_of({std::string(100'000, '/') + "=1"}), HasSubstr("too deep"));
  EXPECT_THAT(error_of({}, base + std::string(limits::config_bytes, ' ')), HasSubstr("64 MiB"));
}

}  // namespace
}  // namespace aktis::config_test
