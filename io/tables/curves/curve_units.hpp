// What a curve's header and keys say its two columns are.
#pragma once

#include "io/tables/curves/curve_blocks.hpp"
#include "io/tables/curves/curve_points.hpp"
#include "io/tables/header/header.hpp"

namespace aktis {

/// Whether these labels are the header of a curve in `columns`, or in the reverse order.
bool names_curve(const std::vector<Label>& labels, const CurveColumns& columns);

/// Each unit is that of a key if it is set, and else the header's. Throws InputError.
class CurveUnits {
 public:
  /// `top` is the header of the table's first block, which holds for what a later one leaves
  /// unsaid; or null. `wide` tells that the table has more than two columns.
  CurveUnits(const Header& header, const Header* top, const CurveColumns& columns, bool wide,
             const CurveFormat& format, Quantity quantity);

  void require_axis_first() const;
  std::optional<Unit> axis(Warnings& warnings) const;
  std::optional<Unit> value(Warnings& warnings) const;
  /// Makes a spectrum of power, or a density along the other axis, one of photons along `axis`.
  void convert_spectrum(std::vector<CurvePoint>& points, const std::optional<Unit>& axis,
                        Warnings& warnings) const;

 private:
  std::optional<Unit> settle(const char* key, const std::optional<Unit>& set, std::size_t column,
                             const ColumnRole& role, Warnings& warnings) const;
  const Header& header_of(std::size_t column) const;
  ColumnRole value_role() const;
  void require_plain_values(const std::optional<Unit>& unit) const;

  const Header *header_, *top_;
  CurveColumns columns_;
  bool wide_;
  const CurveFormat* format_;
  Quantity quantity_;
};

}  // namespace aktis
