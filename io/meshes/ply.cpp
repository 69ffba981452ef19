#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/polygon.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

struct Type {
  std::string_view name, sized_name;
  std::size_t size;
  double (*read)(const char*, bool big_endian);
};

template <class T>
constexpr Type type_of(std::string_view name, std::string_view sized_name) {
  return {name, sized_name, sizeof(T), [](const char* data, bool big_endian) {
            return static_cast<double>(load<T>(data, big_endian));
          }};
}

constexpr std::array types{
    type_of<std::int8_t>("char", "int8"),    type_of<std::uint8_t>("uchar", "uint8"),
    type_of<std::int16_t>("short", "int16"), type_of<std::uint16_t>("ushort", "uint16"),
    type_of<std::int32_t>("int", "int32"),   type_of<std::uint32_t>("uint", "uint32"),
    type_of<float>("float", "float32"),      type_of<double>("double", "float64")};

enum class Role { x, y, z, corners, other };

struct Property {
  const Type* type = nullptr;
  const Type* count = nullptr;  ///< of a list
  Role role = Role::other;
};

struct Element {
  std::string name;
  std::uint32_t count = 0;
  std::vector<Property> properties;

  bool has(Role role) const {
    return std::any_of(properties.begin(), properties.end(),
                       [role](const Property& p) { return p.role == role; });
  }
};

Role role_of(const std::string& element, const std::string& property, bool is_list) {
  if (element == "vertex" && !is_list) {
    return property == "x"   ? Role::x
           : property == "y" ? Role::y
           : property == "z" ? Role::z
                             : Role::other;
  }
  const bool corners = property == "vertex_indices" || property == "vertex_index";
  return element == "face" && is_list && corners ? Role::corners : Role::other;
}

class PlyParser {
 public:
  PlyParser(std::string_view content, const std::string& name)
      : name_(name), lines_(content), coordinates_(name, lines_) {}

  Mesh parse() {
    read_header();
    if (binary_) data_ = lines_.rest();
    for (const Element& element : elements_) read_element(element);
    place_.clear();
    if (!(binary_ ? text::trimmed(data_) : next_word()).empty())
      refuse("there is more data than the header declares");
    for (std::size_t i = 0; i < faces_.size(); ++i) add(i);
    const double stored = single_ ? float_rounding(bounds_of(mesh_.vertices).extent()) : 0;
    mesh_.rounding = binary_ ? stored : coordinates_.rounding(mesh_.vertices);
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    const bool in_binary = data_.data() != nullptr;
    if (!in_binary) throw InputError(text::at_line(name_, lines_.number()), cause);
    throw InputError(
        place_.empty() ? name_ : name_ + ": " + place_ + " " + std::to_string(item_ + 1), cause);
  }

  [[noreturn]] void refuse_truncated() const {
    refuse("the file is truncated: it holds less than its header declares");
  }

  std::string header_word() { return text::lower_case(text::take_word(line_)); }

  std::string_view next_word() {
    std::string_view word = text::take_word(line_);
    while (word.empty() && lines_.next(line_)) word = text::take_word(line_);
    return word;
  }

  double to_number(std::string_view word) const {
    const auto value = text::to_number(word);
    if (!value) refuse(text::excerpt(word) + " is not a number");
    return *value;
  }

  std::uint32_t to_index(double value) const {
    if (!(value >= 0 && value <= 4e9 && value == std::floor(value)))
      refuse(format_number(value, 6) + " is not a count or an index");
    return static_cast<std::uint32_t>(value);
  }

  const Type* to_type(const std::string& word) const {
    for (const Type& type : types) {
      if (word == type.name || word == type.sized_name) return &type;
    }
    refuse(text::excerpt(word) + " is not a type of PLY");
  }

  void read_header() {
    if (!text::is_word(next_word(), "ply"))
      refuse("this is not PLY: it does not begin with \"ply\"");
    while (lines_.next(line_)) {
      const std::string keyword = header_word();
      if (keyword == "end_header") return;
      if (keyword == "format") {
        read_format();
      } else if (keyword == "element") {
        elements_.push_back({header_word(), to_index(to_number(header_word())), {}});
      } else if (keyword == "property" && !elements_.empty()) {
        read_property(elements_.back());
      } else if (!keyword.empty() && keyword != "comment" && keyword != "obj_info") {
        refuse(text::excerpt(keyword) + " does not belong here in a PLY header");
      }
    }
    refuse("the file is truncated: it ends before \"end_header\"");
  }

