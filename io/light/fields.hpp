// The columns of a file of steps or photons, by what they mean: checked, and in Aktis's units.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <string_view>

#include "core/description.hpp"
#include "core/vec.hpp"
#include "io/light/column_file.hpp"

namespace aktis {

/// The newest version of the files of steps and of photons.
inline constexpr std::uint64_t light_file_format = 1;

enum class Measure { plain, whole, length, time, energy, wavelength };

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
  std::vector<std::uint32_t> of_row;  ///< in the order of `order`, so ascending
  std::vector<std::size_t> order;     ///< the rows by event; empty if they are in order already
  std::uint64_t count = 0;            ///< of all events

  /// Puts a column in that order. An empty one stays so.
  template <class T>
  void sort(std::vector<T>& column) const {
    if (order.empty() || column.empty()) return;
    std::vector<T> sorted;
    sorted.reserve(order.size());
    for (const std::size_t row : order) sorted.push_back(column[row]);
    column = std::move(sorted);
  }
};

/// Every failure is an InputError that names the file, and the row if one is at fault.
class Fields {
 public:
  /// `file` must outlive this.
  explicit Fields(const ColumnFile& file);

  std::size_t rows() const { return file_->rows; }
  bool has(std::string_view name) const { return columns_.count(std::string(name)) != 0; }
  [[noreturn]] void fail(const std::string& cause) const;
  [[noreturn]] void fail(std::size_t row, const std::string& cause) const;

  /// Each calls `take` for every row, and is false if the file has no such column.
  bool read(const Field& field, const std::function<void(std::size_t, double)>& take);
  bool read(const VectorField& field, const std::function<void(std::size_t, const Vec3d&)>& take);
  /// Not for rows without a name.
  bool read_names(const char* name,
                  const std::function<void(std::size_t, const std::string&)>& take);
  void require(const VectorField& field,
               const std::function<void(std::size_t, const Vec3d&)>& take);

  /// Nothing, if the rows name none.
  std::optional<RowEvents> read_events();

  /// Of the columns that were not read.
  void warn_of_others(Warnings& warnings) const;

 private:
  struct Column {
    std::size_t index;
    std::string unit;
    bool used = false;
  };

  std::vector<double> values(const Field& field, const char* name, std::size_t width,
                             std::size_t first);
  void check(const Field& field, const char* name, std::size_t row, double value) const;

  const ColumnFile* file_;
  std::map<std::string, Column> columns_;  ///< by name, in lower case and without a unit
};

namespace fields {
inline constexpr double most = 1e9;  ///< of a coordinate, as for the geometry
inline constexpr Field event{"event", Measure::whole, 0, limits::events - 1};
inline constexpr Field track{"track", Measure::whole, INT32_MIN, INT32_MAX};

constexpr Field time(const char* name) {
  return {name, Measure::time, -limits::time, limits::time};
}
constexpr Field place(const char* name) { return {name, Measure::length, -most, most}; }
}  // namespace fields

}  // namespace aktis
