#include "io/meshes/mesh_file.hpp"

#include <bzlib.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/topology.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"
#include "tests/support/box_meshes.hpp"
#include "tests/support/components.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using text::replaced;

/// On a little-endian machine.
template <class T>
std::string bytes_of(T value, bool big_endian = false) {
  std::string bytes(sizeof value, '\0');
  std::memcpy(bytes.data(), &value, sizeof value);
  if (big_endian) std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

template <class T>
std::string point_bytes(const Vec3d& p, bool big_endian = false) {
  const Vec3<T> q = cast<T>(p);
  return bytes_of(q.x, big_endian) + bytes_of(q.y, big_endian) + bytes_of(q.z, big_endian);
}

std::string binary_stl(const Mesh& mesh, std::string header = "") {
  header.resize(80, ' ');
  std::string out = header + bytes_of(static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const TriangleIndices& t : mesh.triangles) {
    out += point_bytes<float>({});
    for (const std::uint32_t i : t) out += point_bytes<float>(mesh.vertices[i]);
    out += bytes_of(std::uint16_t{0});
  }
  return out;
}

std::string ascii_stl(const Mesh& mesh, int digits = 17) {
  std::ostringstream out;
  out.precision(digits);
  out << "solid my part\n";
  for (const TriangleIndices& t : mesh.triangles) {
    out << "facet normal 0 0 0\nouter loop\n";
    for (const std::uint32_t i : t)
      out << "vertex " << mesh.vertices[i].x << ' ' << mesh.vertices[i].y << ' '
          << mesh.vertices[i].z << '\n';
    out << "endloop\nendfacet\n";
  }
  return out.str() + "endsolid my part\n";
}

std::string gzipped(std::string in) {
  z_stream stream{};
  deflateInit2(&stream, 6, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY);
  std::string out(deflateBound(&stream, in.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(in.data());
  stream.avail_in = static_cast<uInt>(in.size());
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = static_cast<uInt>(out.size());
  deflate(&stream, Z_FINISH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  return out;
}

std::string bzipped(std::string in) {
  auto size = static_cast<unsigned>(2 * in.size() + 600);
  std::string out(size, '\0');
  BZ2_bzBuffToBuffCompress(out.data(), &size, in.data(), static_cast<unsigned>(in.size()), 1, 0, 0);
  return out.substr(0, size);
}

class MeshFile : public ::testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder); }
  void TearDown() override { fs::remove_all(folder); }

  fs::path write(const std::string& name, const std::string& bytes) {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  Mesh read(const std::string& name, const std::string& bytes, MeshUse use = MeshUse::solid,
            double unit_mm = 1) {
    warnings.clear();
    return read_mesh(write(name, bytes), unit_mm, use, warnings);
  }

  double volume(const std::string& name, const std::string& bytes) {
    return signed_volume(read(name, bytes));
  }
  std::string refused(const std::string& name, const std::string& bytes) {
    return refusal([&] { read(name, bytes); });
  }
  std::string unread(const fs::path& file, std::size_t limit = 1000) {
    return refusal([&] { read_text(file, limit); });
  }

  const fs::path folder = fs::temp_directory_path() / ("aktis-mesh-" + std::to_string(getpid()));
  const Mesh brick = box({0, 0, 0}, {1, 2, 3.5});
  Warnings warnings;
};

TEST_F(MeshFile, NamesWhyAFileCannotBeRead) {
  write("Part.STL", "x");
  EXPECT_THAT(unread(folder / "part.stl"),
              HasSubstr("part.stl: no such file; did you mean \"Part.STL\""));
  EXPECT_THAT(unread(folder), HasSubstr("is a folder"));
  EXPECT_THAT(unread(write("a", "12345"), 4), HasSubstr("larger than the limit of 4 bytes"));
  EXPECT_THAT(unread(write("a", gzipped(std::string(5000, 'x')))), HasSubstr("unpacks to more"));
  EXPECT_THAT(unread(write("a", std::string("1\0,\0", 4))), HasSubstr("UTF-16 without"));
  EXPECT_THAT(unread(write("a", "version https://git-lfs")), HasSubstr("Git LFS pointer"));
  EXPECT_THAT(refused("a.step", "ISO"), HasSubstr("must end in .stl"));
  EXPECT_THAT(refused("a.stl", ""), HasSubstr("is empty"));
}

TEST_F(MeshFile, DecodesText) {
  EXPECT_EQ(as_text("\xEF\xBB\xBFx\r\ny\rz\n", ""), "x\ny\nz\n");
  EXPECT_EQ(as_text(std::string("\xFF\xFEx\0\xB5\0\x12\x22\x3D\xD8\0\xDE", 12), ""),
            "x\xC2\xB5\xE2\x88\x92\xF0\x9F\x98\x80");
  EXPECT_EQ(as_text(std::string("\xFE\xFF\0x", 4), ""), "x");
  EXPECT_THAT(refusal([] { as_text(std::string("\xFF\xFEx\0y", 5), "a"); }),
              HasSubstr("truncated"));
}

TEST_F(MeshFile, UnpacksSeveralStreamsAndNoticesEveryTruncation) {
  for (const auto pack : {gzipped, bzipped}) {
    const std::string stl = ascii_stl(brick);
    const std::string long_text(200000, 'x');
    EXPECT_EQ(decompressed(pack(long_text) + pack("y"), "a", 1000000), long_text + "y");
    const std::string packed = pack(stl);
    EXPECT_EQ(volume(pack == gzipped ? "A.Stl.GZ" : "a.stl.bz2", packed), 7);
    for (std::size_t size = 4; size < packed.size(); ++size) {
      ASSERT_THAT(refusal([&] { decompressed(packed.substr(0, size), "a", 10000); }),
                  HasSubstr("truncated"));
    }
    EXPECT_THAT(refused("a.stl.gz", packed.substr(0, 30) + std::string(packed.size(), 'x')),
                HasSubstr("damaged"));
  }
}

TEST_F(MeshFile, ReadsBinaryStlWhateverItsHeaderSays) {
  const Mesh mesh =
      read("a #1.5 b.STL", binary_stl(brick, "solid part\nfacet normal"), MeshUse::solid, 25.4);
  EXPECT_EQ(mesh.vertices.size(), 8U);
  EXPECT_NEAR(signed_volume(mesh), 7 * 25.4 * 25.4 * 25.4, 1e-9);
  EXPECT_EQ(mesh.rounding, 25.4 * 0x1p-23);
  EXPECT_EQ(joined(warnings), "");
}

TEST_F(MeshFile, RefusesDamagedBinaryStl) {
  const std::string stl = binary_stl(brick, "solid");
  EXPECT_THAT(refused("a.stl", stl.substr(0, 400)),
              HasSubstr("truncated or not STL: its header declares 12 triangles, but it holds 6"));
  EXPECT_THAT(refused("a.stl", stl + stl), HasSubstr("but it holds 25"));
  EXPECT_THAT(refused("a.stl", binary_stl(box({0, 0, 0}, {1, 1, NAN}))),
              HasSubstr("triangle 3: a coordinate is not"));
  EXPECT_THAT(refused("a.stl", binary_stl({})), HasSubstr("holds no triangles"));
  EXPECT_THAT(refused("a.stl", binary_stl(cube({0, 0, 0}, 1e30))), HasSubstr("beyond the limit"));
}

TEST_F(MeshFile, ReadsAsciiStlAsExportersWriteIt) {
  const std::string stl = ascii_stl(brick);
  EXPECT_EQ(volume("a.stl", stl + ascii_stl(cube({5, 0, 0}, 2))), 15);
  for (const auto& [from, to] : {std::pair{"\n", "\r\n\r\n\t"},
                                 {"\n", " "},
                                 {"vertex", "VERTEX"},
                                 {"3.5", "3,5"},
                                 {"3.5", "+3.50E+000"},
                                 {"normal 0 0 0", "normal nan -1.#IND 0"}}) {
    EXPECT_EQ(volume("a.stl", "\xEF\xBB\xBF" + replaced(stl, from, to)), 7) << to;
  }
}

TEST_F(MeshFile, RefusesDamagedAsciiStlByLine) {
  const std::string stl = ascii_stl(brick);
  EXPECT_THAT(refused("a.stl", replaced(stl, "3.5", "3.5x")),
              HasSubstr("line 18: the coordinate \"3.5x\""));
  EXPECT_THAT(refused("a.stl", stl.substr(0, stl.find("endsolid"))),
              HasSubstr("line 85: the file is truncated"));
  EXPECT_THAT(refused("a.stl", "<html>"), HasSubstr("line 1: found \"<html>\""));
}

TEST_F(MeshFile, EstimatesRoundingFromTheDigitsWritten) {
  const Mesh thirds = box({0, 0, 0}, {1000.0 / 3, 10, 1.0 / 3});
  EXPECT_EQ(read("a.stl", ascii_stl(brick)).rounding, 0);
  EXPECT_DOUBLE_EQ(read("a.stl", ascii_stl(thirds, 6)).rounding, 5e-4);
  EXPECT_EQ(read("a.stl", ascii_stl(thirds, 9)).rounding, 0x1p-16);
  EXPECT_DOUBLE_EQ(read("a.stl", ascii_stl(thirds, 15)).rounding, 5e-13);
  EXPECT_EQ(read("a.stl", ascii_stl(read("b.stl", binary_stl(thirds)))).rounding, 0x1p-16);
}

TEST_F(MeshFile, KnowsThatSmallCoordinatesAreStoredMoreFinely) {
  const Mesh slab = box({0, 0, 1e-4 / 3}, {1000.0 / 3, 10, 1});
  const Mesh binary = read("a.stl", binary_stl(slab)), text = read("a.stl", ascii_stl(slab, 6));
  EXPECT_TRUE(binary.imported);
  EXPECT_EQ(binary.relative_rounding, 0x1p-24);
  EXPECT_EQ(binary.least_rounding_share, 0);
  EXPECT_DOUBLE_EQ(text.relative_rounding, 5e-6);
  EXPECT_DOUBLE_EQ(text.least_rounding_share * text.rounding, 5e-11);
  // With three decimals throughout, a coordinate of 0 is no finer than any other.
  EXPECT_EQ(read("a.stl", ascii_stl(box({0, 0, 0}, {333.333, 10, 1}), 6)).least_rounding_share, 1);
}

TEST_F(MeshFile, SaysInOneLineWhatItRepaired) {
  Mesh mesh = inside_out(brick);
  mesh.triangles.insert(mesh.triangles.end(), {{1, 1, 2}, mesh.triangles[5]});
  mesh = soup(mesh);
  mesh.vertices[0].x += 1e-6;
  EXPECT_NEAR(volume("a.stl", ascii_stl(mesh)), 7, 1e-5);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings[0].code, "mesh-repaired");
  EXPECT_THAT(warnings[0].text(), HasSubstr("a.stl: closed cracks of up to "));
  EXPECT_THAT(warnings[0].text(),
              HasSubstr("at 1 point, dropped 1 degenerate triangle, dropped 1 "
                        "repeated triangle, reversed the winding of 12 triangles"));
}

TEST_F(MeshFile, KeepsAThinLayerWhoseSeamsNeedWelding) {
  Mesh mesh = soup(box({0, 0, 0}, {1000, 1000, 150e-6}));
  for (std::size_t i = 0; i < mesh.vertices.size(); ++i)
    mesh.vertices[i].x += 1e-12 * static_cast<double>(i);
  EXPECT_NEAR(volume("a.stl", ascii_stl(mesh)), 150, 1e-6);
}

TEST_F(MeshFile, DropsADuplicateBodyButKeepsOneThatTouches) {
  EXPECT_EQ(volume("a.stl", binary_stl(brick + brick)), 7);
  EXPECT_EQ(volume("a.stl", binary_stl(cube({0, 0, 0}, 1) + inside_out(cube({1, 0, 0}, 1)))), 2);
}

TEST_F(MeshFile, RefusesAnOpenSolidButTakesItAsASheet) {
  Mesh open = inside_out(brick);
  open.triangles.resize(10);
  EXPECT_THAT(
      refused("a.stl", binary_stl(open)),
      ::testing::ContainsRegex("open: it has 1 hole, at .1, .* .4 edges, 11 mm long.*\"outside\""));
  EXPECT_LT(signed_volume(read("a.stl", binary_stl(open), MeshUse::sheet)), 0);
  EXPECT_EQ(joined(warnings), "");
  std::swap(open.triangles[0][0], open.triangles[0][1]);
  read("a.stl", binary_stl(open), MeshUse::sheet);
  EXPECT_THAT(joined(warnings), HasSubstr("neighbouring triangles face opposite ways at ("));
}

TEST_F(MeshFile, RefusesSolidsWithoutAnInside) {
  Mesh divided = brick;
  divided.triangles.insert(divided.triangles.end(), {{0, 1, 7}, {0, 7, 6}});
  EXPECT_THAT(refused("a.stl", binary_stl(divided)),
              HasSubstr("more than two triangles share an edge at ("));
  EXPECT_THAT(refused("a.stl", binary_stl({brick.vertices, {{0, 1, 2}, {0, 2, 1}}})),
              HasSubstr("encloses no volume"));
  const Mesh projective_plane{{{0, 0, 0}, {9, 1, 0}, {2, 8, 1}, {1, 2, 7}, {6, 5, 4}, {-3, 4, 2}},
                              {{0, 1, 2},
                               {0, 2, 3},
                               {0, 3, 4},
                               {0, 4, 5},
                               {0, 5, 1},
                               {1, 2, 4},
                               {2, 3, 5},
                               {3, 4, 1},
                               {4, 5, 2},
                               {5, 1, 3}}};
  EXPECT_THAT(refused("a.stl", binary_stl(projective_plane)),
              HasSubstr("no winding is consistent"));
}

const char* const pyramid_obj = R"(# a square pyramid of volume 4, 30 m from the origin
mtllib missing.mtl
o pyramid
v 30000.0001 0 0
v 30002.0001 0 0 1.0
v 30002.0001 2 0 0.5 0.5 0.5
v 30000.0001 2 0
vn 0 0 1
f -1//1 -2//1 -3//1 -4//1  # the base
g sides
f 1/1/1 2/1/1 5/1/1
f 2 3 \
  5
f 3/1 4/1 5/1
f 4 1 5
v 30001 1 3
)";

