// The readers of curves and placements.
#include "io/tables/curves/curve_file.hpp"
#include "io/tables/placements.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace aktis::fuzz {
namespace {

void check(const Curve& curve, Quantity quantity) {
  require(!curve.x.empty() && curve.x.size() == curve.y.size());
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    require(std::isfinite(curve.x[i]) && curve.x[i] > (i == 0 ? 0 : curve.x[i - 1]));
    require(std::isfinite(curve.y[i]) && curve.y[i] >= 0);
    if (quantity == Quantity::index) require(curve.y[i] > 0);
  }
  if (quantity == Quantity::probability) require(curve.maximum() <= 1);
  if (quantity == Quantity::spectrum) require(curve.x.size() > 1 && curve.maximum() > 0);
}

/// The input's length picks the keys, so that any table is a valid seed.
CurveFormat format_for(std::size_t bits) {
  CurveFormat format;
  if ((bits & 4U) != 0) format.axis = parse_unit(axis_unit_names[bits % 3 + bits / 64 % 2]);
  if ((bits & 8U) != 0)
    format.unit = parse_unit(value_unit_names[bits / 3 % value_unit_names.size()]);
  if ((bits & 16U) != 0) format.block = bits % 7 % 2;
  if (bits % 5 == 0) format.columns = {{bits % 3, 1}};
  if (bits % 7 == 0) format.decimal = decimal_names[bits % 11 % 2].second;
  return format;
}

}  // namespace

void run(const std::string& bytes) {
  const std::string text = as_text(bytes, "input");
  const auto quantity = static_cast<Quantity>(text.size() % 4);
  Warnings warnings;
  accepts([&] {
    check(read_curve(stream_of(text, "input"), format_for(text.size()), quantity, warnings),
          quantity);
  });
  for (const Transform& placement : read_placements(stream_of(text, "input"), {}, warnings)) {
    require(orthonormality_error(placement.rotation) < 1e-14 &&
            std::isfinite(norm(placement.position)));
  }
}

}  // namespace aktis::fuzz
