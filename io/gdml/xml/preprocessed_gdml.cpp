#include "io/gdml/xml/preprocessed_gdml.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis::gdml {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Names names) {
  return std::find(names.begin(), names.end(), word) != names.end();
}

std::string name_of(const Element& element) {
  return quote(element.attribute("name").value_or(""));
}

[[noreturn]] void reject_element(const Element& element, const std::string& cause) {
  throw InputError(element.where(), "this <" + element.tag() + "> " + cause);
}

void require_child(const Element& element, Names tags) {
  for (const Element& child : element.children()) {
    if (is_one_of(child.tag(), tags) || child.tag() == "loop") return;
  }
  reject_element(element, fmt::format("needs a <{}>", fmt::join(tags, "> or <")));
}

void require_nonzero(const Element& element, const char* attribute) {
  const std::string value = element.attribute(attribute).value_or("");
  const std::string_view bare = text::trimmed(value);
  if (bare.empty() || text::to_number(bare) == 0.0) {
    reject_element(element, fmt::format("needs a {} other than 0", quote(attribute)));
  }
}

/// Rejects, with its line, what would crash or hang Geant4's parser, or silently lose a volume.
void check_element(const Element& element, const std::string& tag) {
  if (tag == "volume") {
    require_child(element, {"solidref"});
    require_child(element, {"materialref"});
  } else if (is_one_of(tag, {"union", "subtraction", "intersection"})) {
    require_child(element, {"first"});
    require_child(element, {"second"});
  } else if (tag == "physvol") {
    require_child(element, {"volumeref", "file"});
  } else if (is_one_of(tag, {"replicavol", "divisionvol", "paramvol", "skinsurface"})) {
    require_child(element, {"volumeref"});
  } else if (tag == "multiUnion") {
    require_child(element, {"multiUnionNode"});
  } else if (tag == "matrix") {
    require_nonzero(element, "coldim");
  } else if (tag == "loop") {
    require_nonzero(element, "step");
  }
}

void warn_of_optics(const Element& element, const std::string& tag, WarningGroups& warning_groups) {
  if (tag == "matrix" && !element.attribute("values")) {
    warning_groups.add({"gdml-matrix-empty", R"(Geant4 reads a matrix without "values" as 0)"},
                       name_of(element));
  } else if (tag == "material" || tag == "opticalsurface") {
    for (const Element& child : element.children()) {
      if (child.tag() != "property" || child.attribute("ref")) continue;
      warning_groups.add(
          {"gdml-property-without-ref", R"(Geant4 ignores a property without a "ref" to a matrix)"},
          child.attribute("name").value_or(""), name_of(element));
    }
  }
}

bool is_finish(const std::string& word) {
  return is_one_of(word, {"polished", "polishedfrontpainted", "polishedbackpainted", "ground",
                          "groundfrontpainted", "groundbackpainted"}) ||
         text::to_number(word) || text::ends_with(word, "air") || text::ends_with(word, "glue") ||
         text::ends_with(word, "_LUT");
}

void rewrite_surface(Element& surface, WarningGroups& warning_groups) {
  // The defaults of GDML's schema, which the parser does not fetch.
  for (const auto& [name, value] : {std::pair{"model", "glisur"},
                                    {"finish", "polished"},
                                    {"type", "dielectric_dielectric"},
                                    {"value", "1"}}) {
    if (!surface.attribute(name)) surface.set(name, value);
  }
  const std::string type = *surface.attribute("type");
  const bool tabulated = is_one_of(type, {"dielectric_LUT", "2", "dielectric_LUTDAVIS", "3"});
  const bool dichroic = is_one_of(type, {"dielectric_dichroic", "4"});
  if (tabulated || (dichroic && std::getenv("G4DICHROICDATA") == nullptr)) {
    surface.set("model", "unified");  // the only effect of their own models is to read data files
  } else if (!dichroic && !is_one_of(type, {"dielectric_metal", "0", "dielectric_dielectric", "1",
                                            "coated", "7"})) {
    warning_groups.add(
        {"gdml-surface-type-unknown", "these types of surface are not optical, or are misspelt"},
        quote(type), name_of(surface));
    surface.set("type", "firsov");
  }
  const std::string finish = *surface.attribute("finish");
  if (!is_finish(finish)) {
    warning_groups.add(
        {"gdml-surface-finish-unknown", "Geant4 takes an unknown finish for Detector_LUT"},
        quote(finish), name_of(surface));
  }
  const std::string model = *surface.attribute("model");
  if (!is_one_of(model,
                 {"glisur", "0", "unified", "1", "LUT", "2", "DAVIS", "3", "dichroic", "4"})) {
    warning_groups.add(
        {"gdml-surface-model-unknown", "Geant4 takes an unknown model of surface for dichroic"},
        quote(model), name_of(surface));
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
  check_element(element, tag);
  warn_of_optics(element, tag, *warning_groups_);
  if (tag == "opticalsurface") rewrite_surface(element, *warning_groups_);
  if (tag == "file") include_module(element, file);
  for (Element& child : element.children()) visit(child, file);
}

void PreprocessedGdml::include_module(Element& element, const fs::path& file) {
  const fs::path module =
      find_included(element.attribute("name").value_or(""), file, element.where());
  const auto known = copies_.find(fs::weakly_canonical(module));
  if (known != copies_.end() && known->second.empty()) {
    reject_element(element, "includes " + module.string() + ", which leads back to it");
  }
  element.set("name", known != copies_.end() ? known->second : copy(module));
}

}  // namespace aktis::gdml