TEST_F(MeshFile, ReadsObjInDouble) {
  const Mesh mesh = read("a.OBJ", pyramid_obj);
  EXPECT_NEAR(signed_volume(mesh), 4, 1e-10);
  EXPECT_EQ(bounds_of(mesh.vertices).lower.x, 30000.0001);
  EXPECT_EQ(joined(warnings), "");
}

TEST_F(MeshFile, RefusesDamagedObjByLine) {
  const auto with = [this](const char* from, const char* to) {
    return refused("a.obj", replaced(pyramid_obj, from, to));
  };
  EXPECT_THAT(with("f 4 1 5", "f 4 1 6"),
              HasSubstr("line 15: the face names vertex 6, but the file has only 5"));
  EXPECT_THAT(with("f 4 1 5", "f 4 0 5"), HasSubstr("line 15: \"0\" names no vertex"));
  EXPECT_THAT(with("f 4 1 5", "f 4 1"), HasSubstr("line 15: the face has fewer than three"));
  EXPECT_THAT(with("30001 1 3", "30001 1"), HasSubstr("line 16: a vertex needs three"));
  EXPECT_THAT(with("g sides", "surf 0 1 0 1"), HasSubstr("line 10: free-form"));
}

/// With other properties before, between and after those that count.
std::string ply_header(const std::string& format, const std::string& coordinate) {
  return "ply\nformat " + format +
         " 1.0\ncomment a brick\nelement vertex 8\nproperty uchar flag\nproperty " + coordinate +
         " x\nproperty " + coordinate + " y\nproperty " + coordinate +
         " z\nelement face 12\nproperty uchar red\nproperty list uchar int "
         "vertex_indices\nproperty list uchar float texcoord\nend_header\n";
}

