// Small GDML files, put together from their sections.
#pragma once

#include <string>

namespace aktis::gdml_test {

/// Has the solid "world", a cube of 200 mm, and the volume "World" of air with the given content.
struct Gdml {
  std::string prologue{}, define{}, materials{}, solids{}, volumes{}, in_world{}, after_world{};

  std::string text() const {
    return prologue + "<gdml>\n<define>" + define + "</define>\n<materials>" + materials +
           "</materials>\n<solids>" + solids + box("world", 200, 200, 200) +
           "</solids>\n<structure>" + volumes + volume("World", "world", "G4_AIR", in_world) +
           after_world +
           R"(</structure><setup name="Default" version="1"><world ref="World"/></setup></gdml>)";
  }

  static std::string box(const std::string& name, double x, double y, double z) {
    return "<box name='" + name + "' x='" + std::to_string(x) + "' y='" + std::to_string(y) +
           "' z='" + std::to_string(z) + "'/>";
  }

  static std::string volume(const std::string& name, const std::string& solid,
                            const std::string& material, const std::string& content = "") {
    return "<volume name='" + name + "'><materialref ref='" + material + "'/><solidref ref='" +
           solid + "'/>" + content + "</volume>";
  }

  static std::string place(const std::string& name, const std::string& volume,
                           const std::string& how = "") {
    return "<physvol name='" + name + "'><volumeref ref='" + volume + "'/>" + how + "</physvol>";
  }
};

}  // namespace aktis::gdml_test
