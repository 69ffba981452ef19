#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/format.hpp"
#include "core/model/birks.hpp"
#include "io/config/optics/reader.hpp"
#include "io/converted/converted.hpp"
#include "io/converted/layout.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

class ConvertedReader {
 public:
  ConvertedReader(std::string_view bytes, int format) : rest_(bytes), format_(format) {}

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  int format() const { return format_; }
  bool done() const { return rest_.empty(); }

 private:
  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) throw InputError("", "it ends too early");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T next() {
    T value{};
    const std::string_view bytes = take(sizeof(T));
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      value = next<T>();
      if (!std::isfinite(static_cast<double>(value)))
        throw InputError("", "a number is not finite");
    } else {
      converted::fields(value, *this);
    }
  }

  void get(bool& flag) { flag = next<std::uint8_t>() != 0; }

  void get(CsgSolid& solid) {
    nodes_ = 0;
    CsgNode tree;
    get(tree);
    solid = converted::checked_solid(std::move(tree));
  }

  void get(CsgNode& node) {
    // A leaf may have a few nodes above it that only place it.
    converted::require(depth_ <= limits::csg_depth && ++nodes_ <= 4 * limits::operands,
                       "a solid has too many operands, or nests them too deeply");
    ++depth_;
    converted::fields(node, *this);
    --depth_;
  }

  void get(std::string& text) { text = take(next<std::uint64_t>()); }

  /// The list grows as it is read, so a wrong count cannot claim memory.
  template <class T>
  void get(std::vector<T>& list) {
    list.clear();
    for (auto count = next<std::uint64_t>(); count > 0; --count) get(list.emplace_back());
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (next<std::uint8_t>() != 0) get(value.emplace());
  }

  template <class... T>
  void get(std::variant<T...>& value) {
    const auto code = next<std::uint8_t>();
    std::size_t position = 0;
    const bool is_known = ((converted::kind_code<T>(position++) == code &&
                            (get(value.template emplace<T>()), true)) ||
                           ...);
    converted::require(is_known,
                       "it holds a kind of shape or item that this version does not know");
  }

  std::string_view rest_;
  int format_;
  int depth_ = 0;          ///< within the CSG tree that is being read
  std::size_t nodes_ = 0;  ///< of that tree so far
};

/// A reader of the fields between the first line and the checksum.
ConvertedReader open_body(std::string_view bytes, const std::string& file) {
  const std::size_t line_end = bytes.find('\n');
  if (!text::starts_with(bytes, converted::signature) || line_end == std::string_view::npos) {
    const bool xml = bytes.substr(0, 4096).find("<gdml") != std::string_view::npos;
    fail_at(file, "this is not a file from `aktis convert`{}",
            xml ? R"(; a GDML file goes under "gdml")" : "");
  }
  const std::string_view format = bytes.substr(0, line_end).substr(converted::signature.size());
  int number = converted::format;
  while (number > 0 && format != std::to_string(number)) --number;
  if (number == 0) {
    fail_at(file,
            "this file has format {}, but this version of Aktis reads formats up to {}; use a "
            "newer Aktis",
            quote(format), converted::format);
  }
  std::uint32_t stored = 0;
  if (bytes.size() > line_end + sizeof(stored)) {
    const std::size_t end = bytes.size() - sizeof(stored);
    std::memcpy(&stored, bytes.data() + end, sizeof(stored));
    bytes = bytes.substr(0, end);
    if (stored == converted::checksum(bytes)) return {bytes.substr(line_end + 1), number};
  }
  throw InputError(file, "the file is damaged or cut short: its checksum is wrong");
}

/// A detector that holds nothing but the definition, under `section`.
Detector read_definition(const std::string& section, const converted::Definition& definition,
                         const std::filesystem::path& file) {
  config::Document document(quote(definition.name),
                            "{\"" + section + R"(": {"stored": )" + definition.json + "}}");
  Warnings given_at_conversion;
  config::Context context(file, given_at_conversion);
  Detector holder;
  const config::Optics optics(config::Node(document), context, holder);
  if ((section == "materials" ? holder.materials.size() : holder.surfaces.size()) != 1) {
    throw InputError("", "the definition of " + quote(definition.name) + " is malformed");
  }
  return holder;
}

void name_table(Extrapolation& beyond, const std::string& owner,
                const std::filesystem::path& file) {
  beyond.table = file.string() + ": the efficiency of " + owner;
  beyond.key = R"(its "beyond", in the config that is converted,)";
}

