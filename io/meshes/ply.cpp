#include <array>
#include <set>

#include "geometry/mesh/polygon.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

struct PlyType {
  std::string_view name, sized_name;
  std::size_t size;
  double (*read)(const char*, bool big_endian);
};

template <class T>
constexpr PlyType type_of(std::string_view name, std::string_view sized_name) {
  return {name, sized_name, sizeof(T), [](const char* data, bool big_endian) {
            return static_cast<double>(load<T>(data, big_endian));
          }};
}

constexpr std::array ply_types{
    type_of<std::int8_t>("char", "int8"),    type_of<std::uint8_t>("uchar", "uint8"),
    type_of<std::int16_t>("short", "int16"), type_of<std::uint16_t>("ushort", "uint16"),
    type_of<std::int32_t>("int", "int32"),   type_of<std::uint32_t>("uint", "uint32"),
    type_of<float>("float", "float32"),      type_of<double>("double", "float64")};

enum class PlyRole { x, y, z, corners, other };

struct PlyProperty {
  const PlyType* type = nullptr;
  const PlyType* count = nullptr;  ///< the type of a list's length; null for a scalar
  PlyRole role = PlyRole::other;
};

struct PlyElement {
  std::string name;
  std::uint32_t count = 0;
  std::vector<PlyProperty> properties;
  std::set<PlyRole> roles;  ///< of its properties
};

PlyRole role_of(const std::string& element, const std::string& property, bool is_list) {
  if (element == "vertex" && !is_list && text::is_among(property, "x y z"))
    return static_cast<PlyRole>(property[0] - 'x');
  const bool corners = property == "vertex_indices" || property == "vertex_index";
  return element == "face" && is_list && corners ? PlyRole::corners : PlyRole::other;
}

class PlyParser {
 public:
  PlyParser(std::string_view content, const std::string& name) : in_(content, name) {}

  Mesh parse() {
    read_header();
    if (binary_) data_ = in_.lines.rest();
    for (const PlyElement& element : elements_) read_element(element);
    place_.clear();
    if (!(binary_ ? text::trimmed(data_) : in_.next_word()).empty())
      refuse("there is more data than the header declares");
    for (std::size_t i = 0; i < faces_.size(); ++i) triangulate(i);
    if (!binary_) in_.set_rounding(mesh_);
    if (binary_ && single_) set_float_rounding(mesh_);
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    if (data_.data() == nullptr) in_.fail(cause);
    if (place_.empty()) throw InputError(in_.name, cause);
    throw InputError(fmt::format("{}: {} {}", in_.name, place_, item_ + 1), cause);
  }

  std::string header_word() { return text::lower_case(text::take_word(in_.line)); }

  double to_number(std::string_view word) const {
    const auto value = text::to_number(word);
    if (!value) refuse(quote(word) + " is not a number");
    return *value;
  }

  std::uint32_t to_index(double value) const {
    if (!(value >= 0 && value <= 4e9 && value == std::floor(value)))
      refuse(format_number(value, 6) + " is not a count or an index");
    return static_cast<std::uint32_t>(value);
  }

  const PlyType* to_type(const std::string& word) const {
    for (const PlyType& type : ply_types) {
      if (word == type.name || word == type.sized_name) return &type;
    }
    refuse(quote(word) + " is not a type of PLY");
  }

  void read_header() {
    if (!text::is_word(in_.next_word(), "ply"))
      refuse("this is not PLY: it does not begin with \"ply\"");
    while (in_.lines.next(in_.line)) {
      const std::string keyword = header_word();
      if (keyword == "end_header") return;
      if (keyword == "format") {
        const std::string format = header_word();
        big_endian_ = format == "binary_big_endian";
        binary_ = big_endian_ || format == "binary_little_endian";
        if (!binary_ && format != "ascii") refuse(quote(format) + " is not a format of PLY");
      } else if (keyword == "element") {
        elements_.push_back({header_word(), to_index(to_number(header_word())), {}, {}});
      } else if (keyword == "property" && !elements_.empty()) {
        read_property(elements_.back());
      } else if (!keyword.empty() && keyword != "comment" && keyword != "obj_info") {
        refuse(quote(keyword) + " does not belong here in a PLY header");
      }
    }
    refuse("the file is truncated: it ends before \"end_header\"");
  }