TEST_F(MeshFile, ReadsAsciiPly) {
  std::ostringstream out;
  out << ply_header("ascii", "float");
  for (const Vec3d& p : brick.vertices) out << "1 " << p.x << ' ' << p.y << ' ' << p.z << '\n';
  for (const TriangleIndices& t : brick.triangles)
    out << "202 3 " << t[0] << ' ' << t[1] << ' ' << t[2] << " 1 0.5\n";
  const std::string ply = out.str();
  EXPECT_EQ(volume("a.ply", replaced(ply, "\n", "\r\n")), 7);
  EXPECT_THAT(refused("a.ply", replaced(ply, "face 12", "face 4000000000")),
              HasSubstr("line 33: the file is truncated"));
  EXPECT_THAT(refused("a.ply", replaced(ply, "face 12", "face 11")),
              HasSubstr("line 33: there is more data"));
  EXPECT_THAT(refused("a.ply", replaced(ply, "3 1 7 5", "3 1 8 5")),
              HasSubstr("face 12: it names vertex 8"));
  EXPECT_THAT(refused("a.ply", replaced(ply, "float z", "float w")),
              HasSubstr("lack one of the properties"));
}

TEST_F(MeshFile, ReadsBinaryPlyInBothByteOrders) {
  for (const bool big : {false, true}) {
    std::string ply = big ? ply_header("binary_big_endian", "double")
                          : ply_header("binary_little_endian", "float32");
    for (const Vec3d& p : brick.vertices)
      ply += "\r" + (big ? point_bytes<double>(p, big) : point_bytes<float>(p));
    for (const TriangleIndices& t : brick.triangles) {
      ply += "\n\3" + bytes_of(t[0], big) + bytes_of(t[1], big) + bytes_of(t[2], big) + '\0';
    }
    EXPECT_EQ(volume("a.ply", ply), 7);
    EXPECT_EQ(read("a.ply", ply).rounding, big ? 0 : 0x1p-23);
    EXPECT_THAT(refused("a.ply", ply.substr(0, ply.size() - 3)),
                HasSubstr("face 12: the file is truncated"));
  }
}

