// Files of steps and photons, and the config's keys for sources.
#include "tests/support/files.hpp"
#include "io/hdf5/writer.hpp"
#include "tests/support/components.hpp"
#include "tests/support/input_files.hpp"
#include "tests/unit/io/config/support.hpp"
#include "tests/unit/io/sources/support.hpp"

namespace aktis::test {
namespace {

using config_test::error_of;
using testing::ElementsAre;

const std::filesystem::path samples = AKTIS_SOURCE_DIR "/tests/data/sources_format1";

auto members(const ParticleStep& s) {
  return std::tuple(s.start, s.end, s.start_time, s.end_time, s.start_beta, s.end_beta, s.charge,
                    s.energy, s.length, s.event, s.track, s.particle, s.medium, s.cherenkov_photons,
                    s.scintillation_photons, s.component, s.kinetic_energy);
}

class SourceFiles : public testing::Test {
 protected:
  SourceFiles() {
    materials[0].name = "air";
    materials[1].name = "oil, heavy";
  }

  Steps steps(const std::string& text) {
    folder.write("s.csv", text);
    return read_steps(folder / "s.csv", materials, warnings);
  }
  PhotonColumns photons(const std::string& bytes) {
    folder.write("p", bytes);
    return *read_photons(folder / "p", warnings).columns;
  }