  void read_property(PlyElement& element) {
    PlyProperty property;
    std::string type = header_word();
    if (type == "list") {
      property.count = to_type(header_word());
      type = header_word();
    }
    property.type = to_type(type);
    property.role = role_of(element.name, header_word(), property.count != nullptr);
    single_ = single_ || (property.role <= PlyRole::z && property.type->name == "float");
    element.properties.push_back(property);
    element.roles.insert(property.role);
  }

  /// The value of a property with PlyRole::other is not looked at.
  double read_value(const PlyType& type, PlyRole role) {
    const char* const truncated = "the file is truncated: it holds less than its header declares";
    if (binary_) {
      if (data_.size() < type.size) refuse(truncated);
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reads type.size bytes
      const double value = type.read(data_.data(), big_endian_);
      data_.remove_prefix(type.size);
      return value;
    }
    const std::string_view word = in_.next_word();
    if (word.empty()) refuse(truncated);
    if (role == PlyRole::other) return 0;
    return role == PlyRole::corners ? to_number(word) : in_.coordinate(word);
  }

  void read_list(const PlyProperty& property) {
    const bool is_face = property.role == PlyRole::corners;
    if (is_face) faces_.emplace_back();
    for (std::uint32_t n = to_index(read_value(*property.count, PlyRole::corners)); n > 0; --n) {
      const double value = read_value(*property.type, property.role);
      if (is_face) faces_.back().push_back(to_index(value));
    }
  }

  void check(const PlyElement& element) const {
    const auto has = [&](PlyRole role) { return element.roles.count(role) != 0; };
    if (element.name == "vertex" && !(has(PlyRole::x) && has(PlyRole::y) && has(PlyRole::z)))
      throw InputError(in_.name, "its vertices lack one of the properties x, y and z");
    if (element.name == "face" && !has(PlyRole::corners))
      throw InputError(in_.name, "its faces lack the list vertex_indices");
    if (element.name == "tristrips")
      throw InputError(in_.name, "triangle strips cannot be read; export the mesh with faces");
  }

  void read_element(const PlyElement& element) {
    if (element.count == 0) return;
    check(element);
    place_ = element.name == "vertex" || element.name == "face" ? element.name : "element";
    for (item_ = 0; item_ < element.count && !element.properties.empty(); ++item_) {
      std::array<double, 5> values{};  // by role
      for (const PlyProperty& property : element.properties) {
        if (property.count != nullptr) {
          read_list(property);
        } else {
          values[static_cast<int>(property.role)] = read_value(*property.type, property.role);
        }
      }
      if (element.name != "vertex") continue;
      mesh_.vertices.push_back({values[0], values[1], values[2]});
      if (!is_finite(mesh_.vertices.back())) refuse("a coordinate is not a finite number");
    }
  }

  void triangulate(std::size_t face) {
    const auto where = [&] { return fmt::format("{}: face {}", in_.name, face + 1); };
    for (const std::uint32_t corner : faces_[face]) {
      if (corner < mesh_.vertices.size()) continue;
      fail_at(where(), "it names vertex {}, but the file has only {}, counted from 0", corner,
              mesh_.vertices.size());
    }
    if (!add_face(mesh_, std::move(faces_[face]))) throw InputError(where(), face_refusal);
  }

  MeshText in_;
  std::string_view data_;  ///< what is left of a binary body
  bool binary_ = false, big_endian_ = false;
  bool single_ = false;  ///< coordinates are float32
  std::vector<PlyElement> elements_;
  std::string place_;  ///< the kind of element that is being read; item_ is its index
  std::uint32_t item_ = 0;
  std::vector<std::vector<std::uint32_t>> faces_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_ply(std::string bytes, const std::string& name) {
  const std::string_view header = std::string_view(bytes).substr(0, bytes.find("end_header"));
  const bool binary =
      text::contains(header, "binary_little_endian") || text::contains(header, "binary_big_endian");
  return PlyParser(binary ? std::move(bytes) : as_text(std::move(bytes), name), name).parse();
}

}  // namespace aktis
