// Small GDML scenes and particle guns, run through the program. These need Geant4.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "io/hdf5/reader.hpp"
#include "tests/support/program/shell_process.hpp"

namespace aktis {
namespace {

using testing::HasSubstr;
using testing::Not;

// Light that enters "layer" is detected.
std::string gdml(const std::string& core, const std::string& layer) {
  return R"(<gdml><define>
<matrix name="n" coldim="2" values="1*eV 1 6*eV 1"/><matrix name="m" coldim="2" values="1*eV 1 6*eV 1"/>
</define><materials>
<material name="Air" Z="1"><property name="RINDEX" ref="n"/><D value="1"/><atom value="1"/></material>
<material name="Gas" Z="1"><property name="RINDEX" ref="m"/><D value="1"/><atom value="1"/></material>
<material name="Dark" Z="1"><D value="1"/><atom value="1"/></material>
</materials><solids><box name="world" x="400" y="400" z="400"/>)" +
         core + layer + R"(</solids><structure>
<volume name="Core"><materialref ref="Dark"/><solidref ref="core"/></volume>
<volume name="Layer"><materialref ref="Gas"/><solidref ref="layer"/></volume>
<volume name="World"><materialref ref="Air"/><solidref ref="world"/>
<physvol name="core"><volumeref ref="Core"/></physvol>
<physvol name="layer"><volumeref ref="Layer"/><rotation name="r" unit="deg" z="1"/></physvol></volume>
</structure><setup name="Default" version="1"><world ref="World"/></setup></gdml>)";
}

const std::string orb = R"(<orb name="core" r="97"/>)";
const std::string cap =
    R"(<sphere name="layer" rmin="97" rmax="97.00002" aunit="deg" deltaphi="360" deltatheta="70"/>)";
const std::string rod = R"(<tube name="core" rmax="97" z="200" aunit="deg" deltaphi="360"/>)";
const std::string sleeve = R"(<polycone name="layer" aunit="deg" deltaphi="360">
<zplane z="-90" rmin="97.001" rmax="97.002"/><zplane z="80" rmin="97.001" rmax="97.002"/>
<zplane z="90" rmin="97.001" rmax="99"/></polycone>)";

class Scenes : public testing::Test {
 protected:
  test::Finished aktis(const std::string& command, const std::string& geometry,
                       const std::string& rest = "") {
    folder_.write("g.gdml", geometry);
    folder_.write("c.json", R"({
      "geometry": {"gdml": "g.gdml", "sensors": [{"volume": "layer"}]},
      "sources": [{"type": "disc", "radius": 20, "position": [130, 0, 128],
                   "direction": [-1, 0, -0.9], "photons": 1000, "wavelength": 400}]})");
    return test::ShellProcess(folder_, "aktis " + command + " c.json " + rest).wait();
  }

 private:
  test::ScratchFolder folder_;
};

TEST_F(Scenes, AThinFilmOnASphereMeetsAllLight) {
  const test::Finished run = aktis("run", gdml(orb, cap), "--json");
  EXPECT_THAT(run.out, HasSubstr(R"("layer": 1000)"));
  EXPECT_THAT(run.err, Not(HasSubstr("warning")));
}

TEST_F(Scenes, AThinSleeveAroundATubeMeetsAllLight) {
  const test::Finished run =
      aktis("run", gdml(rod, sleeve), "--json --set /sources/0/position/2=30");
  EXPECT_THAT(run.out, HasSubstr(R"("layer": 1000)"));
  EXPECT_THAT(run.err, Not(HasSubstr("warning")));
}

TEST_F(Scenes, ASourceInAMaterialWithoutAnIndexBringsAWarning) {
  EXPECT_THAT(aktis("run", gdml(orb, cap), "--set /sources/0/position=[0,0,0]").err,
              HasSubstr(R"(lies in "Dark", which has no refractive index)"));
}

TEST_F(Scenes, CheckRefusesAVolumeSourceThatARunWould) {
  const std::string source =
      R"(--set '/sources=[{"type": "volume", "photons": 1, "wavelength": 400, "solid": "Layer"}]')";
  const test::Finished check = aktis("check", gdml(orb, cap), source);
  EXPECT_EQ(check.status, 2);
  EXPECT_THAT(check.err, HasSubstr(R"(name a placement of it, such as "layer")"));
}

TEST_F(Scenes, AWrongNumberOfIdsListsTheChannelsByName) {
  EXPECT_THAT(aktis("run", gdml(orb, cap),
                    R"(--set /channel_ids=[7] --set '/geometry/sensors/-={"volume": "core"}')")
                  .err,
              HasSubstr(R"(2 channels: 1 of "core", 1 of "layer")"));
}