  ScratchFolder folder;
  std::vector<Material> materials{2};
  Warnings warnings;
};

TEST_F(SourceFiles, StepsComeBackAsTheyWereWritten) {
  const std::vector<ParticleStep> rows{{{0.1, -2, 3e5},
                                        {1.0 / 3, 5, 6},
                                        3e9 + 1e-3,
                                        3e9 + 2e-3,
                                        0.9F,
                                        0.7F,
                                        -1,
                                        0.3F,
                                        7,
                                        2,
                                        41,
                                        11,
                                        1,
                                        5,
                                        0,
                                        1,
                                        2.5F},
                                       {{}, {}, 0, 0, 0, 0, 0, 1, 0, 4, -2, 1000020040}};
  for (const char* name : {"s.h5", "s.csv"}) {
    write_steps(folder / name, {std::make_shared<const std::vector<ParticleStep>>(rows), 9},
                materials);
    const Steps again = read_steps(folder / name, materials, warnings);
    EXPECT_EQ(again.events, 9U);
    ASSERT_EQ(again.rows->size(), 2U);
    EXPECT_TRUE(members(again.rows->at(0)) == members(rows[0])) << name;
    EXPECT_TRUE(members(again.rows->at(1)) == members(rows[1])) << name;
    write_steps(folder / name, {std::make_shared<const std::vector<ParticleStep>>(), 2}, materials);
    EXPECT_EQ(read_steps(folder / name, materials, warnings).events, 2U);
  }
  EXPECT_EQ(joined(warnings), "");
}

TEST_F(SourceFiles, StoredSamplesOfFormat1AreRead) {
  const Steps text = read_steps(config_test::folder / "steps.csv", materials, warnings);
  ASSERT_EQ(text.rows->size(), 3U);
  EXPECT_EQ(text.rows->back().start_time, 2500000000.001);
  for (const char* name : {"steps.h5", "steps.npy"}) {
    const Steps stored = read_steps(samples / name, materials, warnings);
    EXPECT_EQ(stored.events, 3U);
    for (std::size_t i = 0; i < 3; ++i) {
      EXPECT_TRUE(members(stored.rows->at(i)) == members(text.rows->at(i))) << name << i;
    }
  }
  for (const char* name : {"photons.h5", "records.npy", "plain.npy", "fortran_big_endian.npy"}) {
    const PhotonColumns p = *read_photons(samples / name, warnings).columns;
    EXPECT_THAT(p.position, ElementsAre(Vec3d{1, 2, 3}, Vec3d{-4, 5, 6.5})) << name;
    EXPECT_THAT(p.direction, ElementsAre(Vec3f{0, 0, 1}, Vec3f{0, -3, 4})) << name;
    EXPECT_THAT(p.polarization, ElementsAre(Vec3f{0, 1, 0}, Vec3f{})) << name;
    EXPECT_THAT(p.wavelength, ElementsAre(400, 500)) << name;
    EXPECT_THAT(p.time, ElementsAre(-7, 8)) << name;
  }
  EXPECT_EQ(joined(warnings), "");
}

TEST_F(SourceFiles, ColumnsGoByNameWithUnitsAndEventsAreSorted) {
  const Steps read = steps(
      "Deposit [keV];x0_cm;y0 (m);Z0 mm;event;t0/us;note\n"
      "500;1,5;2;3;7;2;a\n250;0;0;0;5;0;b\n125;0;0;0;7;0;c\n");
  EXPECT_EQ(read.events, 8U);
  const ParticleStep& second = read.rows->at(1);
  EXPECT_EQ(second.start, (Vec3d{15, 2000, 3}));
  EXPECT_EQ(second.end, second.start);
  EXPECT_EQ(second.end_time, 2000);
  EXPECT_EQ(second.energy, 0.5F);
  EXPECT_EQ(read.rows->at(2).energy, 0.125F);
  EXPECT_THAT(joined(warnings), HasSubstr("ignored the unknown columns \"note\""));

  const PhotonColumns p =
      photons("# x y z dir_x dir_y dir_z event\n1 0 0 0 0 1 6\n2 0 0 0 0 1 4\n");
  EXPECT_EQ(p.first_event, 4U);
  EXPECT_THAT(p.first_of_event, ElementsAre(0, 1, 1, 2));
  EXPECT_EQ(p.position[0].x, 2);
  EXPECT_TRUE(p.time.empty() && p.polarization.empty());
  EXPECT_DOUBLE_EQ(steps("x0,y0,z0,x1,y1,z1,beta0,charge\n0,0,0,0,3,4,0.5,1").rows->at(0).end_time,
                   10 / speed_of_light);
}

TEST_F(SourceFiles, ABadRowIsNamed) {
  const std::string head =
      "# events: 2\nevent,x0,y0,z0,x1,y1,z1,t0,t1,beta0,charge,material\n"
      "0,0,0,0,1,1,1,0,1,1,1,air\n";
  for (const auto& [row, cause] : std::vector<std::pair<std::string, std::string>>{
           {"0,0,0,0,1,1,1,0,1,1.2,1,", "beta0 must be from 0 to 1, but is 1.2"},
           {"0,0,nan,0,1,1,1,0,1,1,1,", "y0 is missing"},
           {"0,0,0,0,1,1,1x,0,1,1,1,", R"("z1" must be a number, but is "1x")"},
           {"0,0,0,0,1,1,1,2,1,1,1,", "t1 is before t0"},
           {"0.5,0,0,0,1,1,1,0,1,1,1,", "event must be a whole number"},
           {"2,0,0,0,1,1,1,0,1,1,1,", "its event is 2, but the file states 2 events"},
           {"0,0,0,0,1,1,1,0,1,1,1,ice", "the detector has no material \"ice\""},
           {"0,0", "the row has 2 cells, but the header has 12"}}) {
    const std::string text = head + row;
    EXPECT_THAT(refusal([&] { steps(text); }), HasSubstr("s.csv: line 4: " + cause));
  }
  const std::string six = "x,y,z,dir_x,dir_y,dir_z";
  EXPECT_THAT(refusal([&] { photons(six + "\n1,2,3,0,0,0"); }),
              HasSubstr("line 2: the direction is zero"));
  EXPECT_THAT(refusal([&] { photons(six + ",pol_x,pol_y,pol_z\n1,2,3,0,0,1,0,1,1"); }),
              HasSubstr("line 2: the polarization must be perpendicular"));

  hdf5::Writer file((folder / "s.h5").string(), "s.h5");
  file.add_column("start", std::vector<Vec3d>(3));
  file.add_column("deposit", std::vector<float>{1, 2, -3});
  file.close();
  EXPECT_THAT(refusal([&] { read_steps(folder / "s.h5", materials, warnings); }),
              HasSubstr("s.h5: row 2 (counted from 0): deposit must be from 0"));
}

TEST_F(SourceFiles, ABadFileIsRefused) {
  for (const auto& [given, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1,2,3,4", "needs a header"},
           {"x0,y0,z0\n1,2,3", "needs the column beta0 for Cherenkov light, or deposit"},
           {"x0,y0,deposit\n1,2,3", "all of x0, y0 and z0"},
           {"x0,y0,z0,beta0\n1,2,3,1", "also needs"},
           {"x0 (ns),y0,z0,deposit\n1,2,3,1", "x0 cannot be in \"ns\""},
           {"x0,y0,z0,X0\n1,2,3,1", "two columns named"},
           {"# format: 2\nx0,y0,z0,deposit\n1,2,3,1", "use a newer Aktis"}}) {
    const std::string& text = given;
    EXPECT_THAT(refusal([&] { steps(text); }), HasSubstr(cause));
  }
  std::filesystem::copy(samples / "records.npy", folder / "whole");
  const std::string whole = folder.read("whole");
  for (std::size_t size = 6; size < whole.size(); size += 7) {
    EXPECT_THAT(refusal([&] { photons(whole.substr(0, size)); }), HasSubstr("cut short")) << size;
  }
}

TEST_F(SourceFiles, KeysSettleWhatAHeaderLeavesOpen) {
  folder.write("t.csv", "t (ticks),pdf\n1000,1\n3000,1\n");
  folder.write("i.csv", "tube,id\n1,70\n0,60\n");
  folder.write("p.csv", "x (cubit),y,z,yaw\n1,2,3,90\n");
  const auto file = [&](const char* name) {
    return R"({"file": ")" + (folder / name).string() + "\", ";
  };
  const Config config = config_test::read(
      {R"(/readout={"sensors": {"a": {"transit_time": )" + file("t.csv") + R"("unit": "ps"}}}})",
       "/channel_ids=" + file("i.csv") + R"("order": "tube"})",
       "/geometry/items/0/placements=" + file("p.csv") + R"("unit": "cm", "ignore": ["yaw"]})"});
  EXPECT_EQ(config.readout->sensors[0].transit_time.mean, 2);
  EXPECT_THAT(config.channel_ids->ids, ElementsAre(60, 70));
  EXPECT_EQ(config.detector.items.at(0).placements.at(0).position, (Vec3d{10, 20, 30}));
}

TEST_F(SourceFiles, GltfIsInMetres) {
  SKIP_UNLESS(has_assimp);
  // One triangle: (0, 0, 0), (1, 0, 0) and (0, 1, 0).
  folder.write("a.gltf", R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri":
    "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}]})");
  const std::string item = R"(/geometry/items/0={"inside": "glass", "outside": "air", "mesh": ")" +
                           (folder / "a.gltf").string() + "\"}";
  EXPECT_EQ(config_test::read({item}).mesh_units.at(0), 1000);
  EXPECT_EQ(config_test::read({item, R"(/geometry/items/0/unit="mm")"}).mesh_units.at(0), 1);
}

