// Reading and writing the models of materials and surfaces.
#include "core/physics/surfaces/surface.hpp"
#include "io/config/optics/writer.hpp"
#include "tests/unit/io/config/support.hpp"

namespace aktis::config_test {
namespace {

using config::write_material;
using config::write_surface;
using testing::HasSubstr;

template <class Owner>
const Owner& named(const std::vector<Owner>& owners, const std::string& name) {
  return owners.at(std::find_if(owners.begin(), owners.end(),
                                [&](const Owner& owner) { return owner.name == name; }) -
                   owners.begin());
}

Detector sample() {
  Warnings ignored;
  return read_config(folder / "optics.json", {}, ignored).detector;
}

template <class Owner>
void expect_same_curves(const Owner& a, const Owner& b) {
  const std::vector<NamedCurve> first = named_curves(a), second = named_curves(b);
  ASSERT_EQ(first.size(), second.size());
  for (std::size_t i = 0; i < first.size(); ++i) {
    const auto all = [](const Curve& c) { return std::tie(c.x, c.y, c.axis, c.coefficient); };
    EXPECT_TRUE(all(*first[i].curve) == all(*second[i].curve)) << first[i].key;
  }
}

TEST(OpticsConfig, TheSampleIsRead) {
  const Detector detector = sample();
  EXPECT_FALSE(named(detector.materials, "steel").has_index);
  const Material& plastic = named(detector.materials, "plastic");
  EXPECT_EQ(plastic.mie->backward, 0.4);
  EXPECT_EQ(plastic.reemission.at(0).mean_photons, 1.2);
  EXPECT_EQ(plastic.reemission.at(0).delay, Delay::fixed);
  EXPECT_EQ(plastic.scintillation->components.at(0).rise_time, 0.9);
  EXPECT_EQ(plastic.scintillation->by_particle.at(0).particle, Particle::alpha);
  const auto& wrap = std::get<Geant4Surface>(named(detector.surfaces, "wrap").model);
  EXPECT_EQ(wrap.finish, Geant4Surface::Finish::ground_back_painted);
  EXPECT_EQ(wrap.spike.at(400), 0.2);
  for (const Surface& s : detector.surfaces) {
    EXPECT_EQ(can_detect(s), s.name == "cathode" || s.name == "sensor" || s.name == "wrap")
        << s.name;
  }
}

TEST(OpticsConfig, WhatIsWrittenIsReadBackExactly) {
  Detector detector = sample();
  Material& awkward = detector.materials.emplace_back();
  awkward.refractive_index = {{std::sqrt(2.0), 10. / 3}, {4. / 3, std::sqrt(3.0)}, Axis::energy};
  awkward.absorption_length = {{0.1 + 300, 1e3 / 3}, {1e-7 / 3, 0.1 + 0.2}, Axis::wavelength, true};
  for (const Material& material : detector.materials) {
    const std::string text = write_material(material);
    const Material back = named(read({"/materials/it=" + text}).detector.materials, "it");
    expect_same_curves(material, back);
    EXPECT_EQ(write_material(back), text);
  }
  for (const Surface& surface : detector.surfaces) {
    const std::string text = write_surface(surface);
    const Surface back = named(read({"/surfaces/it=" + text}).detector.surfaces, "it");
    expect_same_curves(surface, back);
    EXPECT_EQ(write_surface(back), text);
  }
}

TEST(OpticsConfig, FaultsAreNamed) {
  const std::string lit = R"("yield": 1, "components": [{"spectrum": "table.csv"}])";
  const std::pair<std::string, std::string> cases[] = {
      {R"(/surfaces/black/unmodelled="LUT")",
       "/black/absorb: a surface with \"unmodelled\" has no"},
      {R"(/surfaces/s={"by_angle": [{"angle": 5}, {"angle": 5}]})",
       "/1/angle (from --set): the rows must be in"},
      {R"(/surfaces/s={"by_angle": [{"angle": 5, "detect": 0.6, "transmit": 0.6}]})",
       "/by_angle/0 (from --set): the probabilities add up to 1.2"},
      {R"(/surfaces/s={"reemission": {"spectrum": "table.csv"}})", "its \"absorb\" is 0"},
      {R"(/surfaces/s={"geant4": {"type": "dielectric_dichroic"}})", "\"dichroic\" is missing"},
      {R"(/surfaces/s={"film": {"thickness_nm": 1, "complex_index": {"real": 1e9}}})",
       "/real (from --set): this must lie within"},
      {"/materials/glass/group_velocity=0", "a group velocity must lie within"},
      {"/materials/glass/scintillation={" + lit +
           R"(, "by_particle": [{"particle": "ion", "energy": [0, 1], "photons": [0, 1, 2]}]})",
       "/photons (from --set): this needs one number for each energy"}};
  for (const auto& [change, message] : cases) EXPECT_THAT(error_of({change}), HasSubstr(message));
}

}  // namespace
}  // namespace aktis::config_test