// The gun has no hadronic physics but muon capture, and must refuse where that would change the
// light.
test::Finished fire_into_water(const std::string& particle, const std::string& energy) {
  const test::ScratchFolder folder;
  folder.write("c.json", R"({"materials": {"water": {"refractive_index": 1.33}},
    "geometry": {"world": "water", "items": []}, "run": {"events": 5},
    "sources": [{"type": "particle", "material": "G4_WATER", "position": [0, 0, 0],
                 "particle": ")" +
                             particle + R"(", "energy": )" + energy + "}]}");
  return test::ShellProcess(folder, "aktis steps c.json -o steps.h5 --json").wait();
}

TEST(HadronGun, IsRefusedWhereNuclearInteractionsMatter) {
  // A slow pi- has almost no path, but is captured at its end, and so is that from a lambda.
  for (const auto& [particle, energy] :
       {std::pair{"proton", "200"}, {"alpha", "400"}, {"pi-", "1"}, {"lambda", "10"}}) {
    const test::Finished done = fire_into_water(particle, energy);
    EXPECT_EQ(done.status, 2) << particle;
    EXPECT_THAT(done.err, HasSubstr("/sources/0/particle"));
    EXPECT_THAT(done.err, HasSubstr("would have nuclear interactions"));
  }
}

TEST(HadronGun, FiresSlowParticles) {
  for (const auto& [particle, energy] : {std::pair{"proton", "3"}, {"alpha", "8"}}) {
    const test::Finished done = fire_into_water(particle, energy);
    EXPECT_EQ(done.status, 0) << done.err;
    EXPECT_THAT(done.err, Not(HasSubstr("nuclear")));
  }
}

TEST(HadronGun, WarnsOfASmallShare) {
  const test::Finished done = fire_into_water("proton", "15");
  EXPECT_EQ(done.status, 0) << done.err;
  EXPECT_THAT(done.err, HasSubstr("would have nuclear interactions"));
}

struct StoppedMuons {
  double decayed = 0;    ///< the share that gave an electron or a positron above 10 MeV
  double mean_time = 0;  ///< of an event's last step, in ns
};

StoppedMuons stop_in_argon(const std::string& particle) {
  constexpr int events = 400;
  const test::ScratchFolder folder;
  folder.write("c.json", R"({"materials": {"argon": {"refractive_index": 1.23}},
    "geometry": {"world": "argon", "items": []}, "run": {"events": )" +
                             std::to_string(events) + R"(},
    "sources": [{"type": "particle", "material": "G4_lAr", "position": [0, 0, 0], "energy": 1,
                 "drop_neutrons": true, "particle": ")" +
                             particle + R"("}]})");
  const test::Finished done = test::ShellProcess(folder, "aktis steps c.json -o steps.h5").wait();
  EXPECT_EQ(done.err, "");
  const hdf5::Reader file(folder / "steps.h5");
  const auto event = file.column<std::uint32_t>("steps/event");
  const auto code = file.column<std::int32_t>("steps/particle");
  const auto energy = file.column<double>("steps/kinetic_energy");
  const auto time = file.column<double>("steps/t1");
  std::set<std::uint32_t> decays;
  std::vector<double> last_times(events);
  for (std::size_t i = 0; i < event.size(); ++i) {
    if (std::abs(code[i]) == 11 && energy[i] > 10) decays.insert(event[i]);
    last_times.at(event[i]) = std::max(last_times.at(event[i]), time[i]);
  }
  return {static_cast<double>(decays.size()) / events,
          std::accumulate(last_times.begin(), last_times.end(), 0.0) / events};
}

// Capture competes with decay, so it shortens the life of 2197 ns by the share that is captured.
// The tolerances are four standard deviations.
TEST(MuonGun, ArgonCapturesThreeQuartersOfTheNegativeMuons) {
  const StoppedMuons muons = stop_in_argon("mu-");
  EXPECT_NEAR(muons.decayed, 0.25, 0.09);
  EXPECT_NEAR(muons.mean_time, 0.25 * 2197, 110);
}

TEST(MuonGun, PositiveMuonsAllDecay) {
  const StoppedMuons muons = stop_in_argon("mu+");
  EXPECT_GT(muons.decayed, 0.96);
  EXPECT_NEAR(muons.mean_time, 2197, 440);
}

// A capture in argon gives about 25 MeV to neutrons.
TEST(MuonGun, IsRefusedIfItsNeutronsWouldGiveAHundredthOfTheEnergy) {
  const test::ScratchFolder folder;
  folder.write("c.json", R"({"materials": {"argon": {"refractive_index": 1.23}},
    "geometry": {"world": "argon", "items": []},
    "sources": [{"type": "particle", "material": "G4_lAr", "particle": "mu-", "count": 10}]})");
  for (const auto& [energy, status] : {std::pair{"100", 2}, std::pair{"10000", 0}}) {
    const std::string line = "aktis steps c.json -o steps.h5 --set /sources/0/energy=";
    const test::Finished done = test::ShellProcess(folder, line + energy).wait();
    EXPECT_EQ(done.status, status);
    EXPECT_THAT(done.err, HasSubstr("/sources/0/particle (with --set /sources/0/energy): nuclei"));
  }
}

}  // namespace
}  // namespace aktis
