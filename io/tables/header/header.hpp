// All that a table says about its columns, and the one rule for their units: what it says is
// either understood or refused.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "io/tables/header/comment_units.hpp"
#include "io/tables/header/label.hpp"

namespace aktis {

struct Row;

/// What a reader takes a column for.
struct ColumnRole {
  std::string name;                   ///< in messages: "x0", "a length"
  Unit usual;                         ///< that of a column that names none
  std::vector<Dimension> dimensions;  ///< of the units that fit
  std::vector<Topic> subjects;        ///< by which a comment may refer to it
  std::string advice;                 ///< ends a refusal
  /// The table has both wavelengths and other lengths, which "units: um" does not tell apart.
  bool two_lengths = false;
  /// Other columns may have the same subject, so a comment must use a word of this one's label.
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

  /// A column may have several, such as a name and a unit below it.
  void add_label(std::size_t column, const Label& label, const std::string& where);
  /// A title, a comment or an attribute that is about the whole table.
  void add_note(std::string_view text, const std::string& where);
  /// A comment among or after the data. It can only confirm a unit.
  void add_late_note(std::string_view text, const std::string& where);
  /// Takes the units that stand beside its numbers.
  void add_first_row(const Row& row);

  const std::string& file() const { return file_; }
  std::size_t width() const { return columns_.size(); }
  /// The first with a name, or an empty one.
  const Label& label(std::size_t column) const;
  std::vector<Label> labels(std::size_t column) const;
  /// Of its first label, as InputError takes it.
  const std::string& where(std::size_t column) const;

  /// Nothing if the table names none.
  std::optional<StatedUnit> unit(std::size_t column, const ColumnRole& role) const;
  /// For one of x, y and z. A unit that only the last has, as in "x y z (cm)", is that of all
  /// three.
  std::optional<StatedUnit> unit(const std::array<std::size_t, 3>& columns, std::size_t axis,
                                 const ColumnRole& role) const;
  /// For a column whose unit the config's `key` sets: warns if the table names another.
  void warn_of_override(std::size_t column, const ColumnRole& role, const Unit& set,
                        const char* key, Warnings& warnings) const;

  /// For a table in which each row counts: refuses text between the names and the data.
  void refuse_stray_row() const;
  /// Refuses a row of totals, and one whose units are not those of the first row.
  void check_row(const Row& row) const;

  std::string coefficient_note;  ///< where a note speaks of a coefficient, and not of a length
  std::size_t line = 0;          ///< of the names in a text; 0 if it has none
  std::string stray;  ///< where a row between the names and the data is neither units nor comment

 private:
  struct Placed {
    Label label;
    std::string where;
  };
  struct Note {
    Mention mention;
    std::string where;
    bool late = false;
  };
  enum class Claim { none, doubtful, certain };

  void add_mentions(std::string_view text, const std::string& where, bool late);
  std::optional<StatedUnit> labelled_unit(std::size_t column, const ColumnRole& role) const;
  Claim claim(const Mention& mention, std::size_t column, const ColumnRole& role) const;
  std::optional<StatedUnit> with_notes(std::optional<StatedUnit> labelled, std::size_t column,
                                       const ColumnRole& role) const;
  void refuse_doubts(std::size_t column, const ColumnRole& role) const;

  std::string file_;
  std::vector<std::vector<Placed>> columns_;
  std::vector<Note> notes_;
  std::vector<std::pair<std::size_t, std::string>> unit_cells_;  ///< of the first row, by column
};

}  // namespace aktis
