#include <cmath>

#include "io/tables/curves/curve_file.hpp"
#include "io/tables/placements.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

using Values = std::vector<double>;

class CurveTable : public ::testing::Test {
 protected:
  Curve read(const std::string& text) {
    warnings.clear();
    return read_curve(stream_of(text, "t.csv"), format, quantity, warnings);
  }

  std::string refused(const std::string& text) {
    return refusal([&] { read(text); });
  }

  std::string warned(const std::string& text) {
    read(text);
    return joined(warnings);
  }

  void expect_clean(const std::string& text) {
    const Curve curve = read(text);
    EXPECT_EQ(curve.x, (Values{300, 400.5, 500})) << text;
    EXPECT_EQ(curve.y, (Values{0.25, 1420.5, 3})) << text;
  }

  CurveFormat format;
  Quantity quantity = Quantity::length;
  Warnings warnings;
};

TEST_F(CurveTable, EveryDialectGivesTheCleanResultWithoutAWarning) {
  for (const char* text : {
           "wavelength,value\n300,0.25\n400.5,1420.5\n500,3\n",
           "300, .25\n400.5 ,1420.5\n0500, +3.",
           "300\t0.25\n400.5\t1420.5\n500\t3\n",
           "300\t\t0.25\n400.5\t1420.5\n500\t\t\t3\n",
           "  300   0.25\n  400.5\t1.4205D+03\n  500   3e0\n",
           "wl;value\n300;0,25\n400,5;1420,5\n500;3\n",
           "300;0,25\n400,5;1.420,5\n500;3\n",
           "300;0,25\n400,5;1\302\240420,5\n500;3\n",
           "300\t0,25\n400,5\t1420,5\n500\t3\n",
           "300 0,25\n400,5 1420,5\n500 3\n",
           "300|0.25\n400.5|1420.5\n500|3\n",
           "\"a, b\",\"c \"\"d\"\", e\"\n\"300\",\"0.25\"\n400.5,\"1,420.5\"\n500,3\n",
           "300,\"0,25\"\n\"400,5\",\"1420,5\"\n500,3\n",
           "sep=;\n300;0.25;\n400.5;1420.5;\n;;\n500;3;\n",
           ",wl,value\n,300,0.25\n,400.5,1420.5\n,500,3\n",
           "# made 2020, 12\n300,0.25 # 1,2\n\n% more\n400.5,1420.5 // x\n! last\n500,3\n# end\n",
           "Smith, J., 1981\nAt 20 C and 1 bar\n\nwl value\n300 0.25\n400.5 1420.5\n500 3\n",
           "Slit,2 nm\nwl,value\n300,0.25\n400.5,1420.5\nwl,value\n500,3\n",
           "wl,value,error,source\n300,0.25,NA,Kou 1993\n400.5,1420.5,,\n500,3,1,Pope\n",
           "500,3\n400.5,1420.5\n300,0.25\n",
           "300,0.25\n300,0.25\n400.5,1420.5\n500,3\n500,3\n",
           "Wavelength (nm)  Length (mm)\n300 0.25\n400.5 1420.5\n500 3\n",
       }) {
    expect_clean(text);
    EXPECT_EQ(joined(warnings), "") << text;
  }
}

TEST_F(CurveTable, WarnsOfRowsThatItSkipsOrSorts) {
  expect_clean("300,0.25\n350,NA\n400.5,1420.5\n450,\n,7\n470,#N/A\n500,3\nEnd of data\n");
  EXPECT_THAT(joined(warnings), HasSubstr("t.csv: line 2: skipped 5 rows"));
  expect_clean("wl,value\nabout 200,1\n300,0.25\n400.5,1420.5\n500,3\n");
  EXPECT_THAT(joined(warnings), HasSubstr("line 2: skipped 1 row"));
  expect_clean("400.5,1420.5\n300,0.25\n500,3\n300,0.25\n");
  EXPECT_THAT(joined(warnings), HasSubstr("out of order"));
}

TEST_F(CurveTable, RefusesMistypedNumbersByLine) {
  EXPECT_THAT(refused("300,1\n4OO,2\n500,3\n"), HasSubstr("line 2: \"4OO\" in column 0"));
  EXPECT_THAT(refused("300,1.2.3\n400,2\n"), HasSubstr("line 1: \"1.2.3\" in column 1"));
  EXPECT_THAT(refused("300,about 2\n400,2\n"), HasSubstr("line 1: \"about 2\""));
  EXPECT_THAT(refused("３００,1\n400,2\n"), HasSubstr("line 1: "));
  EXPECT_THAT(refused("300,1\n400,inf\n"), HasSubstr("line 2: \"inf\""));
  EXPECT_THAT(refused("300,1\n400,1e999\n"), HasSubstr("line 2: \"1e999\""));
  EXPECT_THAT(refused("300,1\n400,high\n500,3\n"), HasSubstr("line 2: \"high\""));
  EXPECT_THAT(refused("300,1\nl00,2\n500,3\n"), HasSubstr("line 2: "));
  EXPECT_THAT(refused("0,1\n400,2\n"),
              HasSubstr("line 1: a wavelength or energy must be positive"));
  EXPECT_THAT(refused("\n\n"), HasSubstr("the table is empty"));
  EXPECT_THAT(refused("300\n400\n"), HasSubstr("has numbers in columns 0 and 1"));
}

