#include "io/gdml/xml/preprocessed_gdml.hpp"

#include <algorithm>
#include <cstdlib>

#include "io/text/strings.hpp"

namespace aktis::gdml {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

bool among(std::string_view word, Names names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

std::string name_of(const Element& element) {
  return "\"" + element.attribute("name").value_or("") + "\"";
}

[[noreturn]] void fail(const Element& element, const std::string& cause) {
  throw InputError(element.where(), "this <" + element.tag() + "> " + cause);
}

void require_child(const Element& element, Names tags) {
  std::string wanted;
  for (const Element& child : element.children()) {
    if (among(child.tag(), tags) || child.tag() == "loop") return;
  }
  for (const std::string_view tag : tags) {
    wanted.append(wanted.empty() ? "<" : " or <").append(tag).append(">");
  }
  fail(element, "needs a " + wanted);
}

void require_nonzero(const Element& element, const char* attribute) {
  const std::string value = element.attribute(attribute).value_or("");
  const std::string_view bare = text::trimmed(value);
  if (bare.empty() || text::to_number(bare) == 0.0) {
    fail(element, std::string("needs a \"") + attribute + "\" other than 0");
  }
}

/// Names the line of what would crash or hang Geant4's parser, or make it drop a volume silently.
void check(const Element& element, const std::string& tag) {
  if (tag == "volume") {
    require_child(element, {"solidref"});
    require_child(element, {"materialref"});
  } else if (among(tag, {"union", "subtraction", "intersection"})) {
    require_child(element, {"first"});
    require_child(element, {"second"});
  } else if (tag == "physvol") {
    require_child(element, {"volumeref", "file"});
  } else if (among(tag, {"replicavol", "divisionvol", "paramvol", "skinsurface"})) {
    require_child(element, {"volumeref"});
  } else if (tag == "multiUnion") {
    require_child(element, {"multiUnionNode"});
  } else if (tag == "matrix") {
    require_nonzero(element, "coldim");
  } else if (tag == "loop") {
    require_nonzero(element, "step");
  }
}

void remark_on_optics(const Element& element, const std::string& tag,
                      WarningGroups& warning_groups) {
  if (tag == "matrix" && !element.attribute("values")) {
    warning_groups.add(R"(Geant4 reads a matrix without "values" as 0)", name_of(element));
  } else if (tag == "material" || tag == "opticalsurface") {
    for (const Element& child : element.children()) {
      if (child.tag() != "property" || child.attribute("ref")) continue;
      warning_groups.add(R"(Geant4 ignores a property without a "ref" to a matrix)",
                         child.attribute("name").value_or(""), name_of(element));
    }
  }
}

bool is_finish(const std::string& word) {
  return among(word, {"polished", "polishedfrontpainted", "polishedbackpainted", "ground",
                      "groundfrontpainted", "groundbackpainted"}) ||
         text::to_number(word) || text::ends_with(word, "air") || text::ends_with(word, "glue") ||
         text::ends_with(word, "_LUT");
}

void mend_surface(Element& surface, WarningGroups& warning_groups) {
  // The defaults of GDML's schema, which the parser does not fetch.
  for (const auto& [name, value] : {std::pair{"model", "glisur"},
                                    {"finish", "polished"},
                                    {"type", "dielectric_dielectric"},
                                    {"value", "1"}}) {
    if (!surface.attribute(name)) surface.set(name, value);
  }
  const std::string type = *surface.attribute("type");
  const bool tabulated = among(type, {"dielectric_LUT", "2", "dielectric_LUTDAVIS", "3"});
  const bool dichroic = among(type, {"dielectric_dichroic", "4"});
  if (tabulated || (dichroic && std::getenv("G4DICHROICDATA") == nullptr)) {
    surface.set("model", "unified");  // the only effect of their own models is to read data files
  } else if (!dichroic &&
             !among(type, {"dielectric_metal", "0", "dielectric_dielectric", "1", "coated", "7"})) {
    warning_groups.add("these types of surface are not optical, or are misspelt",
                       "\"" + type + "\"", name_of(surface));
    surface.set("type", "firsov");
  }
  const std::string finish = *surface.attribute("finish");
  if (!is_finish(finish)) {
    warning_groups.add("Geant4 takes an unknown finish for Detector_LUT", "\"" + finish + "\"",
                       name_of(surface));
  }
  const std::string model = *surface.attribute("model");
  if (!among(model, {"glisur", "0", "unified", "1", "LUT", "2", "DAVIS", "3", "dichroic", "4"})) {
    warning_groups.add("Geant4 takes an unknown model of surface for dichroic", "\"" + model + "\"",
                       name_of(surface));
  }
}

}  // namespace

PreprocessedGdml::PreprocessedGdml(const fs::path& file, WarningGroups& warning_groups)
    : warning_groups_(&warning_groups) {
  path_ = copy(file);
}

std::string PreprocessedGdml::copy(const fs::path& file) {
  const XmlFile xml(file, inputs_);
  Element root = xml.root();
  if (!text::starts_with(root.tag(), "gdml")) {
    throw InputError(root.where(), "this is not GDML: it begins with <" + root.tag() + ">");
  }
  std::string& entry = copies_[fs::weakly_canonical(file)];
  visit(root, file);
  return entry = files_.add(xml.text());
}

void PreprocessedGdml::visit(Element& element, const fs::path& file) {
  const std::string tag = element.tag();
  check(element, tag);
  remark_on_optics(element, tag, *warning_groups_);
  if (tag == "opticalsurface") mend_surface(element, *warning_groups_);
  if (tag == "file") include_module(element, file);
  for (Element& child : element.children()) visit(child, file);
}

void PreprocessedGdml::include_module(Element& element, const fs::path& file) {
  const fs::path module =
      find_included(element.attribute("name").value_or(""), file, element.where());
  const auto known = copies_.find(fs::weakly_canonical(module));
  if (known != copies_.end() && known->second.empty()) {
    fail(element, "includes " + module.string() + ", which leads back to it");
  }
  element.set("name", known != copies_.end() ? known->second : copy(module));
}

}  // namespace aktis::gdml
