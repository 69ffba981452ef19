// A surface whose probabilities are tabulated by the angle of incidence, such as a dichroic filter
// or a SiPM.
#pragma once

#include <algorithm>
#include <vector>

#include "core/physics/surfaces/surface_model.hpp"

namespace aktis {

/// Probabilities at one angle of incidence, with a sum of at most 1. The rest is absorbed.
struct AngleRow {
  double angle = 0;  ///< degrees, in [0, 90]
  Curve detect, diffuse, specular;
  Curve transmit;  ///< goes on to the bare boundary
};

/// An AngleRow on the device. The rows of a table are consecutive.
struct AngleRecord {
  float angle = 0;
  std::uint32_t following = 0;  ///< the number of rows after this one
  CurveRef detect, diffuse, specular, transmit;
};

/// Two neighbouring rows of a table, and a place between them.
struct AngleInterval {
  const AngleRecord *lower, *upper;
  float along;

  AKTIS_FUNCTION static AngleInterval find(const AngleRecord& first, float degrees) {
    const AngleRecord* rows = &first;
    const AngleRecord* row = rows + partition_index(0U, first.following, [&](std::uint32_t i) {
                               return degrees >= rows[i + 1].angle;
                             });
    if (row->following == 0 || degrees <= row->angle) return {row, row, 0};
    return {row, row + 1, (degrees - row->angle) / (row[1].angle - row->angle)};
  }

  AKTIS_FUNCTION float value(const OpticsView& optics, CurveRef AngleRecord::*curve,
                             const WavelengthBin& wavelength) const {
    const float first = optics.value(lower->*curve, wavelength);
    return std::fma(along, optics.value(upper->*curve, wavelength) - first, first);
  }
};

/// The table is linear between its rows, and constant beyond them.
struct AngleTable {
  std::vector<AngleRow> rows;  ///< at least one, by strictly ascending angle

  /// Declares the rows under `key`, each with its angle and the keys of `columns(visitor, row)`.
  template <class Columns>
  void row_fields(FieldVisitor& table, std::string_view key, const Columns& columns) {
    table.rows(key, rows.size(), [&](FieldVisitor& f, std::size_t i) {
      AngleRow& row = i < rows.size() ? rows[i] : rows.emplace_back();
      f.number({"angle", Presence::required}, row.angle, 0, 90);
      columns(f, row);
      f.require(i == 0 || row.angle > rows[i - 1].angle, "angle",
                "the rows must be in the order of their angles, with none twice");
    });
  }

  void fields(FieldVisitor& surface) {
    row_fields(surface, "by_angle", [](FieldVisitor& f, AngleRow& row) {
      f.curve({"detect", Presence::omit_zero}, row.detect, CurveKind::efficiency);
      f.curve({"diffuse", Presence::omit_zero}, row.diffuse, CurveKind::probability);
      f.curve({"specular", Presence::omit_zero}, row.specular, CurveKind::probability);
      f.curve("transmit", row.transmit, CurveKind::probability);
      f.require_sum_at_most_one({{"detect", &row.detect},
                                 {"diffuse", &row.diffuse},
                                 {"specular", &row.specular},
                                 {"transmit", &row.transmit}});
    });
  }

  bool can_detect() const {
    return std::any_of(rows.begin(), rows.end(),
                       [](const AngleRow& row) { return row.detect.maximum() > 0; });
  }

  SurfaceProbabilities approximate(double wavelength) const {
    AKTIS_EXPECT(!rows.empty());
    const AngleRow& first = rows.front();
    SurfaceProbabilities p{first.detect.at(wavelength), 0, first.diffuse.at(wavelength),
                           first.specular.at(wavelength)};
    p.absorb = std::max(1 - p.detect - p.diffuse - p.specular - first.transmit.at(wavelength), 0.0);
    for (const AngleRow& row : rows) {
      p.detects_otherwise |= row.detect.at(wavelength) > 0;
      p.transmits_otherwise |= row.transmit.at(wavelength) > 0;
    }
    return p;
  }

  /// Returns the offset of the first row, or none if there are no rows.
  template <class Tables>
  std::uint32_t add_to(Tables& tables) const {
    std::uint32_t first = none;
    auto following = static_cast<std::uint32_t>(rows.size());
    for (const AngleRow& row : rows) {
      const AngleRecord record{static_cast<float>(row.angle),  --following,
                               tables.add_curve(row.detect),   tables.add_curve(row.diffuse),
                               tables.add_curve(row.specular), tables.add_curve(row.transmit)};
      first = std::min(first, tables.add_record(record));
    }
    return first;
  }

  static constexpr SurfaceSampling sampling = SurfaceSampling::probabilities;

  AKTIS_FUNCTION static OutcomeProbabilities probabilities(const OpticsView& optics,
                                                           std::uint32_t surface,
                                                           const BoundaryState& state) {
    const AngleInterval at = AngleInterval::find(
        optics.record<AngleRecord>(optics.surfaces[surface].record), state.incidence_degrees());
    const float detect = at.value(optics, &AngleRecord::detect, state.wavelength);
    const float diffuse = at.value(optics, &AngleRecord::diffuse, state.wavelength);
    const float specular = at.value(optics, &AngleRecord::specular, state.wavelength);
    const float transmit = at.value(optics, &AngleRecord::transmit, state.wavelength);
    const float absorb = remaining_probability(detect + diffuse + specular + transmit);
    return {detect, absorb, diffuse, specular, 0, transmit};
  }
};

}  // namespace aktis
