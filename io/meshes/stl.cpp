#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/polygon.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

constexpr std::size_t header_size = 84;  // 80 bytes of anything, and the count
constexpr std::size_t record_size = 50;  // the normal, three corners, and two spare bytes

std::size_t declared_triangles(std::string_view bytes) {
  return load<std::uint32_t>(&bytes[header_size - 4]);
}

/// A binary header may begin with "solid" too, so size and content decide.
bool is_binary(std::string_view bytes) {
  if (bytes.size() >= header_size &&
      bytes.size() == header_size + record_size * declared_triangles(bytes)) {
    return true;
  }
  return !is_utf16(bytes) && bytes.substr(0, 1024).find('\0') != std::string_view::npos;
}

Mesh parse_binary(std::string_view bytes, const std::string& name) {
  if (bytes.size() < header_size)
    throw InputError(name, "is truncated: it ends within the header of a binary STL file");
  const std::size_t count = declared_triangles(bytes);
  const std::size_t room = (bytes.size() - header_size) / record_size;
  if (count != room) {
    throw InputError(name, std::string(count > room ? "is truncated" : "is damaged") +
                               " or not STL: its header declares " + counted(count, "triangle") +
                               ", but it holds " + std::to_string(room));
  }
  Mesh mesh;
  mesh.vertices.reserve(3 * count);
  mesh.triangles.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::size_t corner = 1; corner <= 3; ++corner) {
      const char* const at = &bytes[header_size + record_size * i + 12 * corner];
      mesh.vertices.push_back({load<float>(at), load<float>(at + 4), load<float>(at + 8)});
      if (!is_finite(mesh.vertices.back())) {
        throw InputError(name + ": triangle " + std::to_string(i + 1),
                         "a coordinate is not a finite number");
      }
    }
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  mesh.rounding = float_rounding(bounds_of(mesh.vertices).extent());
  return mesh;
}

class AsciiParser {
 public:
  AsciiParser(std::string_view content, const std::string& name)
      : name_(name), lines_(content), coordinates_(name, lines_) {}

  Mesh parse() {
    bool within_solid = false;
    for (std::string_view word = next(); !word.empty(); word = next()) {
      if (within_solid && text::is_word(word, "facet")) {
        read_facet();
      } else if (text::is_word(word, within_solid ? "endsolid" : "solid")) {
        within_solid = !within_solid;
        skip_name();
      } else if (within_solid && text::is_word(word, "color")) {
        line_ = {};
      } else {
        refuse(word, within_solid ? R"("facet" or "endsolid")"
                                  : R"("solid", with which ASCII STL begins)");
      }
    }
    if (within_solid) refuse("", "\"endsolid\"");
    mesh_.rounding = coordinates_.rounding(mesh_.vertices);
    return std::move(mesh_);
  }

 private:
  /// Empty at the end of the file.
  std::string_view next() {
    std::string_view word = text::take_word(line_);
    while (word.empty() && lines_.next(line_)) word = text::take_word(line_);
    return word;
  }

  /// A name runs to the end of its line, unless the whole file is on one.
  void skip_name() {
    const std::size_t facet = line_.find("facet normal");
    line_ = facet == std::string_view::npos ? std::string_view() : line_.substr(facet);
  }

  [[noreturn]] void refuse(std::string_view found, const std::string& expected) const {
    throw InputError(text::at_line(name_, lines_.number()),
                     found.empty() ? "the file is truncated: it ends before " + expected
                                   : "found " + text::excerpt(found) + " in place of " + expected);
  }

  void require(std::string_view found, std::string_view keyword) const {
    if (!text::is_word(found, keyword)) refuse(found, text::excerpt(keyword));
  }

  double coordinate() {
    const std::string_view word = next();
    if (word.empty()) refuse(word, "a coordinate");
    return coordinates_.read(word);
  }

  void read_facet() {
    std::string_view word = next();
    if (text::is_word(word, "normal")) {  // the winding counts, so the normal may be anything
      for (int i = 0; i < 4 && !text::is_word(word, "outer"); ++i) word = next();
    }
    require(word, "outer");
    require(next(), "loop");
    std::vector<std::uint32_t> corners;
    for (word = next(); text::is_word(word, "vertex"); word = next()) {
      corners.push_back(static_cast<std::uint32_t>(mesh_.vertices.size()));
      mesh_.vertices.push_back({coordinate(), coordinate(), coordinate()});
    }
    require(word, corners.size() < 3 ? "vertex" : "endloop");
    if (!add_face(mesh_, std::move(corners))) {
      throw InputError(text::at_line(name_, lines_.number()), face_refusal);
    }
    require(next(), "endfacet");
  }

  const std::string& name_;
  text::Lines lines_;
  std::string_view line_;
  TextCoordinates coordinates_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_stl(std::string bytes, const std::string& name) {
  if (is_binary(bytes)) return parse_binary(bytes, name);
  return AsciiParser(as_text(std::move(bytes), name), name).parse();
}

}  // namespace aktis
