// Checks that a table's header fits the curve that is read from it, and finds the columns' units.
#include <algorithm>
#include <cmath>

#include "io/tables/curves/curve_reading.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

using text::contains;

/// Keys of the config, and the words by which labels name that property.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> property_words{
    {{"refractive_index real", "n rindex index refractive"},
     {"imaginary", "k kappa imaginary extinction"},
     {"absorption_length",
      "absorption abs abslength abslen wlsabslength attenuation att attlength attlen"},
     {"rayleigh_length", "rayleigh scattering scatter scat rslength"},
     {"detect efficiency", "qe pde efficiency eff detect detection"},
     {"diffuse specular reflectivity reflect",
      "r reflectivity reflectance reflection refl reflect diffuse specular"},
     {"transmittance transmit", "t transmittance transmission transmit"},
     {"absorb", "absorb absorptance absorption"},
     {"spectrum", "emission intensity counts spectrum photons"}}};

bool has_axis_name(const Label& label) {
  return label.topic() == Topic::wavelength || label.topic() == Topic::energy ||
         text::starts_with(label.name, "wavelen");
}

bool is_axis(const Label& label) {
  return has_axis_name(label) || label.is("x e wavenumber frequency") ||
         (label.unit && label.topic() == Topic::unknown &&
          (label.unit->dimension == Dimension::energy || label.unit->is_length_below(0.01)));
}

/// The header that labels `column`.
const Header& header_of(const CurveHeader& curve, std::size_t column) {
  const bool unlabelled = curve.header.label(column).text.empty();
  return curve.first_block != nullptr && unlabelled ? *curve.first_block : curve.header;
}

/// The unit `set` by the config's `key`, or else the one that the table states.
std::optional<Unit> column_unit(const CurveHeader& curve, std::size_t column,
                                const ColumnRole& role, const char* key,
                                const std::optional<Unit>& set, Warnings& warnings) {
  if (set) {
    header_of(curve, column).warn_of_override(column, role, *set, key, warnings);
    return set;
  }
  std::optional<StatedUnit> stated = curve.header.unit(column, role);
  if (!stated && curve.first_block != nullptr) stated = curve.first_block->unit(column, role);
  if (!stated) return std::nullopt;
  if (stated->unit != role.usual) {
    warnings.push_back({"table-unit-from-header", stated->where,
                        fmt::format("took the unit {} from the header; set {} to confirm it",
                                    stated->text, quote(key))});
  }
  return stated->unit;
}

/// Refuses a label that names a function of the property, or another property.
void require_property_itself(const CurveHeader& curve, const Header& header, bool has_unit) {
  const Label& label = header.label(curve.columns[1]);
  const bool is_index = curve.quantity == Quantity::index;
  const bool other_property = is_index
                                  ? label.is("k") && !curve.format.columns && !curve.format.block
                                  : curve.quantity == Quantity::length && !has_unit &&
                                        (label.topic() == Topic::probability || label.is("abs t"));
  if (other_property || label.has_word("log log10 ln lg absorbance od responsivity radiant") ||
      text::ends_with(label.name, "optical_density") ||
      label.text.find("n-1") == (label.text[0] == '(' ? 1 : 0)) {
    fail_at(header.where(curve.columns[1]),
            R"(the header has {}, which is not the property itself; set "columns", or {})",
            quote(label.text), is_index ? "convert the column" : R"("unit" if it is)");
  }
}

/// Refuses to take a column for lengths if the header suggests a coefficient.
void refuse_coefficient(const Header& header, std::size_t column, bool has_unit) {
  const char* const advice =
      R"(the header speaks of a coefficient; set "unit", as to "1/m" or "1/cm", or to a length)";
  const Label& label = header.label(column);
  const bool names_length =
      contains(label.name, "len") || label.has_word("l lambda path mfp depth distance");
  if (!has_unit && !names_length && !header.coefficient_note.empty())
    throw InputError(header.coefficient_note, advice);
  const bool may_be_reciprocal =
      label.slashed && (label.topic() == Topic::length || label.has_word("a b c k u mu") ||
                        (contains(label.text, " /") && !contains(label.text, "/ ")));
  if (contains(label.name, "coef") ||
      (!names_length && (may_be_reciprocal || label.has_word("alpha mu inverse inv")))) {
    throw InputError(header.where(column), advice);
  }
}

}  // namespace

bool is_curve_header(const Labels& labels, const CurveColumns& columns) {
  if (labels.size() <= std::max(columns[0], columns[1])) return false;
  const Label &x = labels[columns[0]], &y = labels[columns[1]];
  // A title such as "Wavelength range (nm)".
  if (y.topic() == Topic::auxiliary && !x.has_unit_text()) return false;
  const bool is_title = !x.unit && contains(x.name, "_") &&
                        topic_of(x.name.substr(x.name.rfind('_') + 1)) == Topic::unknown;
  return (is_axis(x) && !is_title) || (has_axis_name(y) && (x.unit || x.topic() != Topic::unknown ||
                                                            x.is("n y value intensity")));
}