  void read_format() {
    const std::string format = header_word();
    big_endian_ = format == "binary_big_endian";
    binary_ = big_endian_ || format == "binary_little_endian";
    if (!binary_ && format != "ascii") refuse(text::excerpt(format) + " is not a format of PLY");
  }

  void read_property(Element& element) {
    Property property;
    std::string type = header_word();
    if (type == "list") {
      property.count = to_type(header_word());
      type = header_word();
    }
    property.type = to_type(type);
    property.role = role_of(element.name, header_word(), property.count != nullptr);
    single_ = single_ || (property.role <= Role::z && property.type->name == "float");
    element.properties.push_back(property);
  }

  /// The value of a property with Role::other is not looked at.
  double read_value(const Type& type, Role role) {
    if (binary_) {
      if (data_.size() < type.size) refuse_truncated();
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it reads type.size bytes
      const double value = type.read(data_.data(), big_endian_);
      data_.remove_prefix(type.size);
      return value;
    }
    const std::string_view word = next_word();
    if (word.empty()) refuse_truncated();
    if (role == Role::other) return 0;
    return role == Role::corners ? to_number(word) : coordinates_.read(word);
  }

  void read_list(const Property& property) {
    const bool is_face = property.role == Role::corners;
    if (is_face) faces_.emplace_back();
    for (std::uint32_t n = to_index(read_value(*property.count, Role::corners)); n > 0; --n) {
      const double value = read_value(*property.type, property.role);
      if (is_face) faces_.back().push_back(to_index(value));
    }
  }

  void check(const Element& element) const {
    if (element.name == "vertex" &&
        !(element.has(Role::x) && element.has(Role::y) && element.has(Role::z))) {
      throw InputError(name_, "its vertices lack one of the properties x, y and z");
    }
    if (element.name == "face" && !element.has(Role::corners))
      throw InputError(name_, "its faces lack the list vertex_indices");
    if (element.name == "tristrips")
      throw InputError(name_, "triangle strips cannot be read; export the mesh with faces");
  }

  void read_element(const Element& element) {
    if (element.count == 0) return;
    check(element);
    place_ = element.name == "vertex" || element.name == "face" ? element.name : "element";
    for (item_ = 0; item_ < element.count && !element.properties.empty(); ++item_) {
      std::array<double, 5> values{};  // by role
      for (const Property& property : element.properties) {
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

  void add(std::size_t face) {
    const auto where = [&] { return name_ + ": face " + std::to_string(face + 1); };
    for (const std::uint32_t corner : faces_[face]) {
      if (corner < mesh_.vertices.size()) continue;
      throw InputError(where(), "it names vertex " + std::to_string(corner) +
                                    ", but the file has only " +
                                    std::to_string(mesh_.vertices.size()) + ", counted from 0");
    }
    if (!add_face(mesh_, std::move(faces_[face]))) throw InputError(where(), face_refusal);
  }

  const std::string& name_;
  text::Lines lines_;
  std::string_view line_;
  std::string_view data_;  ///< what is left of a binary body
  TextCoordinates coordinates_;
  bool binary_ = false, big_endian_ = false;
  bool single_ = false;  ///< coordinates are float32
  std::vector<Element> elements_;
  std::string place_;  ///< the element being read, with item_
  std::uint32_t item_ = 0;
  std::vector<std::vector<std::uint32_t>> faces_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_ply(std::string bytes, const std::string& name) {
  const std::string_view header = std::string_view(bytes).substr(0, bytes.find("end_header"));
  const bool binary = header.find("binary_little_endian") != std::string_view::npos ||
                      header.find("binary_big_endian") != std::string_view::npos;
  return PlyParser(binary ? std::move(bytes) : as_text(std::move(bytes), name), name).parse();
}

}  // namespace aktis
