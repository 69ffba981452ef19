#include <charconv>

#include "geometry/mesh/polygon.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/read_file.hpp"

namespace aktis {
namespace {

/// Statements that add nothing to a surface of polygons.
constexpr std::string_view ignored_statements =
    "vn vt vp o g s l p mg usemtl mtllib usemap maplib lod bevel c_interp d_interp shadow_obj "
    "trace_obj cstype deg curv curv2 parm end";

class ObjParser {
 public:
  ObjParser(std::string_view content, const std::string& name) : in_(content, name) {}

  Mesh parse() {
    while (in_.lines.next(in_.line)) {
      const std::string_view keyword = next();
      if (text::is_word(keyword, "v")) {
        mesh_.vertices.push_back(
            {in_.coordinate(next()), in_.coordinate(next()), in_.coordinate(next())});
      } else if (text::is_word(keyword, "f")) {
        read_face();
      } else if (text::is_word(keyword, "surf")) {
        in_.fail("free-form surfaces cannot be read; export the mesh as polygons");
      } else if (!keyword.empty() &&
                 !text::is_among(text::lower_case(keyword), ignored_statements)) {
        in_.fail(quote(keyword) + " is not a statement of OBJ");
      }
      while (!next().empty()) continue;
    }
    add_faces();
    in_.set_rounding(mesh_);
    return std::move(mesh_);
  }

 private:
  struct Face {
    std::size_t line, corners;
  };

  /// The statement's next word, which follows on the next line after a backslash; empty at its end.
  std::string_view next() {
    std::string_view word = text::take_word(in_.line);
    while (word == "\\" && in_.lines.next(in_.line)) word = text::take_word(in_.line);
    const std::size_t comment = word.find('#');
    if (comment != std::string_view::npos) in_.line = {};
    return word.substr(0, comment);
  }

  /// A corner is "v", "v/vt", "v//vn" or "v/vt/vn"; v counts from 1, or back from -1.
  void read_face() {
    faces_.push_back({in_.lines.number(), 0});
    for (std::string_view word = next(); !word.empty(); word = next()) {
      const std::string_view digits = word.substr(0, word.find('/'));
      std::int32_t index = 0;
      const char* const end =
          std::from_chars(digits.data(), digits.data() + digits.size(), index).ptr;
      const std::int64_t vertex =
          index < 0 ? static_cast<std::int64_t>(mesh_.vertices.size()) + index : index - 1;
      if (end != digits.data() + digits.size() || vertex < 0) {
        in_.fail(quote(word) + " names no vertex; they count from 1");
      }
      corners_.push_back(static_cast<std::uint32_t>(vertex));
      ++faces_.back().corners;
    }
  }

  /// Runs after the whole file is read, because a face may name vertices that follow it.
  void add_faces() {
    const std::uint32_t* first = corners_.data();
    for (const Face& face : faces_) {
      std::vector<std::uint32_t> corners(first, first + face.corners);
      first += face.corners;
      const auto where = [&] { return text::at_line(in_.name, face.line); };
      for (const std::uint32_t corner : corners) {
        if (corner < mesh_.vertices.size()) continue;
        fail_at(where(), "the face names vertex {}, but the file has only {}", corner + 1,
                mesh_.vertices.size());
      }
      if (!add_face(mesh_, std::move(corners))) throw InputError(where(), face_refusal);
    }
  }

  MeshText in_;
  std::vector<Face> faces_;
  std::vector<std::uint32_t> corners_;
  Mesh mesh_;
};

}  // namespace

Mesh parse_obj(std::string bytes, const std::string& name) {
  return ObjParser(as_text(std::move(bytes), name), name).parse();
}

}  // namespace aktis
