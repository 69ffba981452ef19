// The order of a converted file's fields, for its writer and its reader alike. Files of earlier
// formats must stay readable: a new field needs a new format, and a new kind of primitive goes last
// in its list.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/diagnostics.hpp"
#include "geometry/detector.hpp"

namespace aktis::converted {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
              "numbers are stored as they lie in memory");

/// The first line, but for the format's number.
inline constexpr std::string_view signature = "Aktis geometry, format ";
inline constexpr int format = 2;

/// The byte that says which alternative a variant holds: its position, but for a CsgSolid, whose
/// position moves with each new kind of primitive.
template <class Alternative>
constexpr std::uint8_t kind_code(std::size_t position) {
  return std::is_same_v<Alternative, CsgSolid> ? 255 : static_cast<std::uint8_t>(position);
}

template <class... T>
std::uint8_t kind_code(const std::variant<T...>& value) {
  return std::array{kind_code<T>(value.index())...}[value.index()];
}

/// A material or a surface, as a config would define it.
struct Definition {
  std::string name, json;
};

struct Optics {
  std::vector<Definition> materials, surfaces;
};

/// Calls `each` with the fields of `x`, which may be const. A CsgSolid is stored as its tree.
template <class Struct, class Each>
void fields(Struct& x, Each& each) {
  using T = std::remove_const_t<Struct>;
  using std::is_same_v;
  if constexpr (is_same_v<T, Definition>) {
    each(x.name, x.json);
  } else if constexpr (is_same_v<T, Diagnostic>) {
    each(x.code, x.place, x.message);
  } else if constexpr (is_same_v<T, Optics>) {
    each(x.materials, x.surfaces);
  } else if constexpr (is_same_v<T, Detector>) {
    each(x.shapes, x.parts, x.items, x.world, x.tree);
  } else if constexpr (is_same_v<T, Vec3d> || is_same_v<T, Rotation<double>>) {
    each(x.x, x.y, x.z);
  } else if constexpr (is_same_v<T, TriangleIndices>) {
    each(x[0], x[1], x[2]);
  } else if constexpr (is_same_v<T, Transform>) {
    each(x.rotation, x.position);
  } else if constexpr (is_same_v<T, Mesh>) {
    each(x.vertices, x.triangles, x.rounding, x.facet_error);
    if (each.format() >= 2) each(x.relative_rounding, x.least_rounding_share, x.imported);
  } else if constexpr (is_same_v<T, CsgNode>) {
    each(x.content, x.placement.matrix, x.placement.shift);
  } else if constexpr (is_same_v<T, Boolean>) {
    auto operation = static_cast<std::uint8_t>(x.operation);
    each(operation, x.operands);
    if constexpr (!std::is_const_v<Struct>) x.operation = static_cast<Operation>(operation);
  } else if constexpr (is_same_v<T, Revolved>) {
    each(x.contours, x.angles.start, x.angles.sweep, x.is_sheet);
  } else if constexpr (is_same_v<T, Arc>) {
    each(x.from.x, x.from.y, x.to.x, x.to.y, x.conic);
  } else if constexpr (is_same_v<T, Conic>) {
    each(x.r0, x.z0, x.r, x.z, x.rr, x.rz, x.zz);
  } else if constexpr (is_same_v<T, Solid>) {
    each(x.name, x.shape, x.inside, x.outside, x.surface);
  } else if constexpr (is_same_v<T, PartUse>) {
    each(x.part);
  } else if constexpr (is_same_v<T, Item>) {
    each(x.content, x.placements);
  } else if constexpr (is_same_v<T, Part>) {
    each(x.name, x.items);
  } else if constexpr (is_same_v<T, LogicalVolume>) {
    each(x.name, x.shape, x.shape_placement, x.material, x.skin, x.sensor, x.tag, x.daughters);
  } else if constexpr (is_same_v<T, PhysicalVolume::Copy>) {
    each(x.logical, x.placement, x.number);
  } else if constexpr (is_same_v<T, PhysicalVolume>) {
    each(x.name, x.copies, x.sensor);
  } else if constexpr (is_same_v<T, Border>) {
    each(x.from, x.to, x.surface);
  } else if constexpr (is_same_v<T, VolumeTree>) {
    each(x.logical, x.physical, x.borders, x.world);
  } else {
    T::fields(x, each);  // a kind of primitive
  }
}

/// CRC-32, which ends the file.
std::uint32_t checksum(std::string_view bytes);

/// Throws InputError, with no `where`, unless `holds`.
void require(bool holds, const char* fault);

bool is_valid(const Mesh& mesh);

/// These throw InputError, with no `where`, unless the argument is as its comments promise.
void check(const Detector& detector);
CsgSolid checked_solid(CsgNode tree);

}  // namespace aktis::converted
