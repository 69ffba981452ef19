// What a header says about units or columns is understood or refused, in every kind of table.
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "io/tables/curves/curve_file.hpp"
#include "io/tables/placements.hpp"
#include "io/tables/readout_tables.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

using ::testing::ElementsAre;
using Texts = std::initializer_list<std::string>;

const std::string commas = "\n350,7\n550,7\n", spaces = "\n350 7\n550 7\n";

Curve curve_of(const std::string& text, Quantity quantity, const CurveFormat& format = {}) {
  Warnings warnings;
  return read_curve(stream_of(text, "t"), format, quantity, warnings);
}

/// In mm, at 450 nm.
void expect_length(const std::string& text, double mm, const CurveFormat& format = {}) {
  const auto check = [&] {
    const Curve curve = curve_of(text, Quantity::length, format);
    EXPECT_NEAR(curve.coefficient ? 1 / curve.y[0] : curve.y[0], mm, 1e-9 * mm) << text;
    EXPECT_EQ(curve.x[0], 350) << text;
  };
  EXPECT_EQ(refusal(check), "(accepted)") << text;
}

void expect_refusal(const std::string& text, Quantity quantity, const std::string& key) {
  EXPECT_THAT(refusal([&] { curve_of(text, quantity); }), HasSubstr('"' + key + '"')) << text;
}

TEST(CurveHeader, UnitsAreUnderstoodHoweverTheyAreSpelled) {
  const double decibel = std::log(10) / 10;
  for (const auto& [label, mm] :
       std::vector<std::pair<std::string, double>>{{"L (meters)", 7000},
                                                   {"length in metres", 7000},
                                                   {"length/m", 7000},
                                                   {"L / m", 7000},
                                                   {"length /cm", 70},
                                                   {"abs_length_m", 7000},
                                                   {"AbsLengthCm", 70},
                                                   {"L_m_measured", 7000},
                                                   {"L ［cm］", 70},
                                                   {"L （m）", 7000},
                                                   {"L {m}", 7000},
                                                   {"L <m>", 7000},
                                                   {"Length..m.", 7000},
                                                   {"L (in m)", 7000},
                                                   {"L (in)", 177.8},
                                                   {"L in inches", 177.8},
                                                   {"L [ft]", 2133.6},
                                                   {"L (km)", 7e6},
                                                   {"L [µm]", 7e-3},
                                                   {"L ($\\mu$m)", 7e-3},
                                                   {"L (m) (Pope 1997)", 7000},
                                                   {"L at 20 C (m)", 7000},
                                                   {"\"L (m, measured)\"", 7000},
                                                   {"L*cm", 70},
                                                   {"lengthcm", 70},
                                                   {"L (10^3 m)", 7e6},
                                                   {"L_s", 7},
                                                   {"L (measured)", 7},
                                                   {"a(λ) [m⁻¹]", 1000 / 7.},
                                                   {"a (m$^{-1}$)", 1000 / 7.},
                                                   {"alpha_cm-1", 10 / 7.},
                                                   {"a per metre", 1000 / 7.},
                                                   {"a_1_per_cm", 10 / 7.},
                                                   {"mu 1/cm", 10 / 7.},
                                                   {"a (inverse metres)", 1000 / 7.},
                                                   {"a (1e-3 /m)", 1e6 / 7},
                                                   {"loss (dB/m)", 1000 / (7 * decibel)},
                                                   {"loss_dB_per_km", 1e6 / (7 * decibel)},
                                                   {"loss [dB km^-1]", 1e6 / (7 * decibel)}}) {
    expect_length(std::string("wavelength (nm),").append(label).append(commas), mm);
  }
  expect_length("wl (Å),L (m)\n3500,7\n", 7000);
  expect_length("wl (m),L (m)\n3.5e-7,7\n", 7000);
  expect_length("wl in microns,L\n0.35,7\n", 7);
}

