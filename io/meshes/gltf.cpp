#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <charconv>
#include <mutex>
#include <utility>

#include "geometry/bvh/bounds.hpp"
#include "geometry/detector.hpp"
#include "io/meshes/coordinates.hpp"
#include "io/meshes/mesh_formats.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

using Matrix = aiMatrix4x4t<double>;

std::string percent_decoded(std::string_view uri) {
  std::string result;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const bool escape =
        uri[i] == '%' && i + 2 < uri.size() &&
        std::from_chars(&uri[i + 1], &uri[i + 2] + 1, byte, 16).ptr == &uri[i + 2] + 1;
    result += escape ? static_cast<char>(byte) : uri[i];
    if (escape) i += 2;
  }
  return result;
}

/// Serves the unpacked file from memory, and the buffers that it names from plain local files.
class LocalFiles : public Assimp::IOSystem {
 public:
  LocalFiles(std::string path, const std::string& bytes) : path_(std::move(path)), bytes_(bytes) {}

  bool Exists(const char* file) const override {
    std::error_code error;
    return file == path_ || std::filesystem::is_regular_file(file, error);
  }

  Assimp::IOStream* Open(const char* file, const char* mode) override {
    if (file == path_) {
      return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes_.data()),
                                        bytes_.size());
    }
    // assimp puts the folder before a buffer's URI, which some exporters do not escape.
    const std::string folder = path_.substr(0, path_.find_last_of("/\\") + 1);
    const std::string_view whole = file;
    const std::size_t start = text::starts_with(whole, folder) ? folder.size() : 0;
    const std::string decoded = folder.substr(0, start) + percent_decoded(whole.substr(start));
    if (Exists(decoded.c_str())) return disk_.Open(decoded.c_str(), mode);
    return Exists(file) ? disk_.Open(file, mode) : nullptr;
  }

  void Close(Assimp::IOStream* stream) override { disk_.Close(stream); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }

 private:
  std::string path_;
  const std::string& bytes_;
  Assimp::DefaultIOSystem disk_;  // from assimp 6 on, it cannot be derived from
};

/// While it lives, listens to assimp's one global log, the only place that tells of dropped faces.
class DroppedFaces : public Assimp::LogStream {
 public:
  DroppedFaces() {
    if (owns_log_) Assimp::DefaultLogger::create(nullptr, Assimp::Logger::NORMAL, 0);
    Assimp::DefaultLogger::get()->attachStream(this, Assimp::Logger::Warn);
  }

  ~DroppedFaces() override {
    Assimp::DefaultLogger::get()->detachStream(this, Assimp::Logger::Warn);
    if (owns_log_) Assimp::DefaultLogger::kill();
  }

  void write(const char* message) override { any |= text::contains(message, "dropped"); }

  bool any = false;

 private:
  static inline std::mutex log_mutex;
  std::lock_guard<std::mutex> lock_{log_mutex};
  bool owns_log_ = Assimp::DefaultLogger::isNullLogger();
};

/// Transforms in double, where assimp's own step would round to float once more.
void add_mesh(const aiMesh& part, const Matrix& m, Mesh& mesh) {
  const auto base = static_cast<std::uint32_t>(mesh.vertices.size());
  const Vec3d x{m.a1, m.b1, m.c1};
  const Vec3d y{m.a2, m.b2, m.c2};
  const Vec3d z{m.a3, m.b3, m.c3};
  for (unsigned i = 0; i < part.mNumVertices; ++i) {
    const Vec3d p{part.mVertices[i].x, part.mVertices[i].y, part.mVertices[i].z};
    mesh.vertices.push_back(fma(p.x, x, fma(p.y, y, fma(p.z, z, {m.a4, m.b4, m.c4}))));
  }
  const bool mirrored = dot(cross(x, y), z) < 0;
  for (unsigned i = 0; i < part.mNumFaces; ++i) {
    if (part.mFaces[i].mNumIndices != 3) continue;  // points and lines have no area
    const unsigned* const k = part.mFaces[i].mIndices;
    mesh.triangles.push_back({base + k[0], base + k[mirrored ? 2 : 1], base + k[mirrored ? 1 : 2]});
  }
}

Mesh flatten(const aiScene& scene, const std::string& name) {
  Mesh mesh;
  std::vector<std::pair<const aiNode*, Matrix>> pending{{scene.mRootNode, Matrix()}};
  while (!pending.empty()) {
    const aiNode& node = *pending.back().first;
    const Matrix matrix = pending.back().second * static_cast<Matrix>(node.mTransformation);
    pending.pop_back();
    for (unsigned i = 0; i < node.mNumMeshes; ++i) {
      add_mesh(*scene.mMeshes[node.mMeshes[i]], matrix, mesh);
      if (mesh.triangles.size() > limits::triangles ||
          mesh.vertices.size() > 3 * limits::triangles) {
        throw InputError(name, "has more than " + counted(limits::triangles, "triangle"));
      }
    }
    for (unsigned i = node.mNumChildren; i-- > 0;) pending.emplace_back(node.mChildren[i], matrix);
  }
  return mesh;
}

}  // namespace

Mesh parse_gltf(const std::string& bytes, const std::filesystem::path& file) {
  const std::string name = file.string();
  const bool binary = text::starts_with(bytes, "glTF");
  if (!binary && !text::starts_with(text::trimmed(bytes), "{"))
    throw InputError(name, "is neither glTF nor GLB");
  if (binary && (bytes.size() < 12 || load<std::uint32_t>(&bytes[8]) > bytes.size())) {
    throw InputError(name, "is truncated: it holds less than its header declares");
  }
  const std::string path = name + (binary ? ".glb" : ".gltf");  // assimp goes by the ending
  DroppedFaces dropped;
  Assimp::Importer importer;
  importer.SetIOHandler(new LocalFiles(path, bytes));  // which the importer owns
  const aiScene* const scene = importer.ReadFile(path, aiProcess_ValidateDataStructure);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    fail_at(name, "cannot be read as glTF: {}",
            text::replaced(importer.GetErrorString(), path, name));
  }
  if (dropped.any)
    throw InputError(name, "some of its faces are incomplete or name vertices that it lacks");
  Mesh mesh = flatten(*scene, name);
  if (!std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_finite)) {
    throw InputError(name, "a coordinate is not a finite number");
  }
  // Vertices and node matrices are both float32.
  mesh.rounding = 4 * float_rounding(bounds_of(mesh.vertices).extent());
  return mesh;
}

}  // namespace aktis
