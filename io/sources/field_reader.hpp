// Finds the fields of steps or photons among a file's columns, checks their values, and converts
// them to Aktis's units.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string_view>

#include "core/math/vec.hpp"
#include "core/model/run_settings.hpp"
#include "io/sources/column_file.hpp"
#include "io/tables/unit.hpp"

namespace aktis {

/// The newest version of the files of steps and of photons.
inline constexpr std::uint64_t source_file_format = 1;
/// The limit on the range of event numbers, since each event in it takes some tens of bytes.
inline constexpr std::uint32_t most_event_span = 1U << 28U;

/// What a field measures. The values from `length` on have a dimension.
enum class Measure { plain, whole, charge, direction, length, time, energy, wavelength };

/// A column of numbers from `lower` to `upper`.
struct Field {
  const char* name;
  Measure measure;
  double lower, upper;
  bool may_lack = false;  ///< a row may have no value, which is then NaN
};

/// Three numbers in each row: one column under the field's name, or one for each axis.
struct VectorField {
  Field field;
  std::array<const char*, 3> axes;
};

/// The events that a file's rows name.
struct RowEvents {
  std::vector<std::uint32_t> of_row;  ///< each row's event, after sorting
  std::vector<std::size_t> order;     ///< the rows by event; empty if they are in order already
  std::uint64_t count = 0;            ///< the number of events, including those without rows

  /// Sorts a column by event, unless it is empty.
  template <class T>
  void sort(std::vector<T>& column) const {
    if (order.empty() || column.empty()) return;
    // In place, cycle by cycle, so that the column is not held twice.
    std::vector<bool> done(order.size());
    for (std::size_t start = 0; start < order.size(); ++start) {
      if (done[start]) continue;
      const T first = column[start];
      for (std::size_t to = start; !done[to]; to = order[to]) {
        column[to] = order[to] == start ? first : column[order[to]];
        done[to] = true;
      }
    }
  }
};

/// Goes through a file in batches of rows. Every failure is an InputError that names the file, and
/// the row if one is at fault.
class FieldReader {
 public:
  template <class T>
  using Take = std::function<void(std::size_t row, const T& value)>;

  /// `file` must outlive this.
  explicit FieldReader(const ColumnFile& file);

  std::size_t rows() const { return file_->rows; }
  bool has(std::string_view name) const { return !label_of(name).empty(); }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(file_->name, cause); }
  [[noreturn]] void fail(std::size_t row, const std::string& cause) const {
    throw InputError(file_->place(row), cause);
  }

  /// Moves to the next batch, which is the rows [begin, end). Even a file without rows has one.
  bool next_batch();
  std::size_t begin() const { return begin_; }
  std::size_t end() const { return end_; }

  /// Each calls `take` for every row of the batch, and is false if the file has no such column.
  bool read(const Field& field, const Take<double>& take);
  bool read(const VectorField& field, const Take<Vec3d>& take);
  void require(const VectorField& field, const Take<Vec3d>& take);

  /// Calls `take` for every row of the whole file that has a name in the column `name`.
  bool read_names(const char* name, const Take<std::string>& take);
  /// Call this after the last batch. Nothing if the file has no column of events.
  std::optional<RowEvents> take_events();
  /// Whether the file gives a unit for a column that was read.
  bool states_unit(const char* name) const { return columns_.at(label_of(name)).stated; }

  /// Warns of the columns that were not read, and refuses one that may hold an absent field.
  void check_others(Warnings& warnings) const;

 private:
  struct Column {
    std::size_t index;
    bool repeated = false, used = false, stated = false;
    std::optional<Unit> unit{};  ///< once it is known; it converts to the unit of the field
  };

  /// The name that the file has for a field; empty if it has none.
  std::string label_of(std::string_view name) const;
  Column& use(const char* name);
  void find_axis_units(const VectorField& field);
  std::vector<double> values(const Field& field, const char* name, std::size_t width);
  void check(const Field& field, const char* name, std::size_t row, double value) const;
  void read_events();

  const ColumnFile* file_;
  std::shared_ptr<const Header> header_;
  std::map<std::string, Column, std::less<>> columns_;  ///< by the names of their labels
  std::set<std::string> lacking_;                       ///< absent fields that have a unit
  std::size_t begin_ = 0, end_ = 0;
  bool started_ = false, wants_particle_ = false;
  RowEvents events_;
};

namespace fields {
inline constexpr double most = 1e9;             ///< of a coordinate, as for the geometry
inline constexpr double most_direction = 1e30;  ///< of a component; the least length is its inverse
inline constexpr Field event{"event", Measure::whole, 0, limits::events - 1};
inline constexpr Field track{"track", Measure::whole, INT32_MIN, INT32_MAX};
inline constexpr Field wavelength{"wavelength", Measure::wavelength, limits::min_wavelength,
                                  limits::max_wavelength};

constexpr Field time(const char* name) {
  return {name, Measure::time, -limits::time, limits::time};
}
constexpr Field place(const char* name) { return {name, Measure::length, -most, most}; }
}  // namespace fields

}  // namespace aktis
