#include "geometry/mesh/polygon.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

constexpr std::size_t header_size = 84;  // 80 bytes of anything, and the count
constexpr std::size_t record_size = 50;  // the normal, three corners, and two spare bytes

std::size_t declared_triangles(std::string_view bytes) {
  return load<std::uint32_t>(&bytes[header_size - 4]);
}

/// A binary header may begin with "solid" too, so size and content decide.
bool is_binary_stl(std::string_view bytes) {
  const bool size_fits = bytes.size() >= header_size &&
                         bytes.size() == header_size + record_size * declared_triangles(bytes);
  return size_fits || (!is_utf16(bytes) && bytes.substr(0, 1024).find('\0') != bytes.npos);
}

Mesh parse_binary_stl(std::string_view bytes, const std::string& name) {
  if (bytes.size() < header_size)
    throw InputError(name, "is truncated: it ends within the header of a binary STL file");
  const std::size_t count = declared_triangles(bytes);
  const std::size_t room = (bytes.size() - header_size) / record_size;
  if (count != room) {
    fail_at(name, "is {} or not STL: its header declares {}, but it holds {}",
            count > room ? "truncated" : "damaged", counted(count, "triangle"), room);
  }
  Mesh mesh;
  mesh.vertices.reserve(3 * count);
  mesh.triangles.reserve(count);
  for (std::uint32_t i = 0; i < count; ++i) {
    for (std::size_t corner = 1; corner <= 3; ++corner) {
      const char* const at = &bytes[header_size + record_size * i + 12 * corner];
      mesh.vertices.push_back({load<float>(at), load<float>(at + 4), load<float>(at + 8)});
      if (is_finite(mesh.vertices.back())) continue;
      fail_at(fmt::format("{}: triangle {}", name, i + 1), "a coordinate is not a finite number");
    }
    mesh.triangles.push_back({3 * i, 3 * i + 1, 3 * i + 2});
  }
  set_float_rounding(mesh);
  return mesh;
}

class AsciiStlParser {
 public:
  AsciiStlParser(std::string_view content, const std::string& name) : in_(content, name) {}

  Mesh parse() {
    bool within_solid = false;
    for (std::string_view word = in_.next_word(); !word.empty(); word = in_.next_word()) {
      if (within_solid && text::is_word(word, "facet")) {
        read_facet();
      } else if (text::is_word(word, within_solid ? "endsolid" : "solid")) {
        within_solid = !within_solid;
        // The solid's name runs to the end of its line, unless the whole file is on one.
        in_.line.remove_prefix(std::min(in_.line.find("facet normal"), in_.line.size()));
      } else if (within_solid && text::is_word(word, "color")) {
        in_.line = {};
      } else {
        refuse(word, within_solid ? R"("facet" or "endsolid")"
                                  : R"("solid", with which ASCII STL begins)");
      }
    }
    if (within_solid) refuse("", "\"endsolid\"");
    in_.set_rounding(mesh_);
    return std::move(mesh_);
  }

 private:
  [[noreturn]] void refuse(std::string_view found, const std::string& expected) const {
    if (found.empty()) in_.fail("the file is truncated: it ends before " + expected);
    in_.fail(fmt::format("found {} in place of {}", quote(found), expected));
  }

  void require(std::string_view found, std::string_view keyword) const {
    if (!text::is_word(found, keyword)) refuse(found, quote(keyword));
  }

  double coordinate() {
    const std::string_view word = in_.next_word();
    if (word.empty()) refuse(word, "a coordinate");
    return in_.coordinate(word);
  }

  void read_facet() {
    std::string_view word = in_.next_word();
    if (text::is_word(word, "normal")) {  // the winding counts, so the normal may be anything
      for (int i = 0; i < 4 && !text::is_word(word, "outer"); ++i) word = in_.next_word();
    }
    require(word, "outer");
    require(in_.next_word(), "loop");
    std::vector<std::uint32_t> corners;
    for (word = in_.next_word(); text::is_word(word, "vertex"); word = in_.next_word()) {
      corners.push_back(static_cast<std::uint32_t>(mesh_.vertices.size()));
      mesh_.vertices.push_back({coordinate(), coordinate(), coordinate()});
    }
    require(word, corners.size() < 3 ? "vertex" : "endloop");
    if (!add_face(mesh_, std::move(corners))) in_.fail(face_refusal);
    require(in_.next_word(), "endfacet");
  }

  MeshText in_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_stl(std::string bytes, const std::string& name) {
  if (is_binary_stl(bytes)) return parse_binary_stl(bytes, name);
  return AsciiStlParser(as_text(std::move(bytes), name), name).parse();
}

}  // namespace aktis
