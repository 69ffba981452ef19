#include "io/gdml/properties.hpp"

#include <G4MaterialPropertiesTable.hh>
#include <G4PhysicalConstants.hh>
#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "core/model/run_settings.hpp"

namespace aktis::gdml {
namespace {

constexpr int spline_pieces = 16;  // the straight pieces that replace each interval of a spline

void add_point(Curve& curve, double x, double y) {
  if (!curve.x.empty() && x <= curve.x.back()) {
    if (y == curve.y.back()) return;
    x = std::max(curve.x.back() * (1 + step_width), step_width);
  }
  curve.x.push_back(x);
  curve.y.push_back(y);
}

struct TablePoint {
  double x, y;
};

/// Adds the points where the line from `a` to `b` crosses a bound, so that clamping keeps its
/// slope.
void add_crossings(Curve& curve, const TablePoint& a, const TablePoint& b, ValueRange bounds) {
  const bool rising = a.y < b.y;
  for (const double y :
       {rising ? bounds.lower : bounds.upper, rising ? bounds.upper : bounds.lower}) {
    const double x = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
    if (x > curve.x.back() && x < b.x) add_point(curve, x, y);
  }
}

/// No wavelength belongs to an energy of 0 or less, so the curve is cut just above.
void keep_positive_energies(Curve& curve) {
  if (curve.x.front() > 0) return;
  const double least = hc / limits::max_wavelength;
  if (curve.x.back() <= least) {
    curve = Curve::constant(curve.y.back());
    return;
  }
  const auto first = std::upper_bound(curve.x.begin(), curve.x.end(), least) - curve.x.begin();
  const auto i = static_cast<std::size_t>(first);
  const double share = (least - curve.x[i - 1]) / (curve.x[i] - curve.x[i - 1]);
  curve.y[i - 1] += share * (curve.y[i] - curve.y[i - 1]);
  curve.x[i - 1] = least;
  curve.x.erase(curve.x.begin(), curve.x.begin() + first - 1);
  curve.y.erase(curve.y.begin(), curve.y.begin() + first - 1);
}

}  // namespace

Properties::Properties(const G4MaterialPropertiesTable* table, const std::string& owner,
                       std::string where, WarningGroups& warning_groups)
    : owner_(quote(owner)), where_(std::move(where)), warning_groups_(warning_groups) {
  if (table == nullptr) return;
  for (const G4String& name : table->GetMaterialPropertyNames()) {
    const G4PhysicsVector* vector = table->GetProperty(name);
    if (vector != nullptr && vector->GetVectorLength() > 0) curves_[name] = vector;
  }
  for (const G4String& name : table->GetMaterialConstPropertyNames()) {
    if (table->ConstPropertyExists(name)) numbers_[name] = table->GetConstProperty(name);
  }
}

double Properties::bounded(const std::string& name, double value, ValueRange bounds) {
  if (std::isnan(value)) throw InputError(where_, name + " of " + owner_ + " is not a number");
  const double result = std::clamp(value, bounds.lower, bounds.upper);
  if (result != value && result != bounds::endless) {
    warning_groups_.add({"gdml-value-clamped", "values beyond their range were cut off at its end"},
                        name, owner_);
  }
  return result;
}

Curve Properties::points(const std::string& name, double unit, ValueRange bounds,
                         bool follow_spline) {
  read_curves_.insert(name);
  const G4PhysicsVector& vector = *curves_.at(name);
  std::vector<TablePoint> given;
  for (std::size_t i = 0; i < vector.GetVectorLength(); ++i) {
    const double energy = vector.Energy(i);
    if (!std::isfinite(energy / unit)) {
      throw InputError(where_, name + " of " + owner_ + " has an energy that is not a number");
    }
    for (int k = 1; follow_spline && vector.GetSpline() && i > 0 && k < spline_pieces; ++k) {
      const double between =
          vector.Energy(i - 1) + (energy - vector.Energy(i - 1)) * k / spline_pieces;
      given.push_back({between / unit, vector.Value(between)});
    }
    given.push_back({energy / unit, vector[i]});
  }
  Curve curve{{}, {}, Axis::energy};
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (i > 0) add_crossings(curve, given[i - 1], given[i], bounds);
    add_point(curve, given[i].x, bounded(name, given[i].y, bounds));
  }
  return curve;
}