/// The brick twice under a parent that is moved and turned by 90 degrees: stretched, and mirrored.
std::string gltf_json(const std::string& uri) {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}],
    "nodes": [{"children": [1, 2], "matrix": [0,1,0,0, -1,0,0,0, 0,0,1,0, 100,0,0,1]},
              {"mesh": 0, "scale": [2, 1, 1]},
              {"mesh": 0, "scale": [-1, 1, 1], "translation": [-5, 0, 0]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3",
                   "min": [0, 0, 0], "max": [1, 2, 3.5]}],
    "bufferViews": [{"buffer": 0, "byteLength": 432}],
    "buffers": [{)" +
         (uri.empty() ? "" : R"("uri": ")" + uri + "\", ") + R"("byteLength": 432}]})";
}

TEST_F(MeshFile, ReadsGltfAndGlbWithTheirNodes) {
  SKIP_UNLESS(has_assimp);
  std::string buffer;
  for (const Vec3d& p : soup(brick).vertices) buffer += point_bytes<float>(p);
  write("my brick.bin", buffer);
  std::string json = gltf_json("");
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto word = [](std::size_t n) { return bytes_of(static_cast<std::uint32_t>(n)); };
  const std::string glb = "glTF" + word(2) + word(28 + json.size() + buffer.size()) +
                          word(json.size()) + "JSON" + json + word(buffer.size()) +
                          std::string("BIN\0", 4) + buffer;
  for (const auto& [name, bytes] : {std::pair{"a.gltf", gltf_json("my%20brick.bin")},
                                    {"a.GLTF.gz", gzipped(gltf_json("my brick.bin"))},
                                    {"a.glb", glb}}) {
    const Mesh mesh = read(name, bytes, MeshUse::sheet, 1000);
    EXPECT_EQ(signed_volume(mesh), 21e9) << name;
    EXPECT_EQ(bounds_of(mesh.vertices).lower, (Vec3d{98000, -6000, 0})) << name;
    EXPECT_EQ(bounds_of(mesh.vertices).upper, (Vec3d{100000, 2000, 3500})) << name;
  }
  write(
      "br\xC3\xBC"
      "ck (2).bin",
      buffer);
  EXPECT_EQ(signed_volume(read("a.gltf", gltf_json("br%C3%BCck%20%282%29.bin"), MeshUse::sheet)),
            21);
  EXPECT_THAT(refused("a.glb", glb.substr(0, glb.size() - 1)), HasSubstr("truncated"));
  EXPECT_THAT(refused("a.gltf", replaced(gltf_json("my brick.bin"), ": 36", ": 35")),
              HasSubstr("faces are incomplete"));
  EXPECT_THAT(refused("a.gltf", gltf_json("gone.bin")), HasSubstr("gone.bin"));
  EXPECT_THAT(refused("a.gltf", gltf_json("my brick.bin").substr(0, 300)),
              HasSubstr("cannot be read as glTF"));
  EXPECT_THAT(
      refused("a.gltf", replaced(gltf_json("my brick.bin"), "\"count\": 36", "\"count\": 39")),
      HasSubstr("cannot be read as glTF"));
  EXPECT_THAT(refused("a.gltf", replaced(gltf_json("my brick.bin"), "[1, 2]", "[1, 0]")),
              HasSubstr("cannot be read as glTF"));
}

TEST_F(MeshFile, SaysThatGltfNeedsAssimp) {
  SKIP_UNLESS(!has_assimp);
  EXPECT_THAT(refused("a.gltf", "{}"), HasSubstr("AKTIS_ENABLE_ASSIMP=ON"));
}

}  // namespace
}  // namespace aktis::test
