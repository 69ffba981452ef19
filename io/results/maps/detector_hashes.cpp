#include "io/results/maps/detector_hashes.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "geometry/bvh/bounds.hpp"
#include "io/config/json/document.hpp"
#include "io/config/optics/writer.hpp"
#include "io/converted/layout.hpp"
#include "io/text/checksum.hpp"

namespace aktis {
namespace {

using Json = nlohmann::json;
using Intervals = std::vector<std::pair<double, double>>;

/// The materials and surfaces of the detector's solids and volumes, by pointer. Those of a GDML
/// file may share a name.
std::multimap<std::string, Json> optics_in_use(const Detector& detector) {
  std::set<std::optional<std::uint32_t>> materials, surfaces;
  const auto add = [&](const std::vector<Item>& items) {
    for (const Item& item : items) {
      if (const auto* solid = std::get_if<Solid>(&item.content)) {
        materials.insert({solid->inside, solid->outside});
        surfaces.insert(solid->surface);
      }
    }
  };
  add(detector.items);
  for (const Part& part : detector.parts) add(part.items);
  if (detector.tree) {
    for (const LogicalVolume& volume : detector.tree->logical) {
      materials.insert(volume.material);
      surfaces.insert({volume.skin, volume.sensor});
    }
    for (const PhysicalVolume& volume : detector.tree->physical) surfaces.insert(volume.sensor);
    for (const Border& border : detector.tree->borders) surfaces.insert(border.surface);
  } else {
    materials.insert(detector.world);
  }
  materials.erase(std::nullopt);
  surfaces.erase(std::nullopt);

  std::multimap<std::string, Json> optics;
  for (const auto& index : materials) {
    const Material& material = detector.materials[*index];
    Json json = Json::parse(config::write_material(material));
    for (const char* of_particles : {"scintillation", "ranges"}) json.erase(of_particles);
    optics.emplace("/materials" + config::pointer_step(material.name), std::move(json));
  }
  for (const auto& index : surfaces) {
    const Surface& surface = detector.surfaces[*index];
    optics.emplace("/surfaces" + config::pointer_step(surface.name),
                   Json::parse(config::write_surface(surface)));
  }
  return optics;
}

/// Numbers are rounded, so that the last bits of another machine's libraries do not count.
class DetectorHasher {
 public:
  explicit DetectorHasher(const Detector& detector) : detector_(detector) {}

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  std::uint64_t hash() const { return crc_.checksum(); }

  /// The hash of each shape. It stands in for the shape's index, which depends on which items share
  /// a file.
  std::vector<std::uint64_t> shapes;

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      crc_.process_bytes(&value, sizeof(T));
    } else {
      converted::fields(value, *this);
    }
  }