void CurveHeader::check_default_columns() const {
  const std::size_t column = columns[1];
  const auto refuse = [&](const Header& at, const std::string& cause) {
    fail_at(at.where(column),
            R"({}; set "columns" to those of the wavelength and the value, counted from 0)", cause);
  };
  const Header& labelled = header_of(*this, column);
  const Label &x = labelled.label(columns[0]), &y = labelled.label(column);
  if (has_axis_name(y) && !has_axis_name(x) && !(is_axis(x) && x.unit)) {
    refuse(labelled, fmt::format("the header has {} in column {}", quote(y.name), column));
  }
  if (!wide) return;
  const Label& value = header.label(column);
  const std::string taken =
      fmt::format("the table has several columns, and column {} is {}", column, quote(value.text));
  for (const auto& [keys, words] : property_words) {
    for (std::size_t i = column; text::is_among(format.property, keys) && i < header.width(); ++i) {
      const Label& label = header.label(i);
      if (!label.has_word(words) || label.topic() == Topic::auxiliary) continue;
      if (i == column) return;
      refuse(header, fmt::format("{} while column {} is {}", taken, i, quote(label.text)));
    }
  }
  if (value.topic() == Topic::energy || value.has_word("err error uncertainty unc sigma"))
    refuse(header, taken);
}

std::optional<Unit> CurveHeader::axis_unit(Warnings& warnings) const {
  const ColumnRole role{"the axis",
                        units::nm,
                        {Dimension::length, Dimension::energy},
                        {Topic::wavelength, Topic::energy},
                        R"(set "axis" or "columns", or convert the column)",
                        quantity == Quantity::length};
  const auto unit = column_unit(*this, columns[0], role, "axis", format.axis, warnings);
  const Header& labelled = header_of(*this, columns[0]);
  const Label& label = labelled.label(columns[0]);
  if (!unit && label.has_word("energy wavenumber frequency freq angle theta temperature")) {
    fail_at(labelled.where(columns[0]), "the axis is {}, not a wavelength in nm; {}",
            quote(label.text), role.advice);
  }
  return unit;
}

std::optional<Unit> CurveHeader::value_unit(Warnings& warnings) const {
  check_unit_key(format, quantity, header.file());
  const Header& labelled = header_of(*this, columns[1]);
  const Label& label = labelled.label(columns[1]);
  const bool is_length = quantity == Quantity::length;
  std::optional<Unit> unit = format.unit;
  if (is_length || quantity == Quantity::probability) {
    const char* const advice = R"(set "unit" or "columns", or convert the column)";
    const ColumnRole probability{
        "a probability", units::fraction, {Dimension::ratio}, {Topic::probability}, advice};
    const ColumnRole length{"a length",
                            units::mm,
                            {Dimension::length, Dimension::coefficient},
                            {Topic::length},
                            advice};
    ColumnRole role = is_length ? length : probability;
    role.two_lengths = is_length;
    role.one_of_many = wide;
    unit = column_unit(*this, columns[1], role, "unit", format.unit, warnings);
  } else if (quantity != Quantity::spectrum && label.unit && !label.weak &&
             label.unit != units::fraction) {
    fail_at(labelled.where(columns[1]),
            "this property has no unit, but the header gives it {}; "
            R"(set "columns", or mend the header)",
            quote(label.unit_text));
  }
  if (format.unit) return unit;
  require_property_itself(*this, labelled, unit.has_value());
  if (is_length && !(unit && unit->dimension == Dimension::coefficient))
    refuse_coefficient(labelled, columns[1], unit.has_value());
  return unit;
}

void CurveHeader::convert_spectrum(std::vector<CurvePoint>& points, const std::optional<Unit>& axis,
                                   Warnings& warnings) const {
  if (quantity != Quantity::spectrum || format.unit) return;
  const Header& labelled = header_of(*this, columns[1]);
  std::string spelled;
  for (const Label& label : labelled.labels(columns[1])) {
    spelled += (spelled.empty() ? "" : " ") + plain_spelling(label.text);
  }
  const bool by_energy = axis && axis->dimension == Dimension::energy;
  const char* const per_other_axis =
      by_energy ? "1/nm pernm nm-1 nm^-1 1/um 1/dlambda" : "1/ev perev ev-1 ev^-1 1/de";
  bool power = false, other_axis = false;
  const Tokens tokens(text::replaced(spelled, "(", " "));
  for (const Token& token : tokens.list) {
    power |= text::is_among(token.text, "W mW uW nW watt watts Watt Watts");
    const std::string word = (token.follows("/") ? "1/" : "") + token.lower;
    other_axis |= text::is_among(text::replaced(word, " ", ""), per_other_axis);
  }
  // A photon's energy is hc / wavelength, and d(energy) / d(wavelength) goes as its square.
  const int exponent = (power ? (by_energy ? -1 : 1) : 0) - (other_axis ? 2 : 0);
  if (exponent == 0) return;
  const double reference = points.front().x;
  for (CurvePoint& p : points) {
    if (p.x > 0 && reference > 0) p.y *= std::pow(p.x / reference, exponent);
  }
  warnings.push_back({"spectrum-converted", labelled.where(columns[1]),
                      fmt::format("converted {} to photons per {}; "
                                  R"(set "unit" to "fraction" if the column holds that already)",
                                  quote(spelled), by_energy ? "eV" : "nm")});
}

}  // namespace aktis
