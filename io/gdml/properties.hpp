// Reads a G4MaterialPropertiesTable, repairs its values, and warns of the properties left unread.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/model/curve.hpp"
#include "io/gdml/warning_groups.hpp"

class G4MaterialPropertiesTable;
class G4PhysicsVector;

namespace aktis::gdml {

/// Two values at one energy make a step, which becomes this wide, relative to the energy.
inline constexpr double step_width = 1e-6;

/// Values outside this range are clamped to it, with a warning.
struct ValueRange {
  double lower, upper;
};

namespace bounds {
inline constexpr double endless = 1e30;  ///< larger values are clamped to this without a warning
inline constexpr ValueRange share{0, 1};
inline constexpr ValueRange cosine{-1, 1};
inline constexpr ValueRange amount{0, endless};
inline constexpr ValueRange index{1e-3, 1e3};
inline constexpr ValueRange time{0, 1e12};
}  // namespace bounds

/// Values are in Geant4's units, which are ours, but a curve's axis is in eV.
class Properties {
 public:
  /// `table` may be null. `owner` is the name of its material or surface.
  Properties(const G4MaterialPropertiesTable* table, const std::string& owner, std::string where,
             WarningGroups& warning_groups);

  bool has_curve(const std::string& name) const { return curves_.count(name) != 0; }

  std::optional<Curve> curve(const std::string& name, ValueRange bounds);
  /// Empty, with a warning, if no wavelengths can be sampled from the table.
  std::optional<Curve> spectrum(const std::string& name);
  /// A table over a particle's energy, with its axis left in MeV.
  std::optional<Curve> yield_table(const std::string& name);
  std::optional<double> number(const std::string& name, ValueRange bounds);
  /// A number without which Geant4 would abort. If it is missing, this warns and gives `fallback`.
  double required_number(const std::string& name, ValueRange bounds, double fallback);
  /// Clamps a value that Geant4 keeps outside the table. Throws InputError for NaN.
  double bounded(const std::string& name, double value, ValueRange bounds);

  /// Makes a table count as read.
  void skip(const std::string& name) { read_curves_.insert(name); }
  /// Warns of a property, which then counts as read.
  void warn(const WarningCause& cause, const std::string& name);
  /// Warns of every property that was not read. `kind` is "materials" or "surfaces".
  void warn_of_unread(const std::string& kind);

 private:
  /// The points of a table, with x strictly ascending and in units of `unit` MeV.
  Curve points(const std::string& name, double unit, ValueRange bounds, bool follow_spline);

  std::map<std::string, const G4PhysicsVector*> curves_;
  std::map<std::string, double> numbers_;
  std::set<std::string> read_curves_, read_numbers_;
  std::string owner_, where_;
  WarningGroups& warning_groups_;
};

}  // namespace aktis::gdml
