#include "drivers/python/conversions.hpp"

#include "core/base/format.hpp"
#include "geometry/bvh/bounds.hpp"
#include "io/meshes/coordinates.hpp"

namespace aktis::python {
namespace {

nb::dlpack::dtype dtype_of(const Array& array) {
  using Code = nb::dlpack::dtype_code;
  const Code code = array.kind == Array::Kind::floating         ? Code::Float
                    : array.kind == Array::Kind::signed_integer ? Code::Int
                                                                : Code::UInt;
  return {static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * array.scalar_bytes), 1};
}

/// In scalars.
std::vector<std::int64_t> strides_of(const Array& array) {
  std::vector<std::int64_t> strides(array.shape.size(), 1);
  for (std::size_t axis = strides.size() - 1; axis > 1; --axis) {
    strides[axis - 1] = strides[axis] * static_cast<std::int64_t>(array.shape[axis]);
  }
  strides[0] = static_cast<std::int64_t>(array.stride / array.scalar_bytes);
  return strides;
}

}  // namespace

std::vector<Transform> placements_of(const GivenPoints& positions,
                                     const GivenRotations& rotations) {
  const auto points = rows_of<Vec3d>(positions);
  const auto matrices = rows_of<Rotation<double>>(rotations);
  std::vector<Transform> placements;
  placements.reserve(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) placements.push_back({matrices.at(i), points[i]});
  return placements;
}

Mesh mesh_of(const GivenPoints& vertices, const GivenTriangles& triangles, bool single) {
  Mesh mesh{rows_of<Vec3d>(vertices), rows_of<TriangleIndices>(triangles)};
  if (single && !mesh.vertices.empty()) {
    mesh.rounding = float_rounding(bounds_of(mesh.vertices).extent());
  }
  return mesh;
}

ArrayColumn column_of(const GivenColumn& given) {
  const auto column = [&](const auto* data) {
    return ArrayColumn{std::make_shared<GivenColumn>(given), data, given.shape(0), given.shape(1)};
  };
  if (given.dtype() == nb::dtype<float>()) return column(static_cast<const float*>(given.data()));
  if (given.dtype() == nb::dtype<double>()) return column(static_cast<const double*>(given.data()));
  throw nb::type_error("a column must be of float32 or float64");
}

nb::object to_numpy(const Array& array) {
  using Owner = std::shared_ptr<const void>;
  const nb::capsule owner(new Owner(array.owner),
                          [](void* held) noexcept { delete static_cast<Owner*>(held); });
  const std::vector<std::int64_t> strides = strides_of(array);
  if (!array.writable) {
    return nb::cast(nb::ndarray<nb::numpy, nb::ro>(array.data, array.shape.size(),
                                                   array.shape.data(), owner, strides.data(),
                                                   dtype_of(array)));
  }
  return nb::cast(nb::ndarray<nb::numpy>(const_cast<void*>(array.data), array.shape.size(),
                                         array.shape.data(), owner, strides.data(),
                                         dtype_of(array)));
}

nb::dict to_numpy(const Arrays& arrays) {
  nb::dict result;
  for (const auto& [path, array] : arrays) result[path.c_str()] = to_numpy(array);
  return result;
}

nb::str to_text(std::string_view bytes) { return nb::str(as_utf8(bytes).c_str()); }

}  // namespace aktis::python