TEST(CurveHeader, AUnitIsFoundWhereverItStands) {
  for (const std::string& heading :
       Texts{"wavelength (nm) attenuation length (m)",
             "# wavelength [nm]\tpath of light [m]",
             "# lambda/nm L/m",
             "# wavelength, length (m)",
             "# wl nm  L m",
             "# nm m",
             "# Columns: wavelength (nm); L (m)",
             "# Units: nm, m",
             "# units: m",
             "# all values in m",
             "# Absorption length in metres",
             "# Absorption length (m)",
             "% lengths are in m",
             "# wavelength in nm and attenuation length in m",
             "wl L # in m",
             "# column 1: wavelength (nm)\n# column 2: absorption length (m)",
             "Absorption length (m) vs wavelength (nm)",
             "wavelength length\nnm m",
             "wavelength length\n(nm) (m)",
             "# absorption length of pure water (m)\nwl value",
             "wavelength (nm),L (m),error (m),source",
             "\"wave length\" \"length (m)\"",
             "# wavelength absorption length (m)",
             "wl (nm) L (m)\n# measured twice\n# by us"}) {
    expect_length(heading + spaces, 7000);
    expect_length(heading + commas, 7000);
  }
  expect_length("wl,L (m)\n350,7,\n550,7,\n", 7000);
  expect_length("wl,L (m)\n350,7,first\n550,7\n", 7000);
  expect_length("wl,L,unit\n350,7,m\n550,7,m\n", 7000);
  expect_length("350 7 m\n550 7 m\n", 7000);
  expect_length("350 7 # m\n550 7\n", 7000);
  expect_length("wl (nm) absorption length (m)\n350 7 0.1\n550 7 0.1\n", 7000);
  CurveFormat second;
  second.block = 1;
  expect_length("wl,L (m)\n350,1\n550,1\n" + commas, 7000, second);
}

TEST(CurveHeader, TitlesAndCommentsDoNoHarm) {
  for (const std::string& heading : Texts{"# Pure water (degassed)",
                                          "Measured in a 10 cm cell at 20 degrees",
                                          "# M. Smith, M.S. thesis",
                                          "# see https://example.org/m/abs_cm.txt",
                                          "# from abs_m.csv",
                                          "# Wavelength range (nm)",
                                          "# sample thickness (cm): 2",
                                          "# second run, with a power meter",
                                          "# by the author(s)",
                                          "# absorption in water, 95% CL",
                                          "# an 8-inch PMT",
                                          "# a few cm of oil",
                                          "Slit (nm),2",
                                          "# time: 5 s",
                                          "# made in the US",
                                          "# wavelength nm",
                                          "# cell length (cm): 10",
                                          "# Energy range 2-4 eV",
                                          "# Wavelength dependence, 2019 (unpublished)",
                                          "# Wavelength scan, by Smith M.",
                                          "# Table 2 (continued)"}) {
    for (const std::string& data : Texts{commas, spaces, "\nwavelength,length" + commas}) {
      expect_length(heading + data, 7);
    }
    expect_length((heading + "\nwl (nm),L (m)").append(commas), 7000);
  }
}

TEST(CurveHeader, WhatIsNotUnderstoodIsRefusedWithItsKey) {
  CurveFormat metres;
  metres.unit = parse_unit("m");
  for (const std::string& text : Texts{"wl,L (cubits)" + commas,
                                       "wl,L/cubit" + commas,
                                       "wl,L (g/cm2)" + commas,
                                       "wl,L (ns)" + commas,
                                       "wl,absorption/m" + commas,
                                       "wl,a x 1000 (1/m)" + commas,
                                       "wl,L (100 m)" + commas,
                                       "wl,log10 L (m)" + commas,
                                       "wl,absorbance (1/cm)" + commas,
                                       "wl,alpha" + commas,
                                       "350,7\n550,7 # cm\n",
                                       "# absorption coefficient" + commas,
                                       "wl,a (cm)^-1" + commas,
                                       "wl,length in cubits" + commas,
                                       "# path length in cm" + commas,
                                       "wl,transmission" + commas,
                                       "wl,L_m (cm)" + commas,
                                       "wl,L (m)\nnm,cm" + commas,
                                       "wl,L\nnm,cubit" + commas,
                                       "# units: SI" + commas,
                                       "# units: cm\nwl,L (m)" + commas,
                                       "# Pure water, in cm" + commas,
                                       "# wavelength [nm] length [cubit]" + spaces,
                                       "350,7\n# from here on in m\n550,7\n",
                                       "wl,L" + commas + "All lengths in m\n",
                                       "wl,absorption,scattering (m)\n350,7,8\n"}) {
    expect_refusal(text, Quantity::length, "unit");
    expect_length(text, 7000, metres);
  }
  EXPECT_THAT(refusal([] { curve_of("350 7 m\n550 7 cm\n", Quantity::length); }),
              HasSubstr("line 2: the row's unit is \"cm\""));
  for (const char* label : {"f (THz)", "wavenumber", "energy", "wl (um)", "wl (cubit)"}) {
    expect_refusal(label + (",n" + commas + "9000,7\n"), Quantity::index, "axis");
  }
  expect_refusal("# units: um" + commas, Quantity::length, "axis");
  expect_refusal("wl,L (m)" + commas, Quantity::index, "columns");
  expect_refusal("wl,S (A/W)\n350,0.1\n", Quantity::probability, "unit");
}