TEST_F(CurveTable, AsksWhatACommaMeans) {
  EXPECT_THAT(refused("300,0.25\n400,1,420.5\n"),
              HasSubstr("line 2: \"400,1,420.5\" has 3 cells, but line 1 has 2"));
  EXPECT_THAT(refused("wl,n\n300,1,34\n400,1,33\n"), HasSubstr("line 2: "));
  const std::string doubtful = "300\t900\n400\t1,420\n";
  EXPECT_THAT(refused(doubtful), ::testing::ContainsRegex("line 2: in \"1,420\".*set \"decimal\""));
  EXPECT_THAT(refused("300;0,5\n400;1.420\n"), HasSubstr("line 2: in \"1.420\""));
  EXPECT_EQ(read("300;1,343\n400;1,339\n").y[1], 1.339);
  format.decimal = Decimal::point;
  EXPECT_EQ(read(doubtful).y[1], 1420);
  format.decimal = Decimal::comma;
  EXPECT_EQ(read(doubtful).y[1], 1.42);
  EXPECT_EQ(read("300;0,5\n400;1.420\n").y[1], 1420);
}

TEST_F(CurveTable, AsksWhichBlock) {
  for (const char* between : {"\nwl,k\n", "\n", "# k\n", ""}) {
    const std::string text = "wl,n\n300,1\n400,2\n" + std::string(between) + "300,5\n400,6\n";
    format.block.reset();
    EXPECT_THAT(refused(text),
                ::testing::ContainsRegex("line [45]: a second block.*set \"block\""));
    format.block = 0;
    EXPECT_EQ(read(text).y, (Values{1, 2}));
    format.block = 1;
    EXPECT_EQ(read(text).y, (Values{5, 6}));
    format.block = 2;
    EXPECT_THAT(refused(text), HasSubstr("has 2 blocks"));
  }
}

TEST_F(CurveTable, ChoosesColumns) {
  EXPECT_THAT(refused("length,Wavelength\n900,300\n800,400\n"),
              HasSubstr("line 1: the header has \"wavelength\" in column 1; set \"columns\""));
  format.columns = {{2, 1}};
  expect_clean("name,value,wl\na,0.25,300\nb,1420.5,400.5\nc,3,500\n");
  EXPECT_THAT(refused("300,1\n"), HasSubstr("columns 2 and 1"));
}

TEST_F(CurveTable, AsksForTheAxisUnlessTheHeaderStatesIt) {
  EXPECT_THAT(refused("wl,n\n0.5,1\n0.4,2\n"),
              HasSubstr("line 3: 0.4 is small for a wavelength in nm; set \"axis\""));
  EXPECT_THAT(refused("4000,1\n5000,2\n"), HasSubstr("line 1: 4000 is large"));
  EXPECT_EQ(read("wl (\xC3\x85),n\n1280,1\n").x, Values{128});
  EXPECT_EQ(read("wl [\xC2\xB5m],n\n0.5,1\n0.25,2\n").x, (Values{250, 500}));
  EXPECT_THAT(joined(warnings), HasSubstr("line 1: took the unit um"));
  format.axis = units::ev;
  EXPECT_DOUBLE_EQ(read("2,10\n4,30\n").at(hc / 3), 20);
  EXPECT_THAT(warned("wl_nm,n\n300,1\n"),
              HasSubstr("the header says nm, but \"axis\" overrides it"));
  EXPECT_THAT(joined(warnings), HasSubstr("far from visible light"));
}