  /// The offset keeps round numbers away from the boundaries of rounding.
  void put(double value) { put(std::llround(value * 0x1p24 + 0.1234)); }
  void put(const std::string& text) { crc_.process_bytes(text.c_str(), text.size() + 1); }

  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& element : list) put(element);
  }

  template <class... T>
  void put(const std::variant<T...>& value) {
    put(std::size_t{converted::kind_code(value)});
    std::visit(*this, value);
  }

  void put(const Json& json) {
    if (json.is_number()) return put(json.get<float>() + 0.F);
    if (!json.is_structured()) return put(json.dump());
    for (auto member = json.begin(); member != json.end(); ++member) {
      if (json.is_object() && member.key() == "beyond") continue;  // changes no photon
      put(json.is_object() ? member.key() : "");
      put(*member);
    }
    put(std::string("end"));
  }

  template <class T>
  void put_name(const std::vector<T>& list, std::optional<std::uint32_t> index) {
    put(index ? list[*index].name : "");
  }

  void put(const Mesh& mesh) { (*this)(mesh.vertices, mesh.triangles); }
  void put(const CsgSolid& solid) { put(solid.tree()); }

  /// A conic's own numbers depend on the point that it is written about, and are not lengths. So
  /// this takes its terms about the arc's start, as the distances that they amount to over the arc.
  void put(const Arc& arc) {
    Bounds box;
    for (const ConicBezier& piece : beziers(arc)) {
      box.add({{-piece.support({-1, 0}), -piece.support({0, -1}), 0},
               {piece.support({1, 0}), piece.support({0, 1}), 0}});
    }
    const auto& [from, to, c] = arc;
    const Point2 slope{c.slope_r(from.x, from.y), c.slope_z(from.x, from.y)};
    const double size = box.diagonal(), scale = size / norm(slope);
    (*this)(from.x, from.y, to.x, to.y, scale * slope.x, scale * slope.y);
    for (const double term : {c.rr, c.rz, c.zz}) put(scale * size * term);
  }

  void put(const PartUse& use) { put(detector_.parts[use.part].name); }
  void put(const Solid& solid) {
    put(shapes[solid.shape]);
    put_name(detector_.materials, solid.inside);
    put_name(detector_.materials, solid.outside);
    put_name(detector_.surfaces, solid.surface);
  }
  void put(const LogicalVolume& volume) {
    (*this)(volume.shape ? shapes[*volume.shape] : 0, volume.shape_placement, volume.daughters);
    put_name(detector_.materials, volume.material);
    put_name(detector_.surfaces, volume.skin);
    put_name(detector_.surfaces, volume.sensor);
  }
  void put(const PhysicalVolume& volume) {
    put(volume.copies);
    put_name(detector_.surfaces, volume.sensor);
  }
  void put(const Border& border) {
    (*this)(border.from, border.to);
    put_name(detector_.surfaces, border.surface);
  }

  const Detector& detector_;
  Crc64 crc_;
};

std::uint64_t geometry_hash(const Detector& detector) {
  DetectorHasher all(detector);
  for (const Shape& shape : detector.shapes) {
    DetectorHasher one(detector);
    one(shape);
    all.shapes.push_back(one.hash());
  }
  if (detector.tree) {
    all(*detector.tree);
  } else {
    all(detector.parts, detector.items, detector.materials[detector.world].name);
  }
  return all.hash();
}

std::vector<double> wavelengths_of(const Json& curve) {
  auto points = curve.at("wavelength").get<std::vector<double>>();
  if (curve.at("axis") == "eV") {
    for (double& point : points) point = hc / point;
  }
  return points;
}

/// Adds the intervals in which a curve varies, and its two ends, as it may be zero beyond them.
void add_curve(const Json& curve, Intervals& ranges) {
  const std::vector<double> points = wavelengths_of(curve);
  const Json& values = curve.at("value");
  for (const double end : {points.front(), points.back()}) ranges.emplace_back(end, end);
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (values[i] != values[i - 1]) ranges.emplace_back(std::minmax(points[i - 1], points[i]));
  }
}

void add_ranges(const Json& json, Intervals& ranges) {
  if (json.is_array()) {
    for (const Json& element : json) add_ranges(element, ranges);
  }
  if (!json.is_object()) return;
  if (json.contains("wavelength")) return add_curve(json, ranges);
  // Interference and roughness depend on the ratio of a length to the wavelength.
  for (const char* length : {"thickness_nm", "coating_thickness_nm", "roughness_nm"}) {
    if (json.value(length, 0.0) > 0) ranges.emplace_back(0, HUGE_VAL);
  }
  if (json.value("cut_off", false)) {
    const std::vector<double> points = wavelengths_of(json.at("spectrum"));
    ranges.emplace_back(std::minmax(points.front(), points.back()));
  }
  for (const auto& [key, member] : json.items()) {
    if (key != "spectrum") add_ranges(member, ranges);
  }
}

}  // namespace

std::map<std::string, std::uint64_t> detector_hashes(const Detector& detector) {
  std::map<std::string, std::uint64_t> hashes{{"/geometry", geometry_hash(detector)}};
  for (const auto& [pointer, json] : optics_in_use(detector)) {
    DetectorHasher hasher(detector);
    hasher(hashes[pointer], json);
    hashes[pointer] = hasher.hash();
  }
  return hashes;
}

Intervals dispersive_ranges(const Detector& detector) {
  Intervals ranges;
  for (const auto& entry : optics_in_use(detector)) add_ranges(entry.second, ranges);
  return ranges;
}

}  // namespace aktis