TEST(CurveHeader, AWideTableMustHaveThePropertyInItsSecondColumn) {
  const auto outcome = [](const std::string& header, Quantity quantity, const char* property) {
    CurveFormat format;
    format.property = property;
    return refusal([&] { curve_of(header + "\n350,1,1\n550,1,1\n", quantity, format); });
  };
  const auto refused = HasSubstr(R"(set "columns")");
  EXPECT_THAT(outcome("wl,rindex,abslength (mm)", Quantity::length, "absorption_length"), refused);
  EXPECT_EQ(outcome("wl,rindex,abslength (mm)", Quantity::index, "refractive_index"), "(accepted)");
  const std::string lengths = "wl,Rayleigh length (m),absorption length (m)";
  EXPECT_THAT(outcome(lengths, Quantity::length, "absorption_length"), refused);
  EXPECT_EQ(outcome(lengths, Quantity::length, "rayleigh_length"), "(accepted)");
  EXPECT_THAT(outcome("wl,Reflectivity,PDE", Quantity::probability, "detect"), refused);
  EXPECT_THAT(outcome("wl,err,value", Quantity::probability, "detect"), refused);
  EXPECT_EQ(outcome("wl,value,PDE error", Quantity::probability, "detect"), "(accepted)");
  EXPECT_THAT(outcome("wl,Excitation,Emission", Quantity::spectrum, "spectrum"), refused);
  EXPECT_THAT(outcome("wl,energy,value", Quantity::index, "refractive_index"), refused);
  expect_refusal("Wavelength (nm),Abs\n350,2\n550,2\n", Quantity::length, "unit");
}

TEST(CurveHeader, ProbabilitiesAndSpectra) {
  for (const char* heading : {"wl,QE in percent", "# wl [nm]  quantum efficiency [%]", "wl,QE/%",
                              "# efficiency in %", "wl,PDE （％）", "wl,R_s (%)"}) {
    EXPECT_EQ(curve_of(heading + std::string("\n350,0.5\n"), Quantity::probability).y[0], 0.005)
        << heading;
  }
  for (const char* heading : {"wl,QE (typ.)", "wl,QE (Hamamatsu)", "wl,R (8 deg)", "wl,R_s",
                              "wl,T (-)", "# 5% PPO", "wl,QE (0-1)"}) {
    EXPECT_EQ(curve_of(heading + std::string("\n350,0.5\n"), Quantity::probability).y[0], 0.5)
        << heading;
  }
  const auto rise = [](const std::string& text) {
    const Curve curve = curve_of(text, Quantity::spectrum);
    return curve.y[1] / curve.y[0];
  };
  EXPECT_EQ(rise("wl,intensity (counts/s/nm)\n300,1\n600,1\n"), 1);
  EXPECT_EQ(rise("wl,irradiance (W/m2/nm)\n300,1\n600,1\n"), 2);
  EXPECT_EQ(rise("wl,photons per eV\n300,1\n600,1\n"), 0.25);
  EXPECT_EQ(rise("E (eV),dN/dlambda\n2,1\n4,1\n"), 0.25);
}

Vec3d first_position(const std::string& text, const PlacementFormat& format = {}) {
  Warnings warnings;
  return read_placements(stream_of(text, "p"), format, warnings)[0].position;
}