Material stored_material(const converted::Definition& definition, bool from_geant4,
                         const std::filesystem::path& file) {
  Material material = read_definition("materials", definition, file).materials[0];
  material.name = definition.name;
  for (Reemission& shifter : material.reemission) {
    name_table(shifter.beyond, "a shifter in " + quote(material.name), file);
  }
  if (!from_geant4) return material;
  material.rules = BoundaryRules::geant4;
  // A file without ranges also lacks the built-in constants. Geant4's spectra are the binned ones.
  std::optional<Scintillation>& light = material.scintillation;
  if (light && !material.ranges && light->binned && light->birks == 0) {
    light->birks = builtin_birks_constant(material.name);
  }
  return material;
}

Surface stored_surface(const converted::Definition& definition, bool from_geant4,
                       const std::filesystem::path& file) {
  Surface surface = read_definition("surfaces", definition, file).surfaces[0];
  surface.name = definition.name;
  const std::string owner = "the surface " + quote(surface.name);
  name_table(surface.beyond, owner, file);
  if (auto* model = std::get_if<DefaultSurface>(&surface.model); model && model->reemission) {
    name_table(model->reemission->beyond, "the shifter of " + owner, file);
  }
  // Geant4's surfaces have Geant4's rule, unless the file states one.
  if (from_geant4 && std::holds_alternative<Geant4Surface>(surface.model) &&
      definition.json.find(R"("beyond")") == std::string::npos) {
    surface.beyond.end_value = true;
  }
  return surface;
}

/// Reads the optics and the detector, which must be all that is left.
Detector decode(ConvertedReader& reader, const std::filesystem::path& file) {
  converted::Optics optics;
  Detector detector;
  reader(optics, detector);
  if (!reader.done()) throw InputError("", "there is more after its end");
  for (const converted::Definition& definition : optics.materials) {
    detector.materials.push_back(stored_material(definition, detector.tree.has_value(), file));
  }
  for (const converted::Definition& definition : optics.surfaces) {
    detector.surfaces.push_back(stored_surface(definition, detector.tree.has_value(), file));
  }
  return detector;
}

void name_places(Detector& detector, const std::string& file) {
  const auto name = [](std::vector<Item>& items, const std::string& list) {
    for (std::size_t i = 0; i < items.size(); ++i) items[i].where = fmt::format("{}{}", list, i);
  };
  name(detector.items, file + ": item ");
  for (Part& part : detector.parts) {
    name(part.items, file + ": part " + quote(part.name) + ", item ");
  }
  if (detector.tree) detector.tree->where = file;
}

/// Format 1 had no exact curves but spheres and tubes.
void warn_of_facets(const Detector& detector, const std::string& file, Warnings& warnings) {
  std::size_t count = 0;
  double most = 0;
  for (const Shape& shape : detector.shapes) {
    const auto* mesh = std::get_if<Mesh>(&shape);
    if (mesh == nullptr || mesh->facet_error == 0) continue;
    ++count;
    most = std::max(most, mesh->facet_error);
  }
  if (count == 0) return;
  warnings.push_back(
      {"converted-facets", file,
       fmt::format("this file has format 1, so the curves of {} in it are facets, up to {} mm off. "
                   "Facets spoil focusing and total reflection, and close thin gaps. For exact "
                   "curves, convert the GDML file or the config that it came from again",
                   counted(count, "shape"), format_number(most, 2))});
}

}  // namespace

std::uint32_t converted::checksum(std::string_view bytes) {
  return static_cast<std::uint32_t>(
      crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

Import read_import(std::string_view bytes, const std::filesystem::path& file, Warnings& warnings) {
  ConvertedReader reader(bytes, converted::format);
  Warnings own;
  std::vector<std::string> inputs;
  reader(own, inputs);
  warnings.insert(warnings.end(), own.begin(), own.end());
  Import import{decode(reader, file), {inputs.begin(), inputs.end()}};
  name_places(import.detector, file.string());
  return import;
}

Detector read_converted(const std::filesystem::path& file, Warnings& warnings) {
  const std::string bytes = read_file(file, limits::mesh_bytes);
  ConvertedReader reader = open_body(bytes, file.string());
  try {
    Detector detector = decode(reader, file);
    name_places(detector, file.string());
    converted::check(detector);
    if (reader.format() == 1) warn_of_facets(detector, file.string(), warnings);
    return detector;
  } catch (const InputError& error) {
    throw InputError(file.string(), std::string("the file is damaged: ") + error.what());
  }
}

}  // namespace aktis
