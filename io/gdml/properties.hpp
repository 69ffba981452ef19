// Reads one of Geant4's tables of properties, and knows what was left unread.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/model/curve.hpp"
#include "io/gdml/warning_groups.hpp"

class G4MaterialPropertiesTable;
class G4PhysicsVector;

namespace aktis::gdml {

/// Two values at one energy make a step, which becomes this wide, relative to the energy.
inline constexpr double step_width = 1e-6;

/// Values beyond `lower` and `upper` are moved to them, with a remark.
struct Bounds {
  double lower, upper;
};

namespace bounds {
inline constexpr double endless = 1e30;  ///< stands for anything larger, without a remark
inline constexpr Bounds share{0, 1};
inline constexpr Bounds cosine{-1, 1};
inline constexpr Bounds amount{0, endless};
inline constexpr Bounds index{1e-3, 1e3};
inline constexpr Bounds time{0, 1e12};
}  // namespace bounds

/// Values are in Geant4's units, which are ours, but a curve's axis is in eV.
class Properties {
 public:
  /// `table` may be null. `owner` is the name of its material or surface.
  Properties(const G4MaterialPropertiesTable* table, const std::string& owner, std::string where,
             WarningGroups& warning_groups);

  bool has_curve(const std::string& name) const { return curves_.count(name) != 0; }
  bool has_number(const std::string& name) const { return numbers_.count(name) != 0; }

  std::optional<Curve> curve(const std::string& name, Bounds bounds);
  /// Left out, with a remark, if light cannot be drawn from it.
  std::optional<Curve> spectrum(const std::string& name);
  /// A table over a particle's energy, with its axis left in MeV.
  std::optional<Curve> yield_table(const std::string& name);
  std::optional<double> number(const std::string& name, Bounds bounds);
  /// As `number`, for one that Geant4 stops without; `fallback` then serves, with a remark.
  double needed(const std::string& name, Bounds bounds, double fallback);
  double bounded(const std::string& name, double value, Bounds bounds);

  /// Makes a table count as read.
  void skip(const std::string& name) { read_curves_.insert(name); }
  /// Notes `cause` for the property, which then counts as read.
  void remark(const std::string& cause, const std::string& name);
  /// Notes every property that was not read. `kind` is "materials" or "surfaces".
  void warn_of_unread(const std::string& kind);

 private:
  /// Ascending strictly, with x in units of `unit` MeV.
  Curve points(const std::string& name, double unit, Bounds bounds, bool follow_spline);

  std::map<std::string, const G4PhysicsVector*> curves_;
  std::map<std::string, double> numbers_;
  std::set<std::string> read_curves_, read_numbers_;
  std::string owner_, where_;
  WarningGroups* warning_groups_;
};

}  // namespace aktis::gdml