TEST(PlacementHeader, UnitsHoldForAllAxes) {
  for (const char* heading :
       {"# x y z (cm)", "x,y,z [cm]", "# x[cm] y[cm] z[cm]", "# pos_x [cm],pos_y [cm],pos_z [cm]",
        "X/cm,Y/cm,Z/cm", "# positions in cm", "# units: cm\nx,y,z", "# cm cm cm",
        "x,y,z\n# cm,cm,cm", "Sensors (in centimetres)\n# all in cm\nx,y,z", "# x, y, z in cm",
        "xPosCm,yPosCm,zPosCm", "# x position (cm)  y position (cm)  z position (cm)", "x,y,z # cm",
        "# SiPM centres (cm)", "# tube placements in cm"}) {
    for (const char* data : {"\n2,4,6\n8,1,3\n", "\n2 4 6\n8 1 3\n"}) {
      const std::string text = heading + std::string(data);
      EXPECT_EQ(refusal([&] {
                  EXPECT_EQ(first_position(text), (Vec3d{20, 40, 60})) << text;
                }),
                "(accepted)")
          << text;
    }
  }
  EXPECT_EQ(first_position("# z (in),y (in),x (in)\n0,1,2\n"), (Vec3d{50.8, 25.4, 0}));
  for (const char* text :
       {R"x("x ("")","y ("")","z ("")")x"
        "\n2,1,0\n",
        "x (in.),y (in.),z (in.)\n2,1,0\n", "SiPM #,x (in),y (in),z (in)\nSiPM #1,2,1,0\n"}) {
    EXPECT_EQ(first_position(text), (Vec3d{50.8, 25.4, 0})) << text;
  }
  EXPECT_EQ(first_position("x,y,z,unit\n1,2,3,m\n"), (Vec3d{1000, 2000, 3000}));
  for (const char* heading : {"# PMT position list", "# 8 inch tubes on a cylindrical wall",
                              "# radius 5 m, height 10 m", "# Smith, Jones, Lee"}) {
    EXPECT_EQ(first_position(heading + std::string("\n2,4,6\n")), (Vec3d{2, 4, 6})) << heading;
  }
}

TEST(PlacementHeader, WhatIsNotUnderstoodIsRefused) {
  const auto refused = [](const std::string& text) {
    return refusal([&] { first_position(text); });
  };
  for (const char* heading : {"x (cm),y,z", "x (cubit),y (cubit),z (cubit)", "x,y,z (deg)",
                              "# survey in m\nx,y,z", "# units: m\nx_cm,y_cm,z_cm"}) {
    const std::string text = heading + std::string("\n2,4,6\n");
    EXPECT_THAT(refused(text), HasSubstr("\"unit\"")) << text;
    EXPECT_EQ(first_position(text, {10}), (Vec3d{20, 40, 60})) << text;
  }
  for (const char* heading :
       {"# rho theta z", "# radius (m), azimuth (deg), height (m)", "# cylindrical coordinates",
        "# the z y x of each tube", "# id x y"}) {
    EXPECT_THAT(refused(heading + std::string("\n2,4,6\n")), HasSubstr("in place of the header"))
        << heading;
  }
  EXPECT_THAT(refused("tube,x,y,z\nA,2,4,6\nSum,2,4,6\n"), HasSubstr("line 3: the row \"Sum\""));
  EXPECT_THAT(refused("x,y,z\nNA,NA,NA\n2,4,6\n"), HasSubstr("line 2"));
  const std::string facing = "x,y,z,nx,ny,nz\n2,4,6,0,1,0\n";
  EXPECT_THAT(refused(facing), HasSubstr(R"("ignore": ["nx", "ny", "nz"])"));
  EXPECT_EQ(first_position(facing, {{}, {"nx", "ny", "nz"}}), (Vec3d{2, 4, 6}));
}

class ReadoutHeader : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(file_); }

  double second_time(const std::string& text) {
    std::ofstream(file_) << text;
    Warnings warnings;
    return read_density(file_, Variable::time, {}, warnings).at(1).at;
  }

  std::vector<std::uint64_t> ids(const std::string& text,
                                 const std::optional<std::string>& order = {}) {
    std::ofstream(file_) << text;
    std::vector<std::uint64_t> result;
    for (const ListedId& row : read_ids(file_, order)) result.push_back(row.id);
    return result;
  }

 private:
  std::filesystem::path file_ = ::testing::TempDir() + "readout_" + std::to_string(::getpid());
};

