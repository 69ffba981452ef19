// Between NumPy's arrays and Aktis's. All of these need the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string_view>

#include "drivers/python/array.hpp"
#include "drivers/python/memory_columns.hpp"
#include "geometry/mesh/mesh.hpp"

namespace aktis::python {

namespace nb = nanobind;

template <class T, nb::ssize_t... Sizes>
using Given = nb::ndarray<const T, nb::shape<Sizes...>, nb::c_contig, nb::device::cpu>;

using GivenNumbers = Given<double, -1>;
using GivenPoints = Given<double, -1, 3>;
using GivenRotations = Given<double, -1, 3, 3>;
using GivenTriangles = Given<std::uint32_t, -1, 3>;
/// A column of float32 or float64, with a row of numbers for each photon or step.
using GivenColumn = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// A copy of the rows, which must consist of the same scalars as a Row.
template <class Row, class Rows>
std::vector<Row> rows_of(const Rows& given) {
  std::vector<Row> rows(given.nbytes() / sizeof(Row));
  if (!rows.empty()) std::memcpy(static_cast<void*>(rows.data()), given.data(), given.nbytes());
  return rows;
}

std::vector<Transform> placements_of(const GivenPoints& positions, const GivenRotations& rotations);
/// `single` tells that the vertices have been rounded to float32.
Mesh mesh_of(const GivenPoints& vertices, const GivenTriangles& triangles, bool single);
/// It keeps the array alive, and does not copy it.
ArrayColumn column_of(const GivenColumn& given);

/// The NumPy array shares the memory, and keeps it alive.
nb::object to_numpy(const Array& array);
nb::dict to_numpy(const Arrays& arrays);

/// Bytes that are not valid UTF-8 are spelled out.
nb::str to_text(std::string_view bytes);

template <class Strings>
nb::list to_texts(const Strings& strings) {
  nb::list texts;
  for (const auto& bytes : strings) texts.append(to_text(bytes));
  return texts;
}

}  // namespace aktis::python
