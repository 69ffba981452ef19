#include "io/tables/curves/curve_units.hpp"

#include <algorithm>
#include <cmath>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::excerpt;

constexpr const char* coefficient_advice =
    R"(the header speaks of a coefficient; set "unit", as to "1/m" or "1/cm", or to a length)";

bool has_axis_name(const Label& label) {
  const Topic subject = label.subject();
  return subject == Topic::wavelength || subject == Topic::energy ||
         text::starts_with(label.name, "wavelen");
}

bool is_axis(const Label& label) {
  if (has_axis_name(label) || is_among(label.name, "x e wavenumber frequency")) return true;
  if (!label.unit || label.subject() != Topic::unknown) return false;
  return label.unit->dimension == Dimension::energy ||
         (label.unit->dimension == Dimension::length && label.unit->convert(1) < 0.01);
}

}  // namespace

bool names_curve(const std::vector<Label>& labels, const CurveColumns& columns) {
  if (labels.size() <= std::max(columns[0], columns[1])) return false;
  const Label &x = labels[columns[0]], &y = labels[columns[1]];
  if (y.subject() == Topic::aside && x.unit_text.empty()) return false;  // "Wavelength range (nm)"
  const bool is_title = !x.unit && x.name.find('_') != std::string::npos &&
                        subject_of(x.name.substr(x.name.rfind('_') + 1)) == Topic::unknown;
  return (is_axis(x) && !is_title) ||
         (has_axis_name(y) &&
          (x.unit || x.subject() != Topic::unknown || is_among(x.name, "n y value intensity")));
}

CurveUnits::CurveUnits(const Header& header, const Header* top, const CurveColumns& columns,
                       bool wide, const CurveFormat& format, Quantity quantity)
    : header_(&header),
      top_(top),
      columns_(columns),
      wide_(wide),
      format_(&format),
      quantity_(quantity) {}

const Header& CurveUnits::header_of(std::size_t column) const {
  return top_ != nullptr && header_->label(column).text.empty() ? *top_ : *header_;
}

void CurveUnits::require_axis_first() const {
  const Header& header = header_of(columns_[1]);
  const Label &x = header.label(columns_[0]), &y = header.label(columns_[1]);
  if (!has_axis_name(y) || has_axis_name(x) || (is_axis(x) && x.unit)) return;
  throw InputError(
      header.where(columns_[1]),
      "the header has " + excerpt(y.name) + " in column " + std::to_string(columns_[1]) +
          R"(; set "columns" to those of the wavelength and the value, counted from 0)");
}

std::optional<Unit> CurveUnits::settle(const char* key, const std::optional<Unit>& set,
                                       std::size_t column, const ColumnRole& role,
                                       Warnings& warnings) const {
  if (set) {
    header_of(column).warn_of_override(column, role, *set, key, warnings);
    return set;
  }
  std::optional<StatedUnit> stated = header_->unit(column, role);
  if (!stated && top_ != nullptr) stated = top_->unit(column, role);
  if (!stated) return std::nullopt;
  if (stated->unit != role.usual) {
    warnings.push_back(stated->where + ": took the unit " + stated->text +
                       " from the header; set " + excerpt(key) + " to confirm it");
  }
  return stated->unit;
}

std::optional<Unit> CurveUnits::axis(Warnings& warnings) const {
  ColumnRole role{"the axis",
                  units::nm,
                  {Dimension::length, Dimension::energy},
                  {Topic::wavelength, Topic::energy},
                  R"(set "axis" or "columns", or convert the column)"};
  role.two_lengths = quantity_ == Quantity::length;
  const std::optional<Unit> unit =
      settle("axis", axis_unit_of(*format_), columns_[0], role, warnings);
  const Header& header = header_of(columns_[0]);
  const Label& label = header.label(columns_[0]);
  if (!unit && label.has_word("energy wavenumber frequency freq angle theta temperature")) {
    throw InputError(header.where(columns_[0]), "the axis is " + excerpt(label.text) +
                                                    ", not a wavelength in nm; " + role.advice);
  }
  return unit;
}

ColumnRole CurveUnits::value_role() const {
  ColumnRole role{"a length",
                  units::mm,
                  {Dimension::length, Dimension::coefficient},
                  {Topic::length},
                  R"(set "unit" or "columns", or convert the column)"};
  role.two_lengths = quantity_ == Quantity::length;
  role.one_of_many = wide_;
  if (quantity_ == Quantity::length) return role;
  role.name = "a probability";
  role.usual = units::fraction;
  role.dimensions = {Dimension::ratio};
  role.subjects = {Topic::probability};
  return role;
}