TEST_F(CurveTable, ConvertsLengthsAndCoefficients) {
  for (const auto& [unit, mm] : {std::pair{"nm", 2e-6},
                                 {"um", 2e-3},
                                 {"cm", 20},
                                 {"m", 2000},
                                 {"1/mm", 0.5},
                                 {"1/cm", 5},
                                 {"1/m", 500}}) {
    format.unit = parse_unit(unit);
    const Curve curve = read("400,2\n");
    EXPECT_DOUBLE_EQ(curve.coefficient ? 1 / curve.y[0] : curve.y[0], mm);
  }
  EXPECT_EQ(read("300,-0.001\n400,2\n").y, (Values{0, 0.002}));
  format.unit = units::percent;
  EXPECT_THAT(refused("400,2\n"), HasSubstr("must be a length"));
  format.unit.reset();
  for (const std::string label : {"a (1/m)", "a [m^-1]", "a_per_m", "1/m", "a (/m)"}) {
    const Curve curve = read("wl," + label + "\n400,2\n");
    EXPECT_TRUE(curve.coefficient && curve.y[0] == 0.002) << label;
  }
  EXPECT_THAT(refused("wl,absorption coefficient\n400,2\n"),
              HasSubstr("line 1: the header speaks of a coefficient"));
  EXPECT_THAT(refused("wl,T (%)\n400,2\n"), HasSubstr("a length cannot be in \"%\""));
  EXPECT_THAT(refused("300,-0.001\n400,2\n"),
              HasSubstr("line 1: a length or coefficient cannot be negative"));
}

TEST_F(CurveTable, AsksWhetherAProbabilityIsInPercent) {
  quantity = Quantity::probability;
  EXPECT_THAT(
      refused("300,0.5\n400,35\n"),
      HasSubstr("line 2: a probability of 35 is above 1; if it is in percent, set \"unit\""));
  EXPECT_EQ(read("nm, %R\n300,0.5\n400,35\n").y, (Values{0.005, 0.35}));
  EXPECT_EQ(read("200,0\n300,0.5%\n400,35 %\n").y, (Values{0, 0.005, 0.35}));
  EXPECT_THAT(refused("300,0.5\n400,35%\n"), HasSubstr("line 1: other values have a percent sign"));
}

TEST_F(CurveTable, ClipsOnlyWhatIsSlightlyOutOfRange) {
  quantity = Quantity::probability;
  EXPECT_EQ(warned("300,1.0000001\n"), "");
  format.unit = units::percent;
  EXPECT_EQ(read("300,-0.2\n400,50\n500,107\n").y, (Values{0, 0.5, 1}));
  EXPECT_THAT(joined(warnings), HasSubstr("line 1: clipped 1 negative value to 0"));
  EXPECT_THAT(joined(warnings), HasSubstr("line 3: clipped 1 value to 100 percent"));
  EXPECT_THAT(refused("300,150\n"), HasSubstr("150 percent is above 100"));
  EXPECT_THAT(refused("300,-20\n"), HasSubstr("cannot be negative"));
  format.unit.reset();
  quantity = Quantity::spectrum;
  EXPECT_EQ(read("300,\xE2\x88\x92"
                 "1\n400,200\n")
                .y,
            (Values{0, 200}));
  EXPECT_THAT(refused("300,-100\n400,200\n"), HasSubstr("line 1: a spectrum cannot be negative"));
  EXPECT_THAT(refused("300,0\n400,0\n"), HasSubstr("a positive value"));
  EXPECT_THAT(refused("300,1\n300,2\n"), HasSubstr("two wavelengths"));
  quantity = Quantity::index;
  EXPECT_THAT(refused("300,0\n"), HasSubstr("must be positive"));
}

TEST_F(CurveTable, TwoValuesAtOneWavelengthAreAStepOrAveraged) {
  for (const char* text : {"300,0\n400,0\n400,8\n500,8\n", "500,8\n400,8\n400,0\n300,0\n"}) {
    const Curve curve = read(text);
    EXPECT_EQ(curve.at(399.99), 0);
    EXPECT_EQ(curve.at(400.01), 8);
    EXPECT_THAT(joined(warnings), HasSubstr("taken as a step"));
  }
  EXPECT_EQ(read("400,1\n300,0\n400,3\n500,8\n").y, (Values{0, 2, 8}));
  EXPECT_THAT(joined(warnings),
              HasSubstr("line 3: different values at one wavelength were averaged"));
}

TEST(InlineCurve, GetsTheSameChecksAndNamesTheEntry) {
  Warnings warnings;
  const auto make = [&](const Values& x, const Values& y) {
    return inline_curve(x, y, "c.json: /a", {}, Quantity::probability, warnings);
  };
  EXPECT_EQ(make({500, 400}, {0.5, 0.25}).y, (Values{0.25, 0.5}));
  EXPECT_THAT(refusal([&] { make({400, 500}, {0.5, 35}); }), HasSubstr("c.json: /a/value/1: "));
  EXPECT_THAT(refusal([&] { make({400, -1}, {0, 0}); }), HasSubstr("c.json: /a/wavelength/1: "));
  EXPECT_THAT(refusal([&] { make({400, 500}, {0}); }), HasSubstr("2 wavelengths and 1 value"));
  EXPECT_EQ(constant_curve(1 + 1e-9, "", Quantity::probability).y, Values{1});
  EXPECT_THAT(refusal([] { constant_curve(1.01, "a", Quantity::probability); }),
              HasSubstr("above 1"));
  EXPECT_THAT(refusal([] { constant_curve(-1, "a", Quantity::length); }), HasSubstr("negative"));
}