TEST(SourceKeys, FilesAndRunSettleTheNumberOfEvents) {
  const std::string file = R"(/sources/-={"type": "steps", "file": "steps.csv"})";
  const Config config = config_test::read({file});
  EXPECT_EQ(config.run.events, 3U);
  EXPECT_EQ(config_test::read({}, config.resolved).run.events, 3U);
  EXPECT_EQ(config_test::read({file, "/run/events=2"}).run.events, 2U);
  EXPECT_THAT(joined(config_test::warnings_of({file, "/run/events=2"})),
              HasSubstr("first 2 of the file's 3"));
  EXPECT_THAT(error_of({file, "/run/events=4"}), HasSubstr("files have only 3"));
}

TEST(SourceKeys, AreChecked) {
  const std::string light = R"(, "photons": 1, "wavelength": 400})";
  for (const auto& [source, cause] : std::vector<std::pair<std::string, std::string>>{
           {R"({"type": "cone", "direction": [0, 0, 1])" + light, "half_angle"},
           {R"({"type": "volume")" + light, R"(needs one of "solid" and "medium")"},
           {R"({"type": "volume", "medium": "glas")" + light, "glass"},
           {R"({"type": "point", "pulse": {"time": [1, 1], "value": [1, 1]})" + light, "later"},
           {R"({"type": "point", "pulse": {"time": [1, 2], "value": [0, 0]})" + light, "above 0"},
           {R"({"type": "cherenkov", "start": [1, 0, 0], "end": [1, 0, 0], "beta": 1})",
            "ends where"},
           {R"({"type": "photons", "file": "photons.csv"})", "no column of wavelengths"},
           {R"({"type": "steps", "file": "absent.h5"})", "absent.h5"}}) {
    EXPECT_THAT(error_of({"/sources/0=" + source}), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace aktis::test