/// Refuses a label that tells of another quantity than its unit would measure.
void CurveUnits::require_plain_values(const std::optional<Unit>& unit) const {
  const Header& header = header_of(columns_[1]);
  const Label& label = header.label(columns_[1]);
  const auto refuse = [&](const std::string& cause) {
    throw InputError(header.where(columns_[1]), cause);
  };
  const bool other_property =
      quantity_ == Quantity::index
          ? label.name == "k" && !format_->columns && !format_->block
          : quantity_ == Quantity::length && !unit &&
                (label.subject() == Topic::probability || is_among(label.name, "abs t"));
  if (other_property || label.has_word("log log10 ln lg absorbance od responsivity radiant") ||
      text::ends_with(label.name, "optical_density") ||
      label.text.find("n-1") == (label.text[0] == '(' ? 1 : 0)) {
    refuse("the header has " + excerpt(label.text) + ", which is not the property itself; " +
           (quantity_ == Quantity::index ? R"(set "columns", or convert the column)"
                                         : R"(set "columns", or "unit" if it is)"));
  }
  if (quantity_ != Quantity::length || (unit && unit->dimension == Dimension::coefficient)) return;
  const bool names_length = label.name.find("len") != std::string::npos ||
                            label.has_word("l lambda path mfp depth distance");
  if (!unit && !names_length && !header.coefficient_note.empty())
    throw InputError(header.coefficient_note, coefficient_advice);
  const bool may_be_reciprocal =
      label.slashed &&
      (label.subject() == Topic::length || label.has_word("a b c k u mu") ||
       (label.text.find(" /") != std::string::npos && label.text.find("/ ") == std::string::npos));
  if (label.name.find("coef") != std::string::npos ||
      (!names_length && (may_be_reciprocal || label.has_word("alpha mu inverse inv")))) {
    refuse(coefficient_advice);
  }
}

std::optional<Unit> CurveUnits::value(Warnings& warnings) const {
  const std::optional<Unit> set = value_unit_of(*format_, quantity_, header_->file());
  std::optional<Unit> unit = set;
  const Header& header = header_of(columns_[1]);
  const Label& label = header.label(columns_[1]);
  if (quantity_ == Quantity::length || quantity_ == Quantity::probability) {
    unit = settle("unit", set, columns_[1], value_role(), warnings);
  } else if (quantity_ != Quantity::spectrum && label.unit && !label.weak &&
             *label.unit != units::fraction) {
    throw InputError(header.where(columns_[1]),
                     "this property has no unit, but the header gives it " +
                         excerpt(label.unit_text) + R"(; set "columns", or mend the header)");
  }
  if (!set) require_plain_values(unit);
  return unit;
}

void CurveUnits::convert_spectrum(std::vector<CurvePoint>& points, const std::optional<Unit>& axis,
                                  Warnings& warnings) const {
  if (quantity_ != Quantity::spectrum || format_->unit) return;
  const Header& header = header_of(columns_[1]);
  std::string spelled;
  for (const Label& label : header.labels(columns_[1])) {
    spelled += (spelled.empty() ? "" : " ") + plain_spelling(label.text);
  }
  const bool by_energy = axis && axis->dimension == Dimension::energy;
  bool power = false, other_axis = false;
  for (const Token& token : tokenize(text::replaced(spelled, "(", " "))) {
    const std::string& word = token.lower;
    power = power || is_among(token.text, "W mW uW nW watt watts Watt Watts");
    const std::string per = token.follows("/") ? "1/" + word : word;
    other_axis = other_axis || is_among(text::replaced(per, " ", ""),
                                        by_energy ? "1/nm pernm nm-1 nm^-1 1/um 1/dlambda"
                                                  : "1/ev perev ev-1 ev^-1 1/de");
  }
  // A photon's energy is hc / wavelength, and d(energy) / d(wavelength) goes as its square.
  const int exponent = (power ? (by_energy ? -1 : 1) : 0) - (other_axis ? 2 : 0);
  if (exponent == 0) return;
  const double reference = points.front().x;
  for (CurvePoint& p : points) {
    if (p.x > 0 && reference > 0) p.y *= std::pow(p.x / reference, exponent);
  }
  warnings.push_back(header.where(columns_[1]) + ": converted " + excerpt(spelled) +
                     " to photons per " + (by_energy ? "eV" : "nm") +
                     R"(; set "unit" to "fraction" if the column holds that already)");
}

}  // namespace aktis