std::optional<Curve> Properties::curve(const std::string& name, ValueRange bounds) {
  if (!has_curve(name)) return {};
  Curve curve = points(name, CLHEP::eV, bounds, true);
  const bool flat = std::equal(curve.y.begin() + 1, curve.y.end(), curve.y.begin());
  if (!flat && name != "GROUPVEL" && (curve.x.back() < 0.1 || curve.x.front() > 100)) {
    warning_groups_.add(
        {"gdml-energy-unit",
         "these tables lie outside 0.1 to 100 eV, so their energies may have the wrong unit"},
        name, owner_);
  }
  keep_positive_energies(curve);
  return curve.x.size() < 2 ? Curve::constant(curve.y.front()) : curve;
}

std::optional<Curve> Properties::spectrum(const std::string& name) {
  if (!has_curve(name)) return {};
  Curve curve = points(name, CLHEP::eV, bounds::amount, false);
  keep_positive_energies(curve);
  if (curve.x.size() >= 2 && curve.maximum() > 0 &&
      curve.x.front() >= hc / limits::max_wavelength &&
      curve.x.back() <= hc / limits::min_wavelength) {
    return curve;
  }
  warn({"gdml-spectrum-unusable", "these spectra are empty or far from optical, and emit nothing"},
       name);
  return {};
}

std::optional<Curve> Properties::yield_table(const std::string& name) {
  if (!has_curve(name)) return {};
  Curve table = points(name, 1, bounds::amount, true);
  if (table.x.size() >= 2 && table.x.front() >= 0) return table;
  warn({"gdml-yield-unusable",
        "these yields need two energies or more, none negative, and are left out"},
       name);
  return {};
}

std::optional<double> Properties::number(const std::string& name, ValueRange bounds) {
  if (numbers_.count(name) == 0) return {};
  read_numbers_.insert(name);
  return bounded(name, numbers_.at(name), bounds);
}

double Properties::required_number(const std::string& name, ValueRange bounds, double fallback) {
  if (const auto value = number(name, bounds)) return *value;
  warning_groups_.add(
      {"gdml-constant-missing",
       "these numbers are missing, which Geant4 stops at; the neutral value is taken"},
      name, owner_);
  return fallback;
}

void Properties::warn(const WarningCause& cause, const std::string& name) {
  read_curves_.insert(name);
  read_numbers_.insert(name);
  warning_groups_.add(cause, name, owner_);
}

void Properties::warn_of_unread(const std::string& kind) {
  const G4MaterialPropertiesTable standard;
  // Geant4 may know an unread property in its other form: a number for a table, or the reverse.
  const auto warn_of = [&](const std::string& name, const auto& other_form, const char* ignored) {
    if (std::find(other_form.begin(), other_form.end(), name) != other_form.end()) {
      return warning_groups_.add({"gdml-property-form", ignored}, name, owner_);
    }
    const std::string unused = "these properties of " + kind + " have no effect, here or in Geant4";
    warning_groups_.add({"gdml-property-unused", unused}, name, owner_);
  };
  for (const auto& [name, vector] : curves_) {
    if (read_curves_.count(name) != 0) continue;
    warn_of(name, standard.GetMaterialConstPropertyNames(),
            "Geant4 ignores a table where it wants one number");
  }
  for (const auto& [name, value] : numbers_) {
    if (read_numbers_.count(name) != 0) continue;
    warn_of(name, standard.GetMaterialPropertyNames(),
            "Geant4 ignores one number where it wants a table");
  }
}

}  // namespace aktis::gdml