TEST_F(ReadoutHeader, TimesTakeTheirUnit) {
  for (const auto& [heading, ns] :
       std::vector<std::pair<std::string, double>>{{"t (ps),pdf", 0.5},
                                                   {"# delay_us counts", 5e5},
                                                   {"time/s,density (1/s)", 5e11},
                                                   {"# Transit time (ps)", 0.5},
                                                   {"# times in picoseconds", 0.5},
                                                   {"time,p\nps,-", 0.5},
                                                   {"# Transit time spread", 500},
                                                   {"# 300 ps FWHM\ntime,density", 500}}) {
    EXPECT_EQ(second_time(heading + "\n100,0\n500,1\n"), ns) << heading;
  }
  EXPECT_EQ(second_time("counts,time (ps)\n0,100\n1,500\n"), 0.5);
  for (const char* heading : {"t (TDC counts),pdf", "t (mm),pdf", "# Tube 7 (ps)"}) {
    EXPECT_THAT(refusal([&] { second_time(heading + std::string("\n1,0\n5,1\n")); }),
                HasSubstr("\"unit\""))
        << heading;
  }
  EXPECT_THAT(refusal([&] { second_time("t,cdf\n1,0\n5,1\n"); }), HasSubstr("not a density"));
}

TEST_F(ReadoutHeader, IdsGoByTheirChannels) {
  EXPECT_THAT(ids("id,Channel\n70,1\n80,2\n90,0\n"), ElementsAre(90, 70, 80));
  EXPECT_THAT(ids("# ch id\n1 70\n0 80\n"), ElementsAre(80, 70));
  EXPECT_THAT(ids("name;id\na;70\nb;60\n"), ElementsAre(70, 60));
  EXPECT_THAT(ids("channel,id\n1,70\n2,60\n"), ElementsAre(70, 60));
  EXPECT_THAT(ids("Channel #,ID\n2,70\n1,60\n"), ElementsAre(60, 70));
  EXPECT_THAT(ids("# channel id\n1.000000e+00 1.030000e+02\n0.000000e+00 7.000000e+00\n"),
              ElementsAre(7, 103));
  EXPECT_THAT(refusal([&] { ids("id\n1.23457E+11\n"); }), HasSubstr("plain digits"));
  for (const char* text :
       {"channel,id\n5,70\n5,60\n", "channel,id\n3,70\n1,60\n", "tube,id\n1,70\n0,60\n"}) {
    EXPECT_THAT(refusal([&] { ids(text); }), HasSubstr(R"("order": "rows")")) << text;
    EXPECT_THAT(ids(text, "rows"), ElementsAre(70, 60));
  }
  EXPECT_THAT(ids("tube,id\n1,70\n0,60\n", "tube"), ElementsAre(60, 70));
}

TEST_F(ReadoutHeader, TheOnlyColumnThatEndsInIdHoldsTheIds) {
  for (const char* header : {"channel,DAQ ID", "# Channel, DAQ-ID", "ch,daq_id", "channel,pmtId",
                             "Channel ID,DAQ ID", "channel,channel_id"}) {
    EXPECT_THAT(ids(header + std::string("\n1,70\n0,60\n")), ElementsAre(60, 70)) << header;
  }
  EXPECT_THAT(ids("channel\tDAQ ID\tgrid\n1\t70\t5\n0\t60\t5\n"), ElementsAre(60, 70));
  EXPECT_THAT(ids("DAQ ID,id\n5,70\n6,60\n"), ElementsAre(70, 60));
  EXPECT_THAT(ids("# survey, by DAQ ID\n70\n60\n"), ElementsAre(70, 60));
  const std::string two = "PMT ID,DAQ ID\n1,70\n0,60\n";
  EXPECT_THAT(refusal([&] { ids(two); }),
              HasSubstr(R"(both "PMT ID" and "DAQ ID" may hold the ids)"));
  EXPECT_THAT(ids(two, "PMT ID"), ElementsAre(60, 70));
}

TEST_F(ReadoutHeader, IdsMayBeHexadecimal) {
  for (const char* text : {"0x1A\n0X1d\n", "id\n26\n0x001D\n", "channel,id\n0x1,0x1D\n0x0,0x1A\n",
                           "name;id\na;0x1A\nb;0x1D\n"}) {
    EXPECT_THAT(ids(text), ElementsAre(26, 29)) << text;
  }
  EXPECT_THAT(ids("0xFFFFFFFFFFFFFFFF\n"), ElementsAre(UINT64_MAX));
  for (const char* id : {"1A", "0x1G", "0x", "0x10000000000000000"}) {
    EXPECT_THAT(refusal([&] { ids("id\n7\n" + std::string(id)); }),
                HasSubstr("line 3: expected an id"))
        << id;
  }
  // A mistyped id in the first row is no title.
  EXPECT_THAT(refusal([&] { ids("id\n1A\n26\n"); }), HasSubstr("line 2: expected an id"));
}

}  // namespace
}  // namespace aktis::test
