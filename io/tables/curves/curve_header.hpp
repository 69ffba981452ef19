// Checks that a table's header fits the curve that is read from it, and finds the columns' units.
#pragma once

#include "io/tables/curves/curve_blocks.hpp"
#include "io/tables/curves/curve_points.hpp"
#include "io/tables/header/header.hpp"

namespace aktis {

/// Whether these labels are the header of a curve in `columns`, or in the reverse order.
bool is_curve_header(const Labels& labels, const CurveColumns& columns);

/// A unit that `format` sets takes precedence over the header's. Every failure is an InputError.
struct CurveHeader {
  const Header& header;
  /// The header of the table's first block, which supplies what a later block omits; or null.
  const Header* first_block;
  CurveColumns columns;
  bool wide;  ///< the table has more than two columns
  const CurveFormat& format;
  Quantity quantity;

  /// Refuses the default columns if the header puts the wavelength or the property elsewhere.
  void check_default_columns() const;
  std::optional<Unit> axis_unit(Warnings& warnings) const;
  std::optional<Unit> value_unit(Warnings& warnings) const;
  /// Converts a spectrum of power, or a density along the other axis, to photons along `axis`.
  void convert_spectrum(std::vector<CurvePoint>& points, const std::optional<Unit>& axis,
                        Warnings& warnings) const;
};

}  // namespace aktis