class PlacementTable : public ::testing::Test {
 protected:
  std::vector<Transform> read(const std::string& text) {
    warnings.clear();
    return read_placements(stream_of(text, "p.csv"), {}, warnings);
  }

  std::string refused(const std::string& text) {
    return refusal([&] { read(text); });
  }

  const std::string header = "x,y,z,r00,r01,r02,r10,r11,r12,r20,r21,r22\n";
  Warnings warnings;
};

TEST_F(PlacementTable, EveryDialectGivesTheCleanResult) {
  for (const char* text : {
           "x,y,z\n10,-2.5,30\n0,0,0\n",
           "10,-2.5,30\n0,0,0\n",
           "PMT positions, run 7\n\nX;Y;Z\n10;-2,5;30\n;;\n0;0;0\n",
           "# x y z\n1.0e+01 -2.5e+00 3.0e+01\n# the origin\n0 0 0\n",
           "name,z,y,x\ntop,30,-2.5,10\nmiddle,0,0,0\n",
           ",x,y,z\n0,10,-2.5,30\n1,0,0,0\n",
           "x,y,z\ncm,(mm),m\n1,-2.5,0.03\n0,0,0\n",
           "x (cm) y [mm] z_m\n1 -2.5 0.03\n0 0 0\n",
       }) {
    const std::vector<Transform> placements = read(text);
    ASSERT_EQ(placements.size(), 2U) << text;
    EXPECT_EQ(placements[0].to_outer({1, 2, 3}), (Vec3d{11, -0.5, 33})) << text;
  }
}

TEST_F(PlacementTable, RotatesByRowsAndOrthonormalizes) {
  EXPECT_EQ(read(header + "5,0,0,0,-1,0,1,0,0,0,0,1\n")[0].to_outer({1, 0, 0}), (Vec3d{5, 1, 0}));
  const Rotation<double> r =
      read(header + "0,0,0,0.707,-0.707,0,0.707,0.707,0,0,0,1\n")[0].rotation;
  EXPECT_NEAR(r.y.x, std::sqrt(0.5), 1e-15);
  EXPECT_EQ(joined(warnings), "");
  read(header + "0,0,0,0.71,-0.71,0,0.71,0.71,0,0,0,1\n");
  EXPECT_THAT(joined(warnings), HasSubstr("line 2: r00 to r22 are off from orthonormal by 0.0082"));
}

TEST_F(PlacementTable, RefusesByLine) {
  EXPECT_THAT(refused(header + "0,0,0,-1,0,0,0,1,0,0,0,1\n"),
              HasSubstr("line 2: r00 to r22 are not a rotation: they mirror"));
  EXPECT_THAT(refused(header + "0,0,0,2,0,0,0,1,0,0,0,1\n"),
              HasSubstr("line 2: r00 to r22 are not a rotation"));
  EXPECT_THAT(refused(header + "0,0,0,1,0\n"), HasSubstr("line 2: r02 is missing"));
  EXPECT_THAT(refused("x,y,z,r00\n0,0,0,1\n"), HasSubstr("line 1: the header lacks r01"));
  EXPECT_THAT(refused("x,y,z\n1,NA,3\n1,2,3\n"), HasSubstr("line 2: y is missing"));
  EXPECT_THAT(refused("x,y,z\n1,2,3\n1,2,3,5\n"), HasSubstr("line 3: the row has 4 cells"));
  EXPECT_THAT(refused("x,y,z\n1,2,1e12\n"), HasSubstr("line 2: z is beyond the limit"));
  EXPECT_THAT(refused("r,phi,z\n1,2,3\n"),
              HasSubstr("line 1: found \"r,phi,z\" in place of the header"));
  EXPECT_THAT(refused("x,y,z\n"), HasSubstr("no placements"));
}

TEST_F(PlacementTable, WarnsOfIgnoredColumnsAndRepeats) {
  EXPECT_EQ(read("x,y,z,theta\n1,2,3,90\n0,0,0,0\n1,2,3,90\n").size(), 3U);
  EXPECT_THAT(joined(warnings), HasSubstr("ignored \"theta\""));
  EXPECT_THAT(joined(warnings), HasSubstr("line 4: this placement repeats line 2"));
}

}  // namespace
}  // namespace aktis::test
