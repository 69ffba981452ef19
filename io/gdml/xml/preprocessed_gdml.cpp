#include "io/gdml/xml/preprocessed_gdml.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis::gdml {
namespace {

namespace fs = std::filesystem;
using text::is_among;

std::string name_of(const Element& element) {
  return quote(element.attribute("name").value_or(""));
}

[[noreturn]] void reject_element(const Element& element, const std::string& cause) {
  throw InputError(element.where(), "this <" + element.tag() + "> " + cause);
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
  // An element with one of the first tags needs a child with one of the second, or a <loop>.
  constexpr std::pair<const char*, const char*> required_children[] = {
      {"volume", "solidref"},
      {"volume", "materialref"},
      {"union subtraction intersection", "first"},
      {"union subtraction intersection", "second"},
      {"physvol", "volumeref file"},
      {"replicavol divisionvol paramvol skinsurface", "volumeref"},
      {"multiUnion", "multiUnionNode"}};
  for (const auto& [parents, wanted] : required_children) {
    if (!text::contains(parents, tag) || !is_among(tag, parents)) continue;  // the first is faster
    bool found = false;
    for (const Element& child : element.children()) {
      found = found || is_among(child.tag(), wanted) || child.tag() == "loop";
    }
    if (!found) reject_element(element, "needs a <" + text::replaced(wanted, " ", "> or <") + ">");
  }
  if (tag == "matrix") require_nonzero(element, "coldim");
  if (tag == "loop") require_nonzero(element, "step");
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
  return is_among(word,
                  "polished polishedfrontpainted polishedbackpainted ground groundfrontpainted "
                  "groundbackpainted") ||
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
  const bool tabulated = is_among(type, "dielectric_LUT 2 dielectric_LUTDAVIS 3");
  const bool dichroic = is_among(type, "dielectric_dichroic 4");
  if (tabulated || (dichroic && std::getenv("G4DICHROICDATA") == nullptr)) {
    surface.set("model", "unified");  // the only effect of their own models is to read data files
  } else if (!dichroic && !is_among(type, "dielectric_metal 0 dielectric_dielectric 1 coated 7")) {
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
  if (!is_among(model, "glisur 0 unified 1 LUT 2 DAVIS 3 dichroic 4")) {
    warning_groups.add(
        {"gdml-surface-model-unknown", "Geant4 takes an unknown model of surface for dichroic"},
        quote(model), name_of(surface));
  }
}

struct GdmlPreprocessor {
  XercesSession& xerces;
  std::vector<fs::path>& inputs;
  WarningGroups& warning_groups;
  /// The path of each copy, by the original's canonical path; empty while the copy is being made.
  std::map<fs::path, std::string> copies{};

  std::string copy(const fs::path& file) {
    std::string edited = edited_xml(file, inputs, [&](Element root) {
      if (!text::starts_with(root.tag(), "gdml")) {
        throw InputError(root.where(), "this is not GDML: it begins with <" + root.tag() + ">");
      }
      copies[fs::weakly_canonical(file)] = "";
      visit(root, file);
    });
    return copies[fs::weakly_canonical(file)] = xerces.add_file(std::move(edited));
  }

  void visit(Element& element, const fs::path& file) {
    const std::string tag = element.tag();
    check_element(element, tag);
    warn_of_optics(element, tag, warning_groups);
    if (tag == "opticalsurface") rewrite_surface(element, warning_groups);
    if (tag == "file") include_module(element, file);
    for (Element& child : element.children()) visit(child, file);
  }

  void include_module(Element& element, const fs::path& file) {
    const fs::path module =
        find_included(element.attribute("name").value_or(""), file, element.where());
    const auto known = copies.find(fs::weakly_canonical(module));
    if (known != copies.end() && known->second.empty()) {
      reject_element(element, "includes " + module.string() + ", which leads back to it");
    }
    element.set("name", known != copies.end() ? known->second : copy(module));
  }
};

}  // namespace

std::string preprocess_gdml(const fs::path& file, XercesSession& xerces,
                            std::vector<fs::path>& inputs, WarningGroups& warning_groups) {
  return GdmlPreprocessor{xerces, inputs, warning_groups}.copy(file);
}

}  // namespace aktis::gdml
