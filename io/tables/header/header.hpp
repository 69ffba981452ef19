// Everything that a table states about its columns: labels, rows of units, comments and attributes.
// A stated unit is either understood or refused, and never ignored.
#pragma once

#include <array>

#include "core/base/error.hpp"
#include "io/tables/header/label.hpp"

namespace aktis {

struct Row;

/// What a reader expects a column to hold.
struct ColumnRole {
  std::string name;                   ///< in messages: "x0", "a length"
  Unit usual;                         ///< the unit of a column that states none
  std::vector<Dimension> dimensions;  ///< of the units that fit
  std::vector<Topic> topics;          ///< by which a comment may refer to the column
  std::string advice;                 ///< the end of an error message about its unit
  /// The table has both wavelengths and other lengths, which "units: um" does not tell apart.
  bool two_lengths = false;
  /// Other columns may have the same topic, so a comment must use a word of this one's label.
  bool one_of_many = false;
};

struct StatedUnit {
  Unit unit;
  std::string text, where;
};

/// Every failure is an InputError.
class Header {
 public:
  explicit Header(std::string file) : file_(std::move(file)) {}

  /// A column may have several labels, such as a name and a unit below it.
  void add_label(std::size_t column, Label label, const std::string& where);
  /// Adds a title, a comment or an attribute that concerns the whole table.
  void add_note(std::string_view text, const std::string& where);
  /// Adds a comment among or after the data. It can confirm a unit, but not set one.
  void add_late_note(std::string_view text, std::size_t at_line);
  /// Adds the units that stand beside the numbers of the first row of data.
  void add_first_row(const Row& row);

  const std::string& file() const { return file_; }
  std::size_t width() const { return columns_.size(); }
  const Labels& labels(std::size_t column) const;
  /// The column's first label with a name, or else its first, or else an empty one.
  const Label& label(std::size_t column) const;
  /// The first column whose name is one of the space-separated `names`.
  std::optional<std::size_t> column_named(std::string_view names) const;
  /// The place of the column's first label, for an InputError.
  const std::string& where(std::size_t column) const;

  /// The column's unit; nothing if the table states none.
  std::optional<StatedUnit> unit(std::size_t column, const ColumnRole& role) const;
  /// The unit of x, y or z, stated or usual. One on the last, as in "x y z (cm)", holds for all.
  Unit axis_unit(const std::array<std::size_t, 3>& columns, std::size_t axis,
                 const ColumnRole& role) const;
  /// For a column whose unit the config's `key` sets: warns if the table states another.
  void warn_of_override(std::size_t column, const ColumnRole& role, const Unit& set,
                        const char* key, Warnings& warnings) const;

  /// For a table in which every row counts: refuses text between the names and the data.
  void refuse_stray_row() const;
  /// Refuses a row of totals, and a row whose units differ from those of the first row.
  void check_row(const Row& row) const;

  std::string coefficient_note;  ///< the place of a note that mentions a coefficient but no length
  std::size_t line = 0;          ///< of the column names in a text file; 0 if it has none
  std::string stray;  ///< the place of a row between names and data that is not units or a comment

 private:
  /// How surely a unit in a comment is meant for a column.
  enum class Match { none, doubtful, certain };

  void add_comment_units(std::string_view text, const std::string& where, bool late);
  std::optional<StatedUnit> labelled_unit(std::size_t column, const ColumnRole& role) const;
  Match match(const CommentUnit& note, std::size_t column, const ColumnRole& role) const;
  std::optional<StatedUnit> with_notes(std::optional<StatedUnit> found, std::size_t column,
                                       const ColumnRole& role) const;
  void refuse_doubts(std::size_t column, const ColumnRole& role) const;

  std::string file_;
  std::vector<Labels> columns_;
  std::vector<CommentUnit> notes_;
  std::vector<std::pair<std::size_t, std::string>> unit_cells_;  ///< of the first row, by column
};

}  // namespace aktis
