#include "io/tables/header/header.hpp"

#include <algorithm>

#include "core/base/assert.hpp"
#include "io/tables/table.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

template <class T>
bool is_listed(T value, const std::vector<T>& list) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

bool fits_role(const std::optional<Unit>& unit, const ColumnRole& role) {
  return unit && is_listed(unit->dimension, role.dimensions);
}

bool is_wavelength(const ColumnRole& role) { return is_listed(Topic::wavelength, role.topics); }

bool can_measure(const Unit& unit, Topic topic) {
  if (topic == Topic::unknown || topic == Topic::auxiliary) return topic == Topic::auxiliary;
  return (unit.dimension == Dimension::time) == (topic == Topic::time) &&
         (unit.dimension == Dimension::ratio) == (topic == Topic::probability);
}

[[noreturn]] void refuse_conflict(const StatedUnit& one, const std::string& other,
                                  const std::string& where, const ColumnRole& role) {
  fail_at(where, "the table has {} both in {} and in {}; {}", role.name, quote(one.text),
          quote(other), role.advice);
}

[[noreturn]] void refuse_doubt(const std::string& unit, const std::string& where,
                               const ColumnRole& role) {
  fail_at(where, "the table names the unit {}, but not clearly for {}; {}", quote(unit), role.name,
          role.advice);
}

}  // namespace

void Header::add_label(std::size_t column, Label label, const std::string& where) {
  columns_.resize(std::max(columns_.size(), column + 1));
  columns_[column].emplace_back(std::move(label)).where = where;
}

void Header::add_note(std::string_view text, const std::string& where) {
  add_comment_units(text, where, false);
  const std::string lower = text::lower_case(text);
  if (text::contains(lower, "coef") && !text::contains(lower, "length")) coefficient_note = where;
}

void Header::add_late_note(std::string_view text, std::size_t at_line) {
  if (!text.empty()) add_comment_units(text, text::at_line(file_, at_line), true);
}

void Header::add_comment_units(std::string_view text, const std::string& where, bool late) {
  for (const CommentUnit& found : find_comment_units(text)) {
    const auto is_same = [&](const CommentUnit& note) {
      return note.text == found.text && note.word == found.word &&
             note.adjacent == found.adjacent && note.late == late;
    };
    if (std::any_of(notes_.begin(), notes_.end(), is_same)) continue;
    if (notes_.size() == 1000) throw InputError(where, "the comments name over 1000 units");
    notes_.push_back({found.text, found.unit, found.word, found.adjacent, where, late});
  }
}

void Header::add_first_row(const Row& row) {
  const std::string where = row.where();
  add_note(row.remark, where);
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const Cell& cell = row.cells[i];
    const bool named = label(i).has_word("unit units");
    if (cell.is_missing() || cell.is_number() || (!named && !label(i).text.empty())) continue;
    const Label unit = parse_unit_label(cell.text);
    const bool after_number = row.cell(i - 1).is_number();
    if (!named && !(after_number && unit.unit && cell.text != "A")) continue;
    unit_cells_.emplace_back(i, cell.text);
    if (after_number && (!named || label(i).is("unit units"))) {
      add_label(i - 1, unit, where);
    } else {
      add_note(fmt::format("{}: {}", label(i).name, cell.text), where);
    }
  }
}

const Labels& Header::labels(std::size_t column) const {
  static const Labels empty;
  return column < columns_.size() ? columns_[column] : empty;
}

const Label& Header::label(std::size_t column) const {
  static const Label empty;
  for (const Label& each : labels(column)) {
    if (!each.name.empty()) return each;
  }
  return labels(column).empty() ? empty : labels(column)[0];
}

std::optional<std::size_t> Header::column_named(std::string_view names) const {
  for (std::size_t i = 0; i < width(); ++i) {
    if (label(i).is(names)) return i;
  }
  return std::nullopt;
}

const std::string& Header::where(std::size_t column) const {
  return labels(column).empty() ? file_ : labels(column)[0].where;
}

std::optional<StatedUnit> Header::labelled_unit(std::size_t column, const ColumnRole& role) const {
  std::optional<StatedUnit> found;
  for (const Label& label : labels(column)) {
    const bool fits = fits_role(label.unit, role);
    const bool negligible = label.weak || (label.remark && role.usual == units::fraction);
    if (!label.has_unit_text() || (!fits && negligible)) continue;
    if (label.doubtful) refuse_doubt(label.unit_text, label.where, role);
    if (!fits) {
      fail_at(label.where, "{} cannot be in {}{}; {}", role.name, quote(label.unit_text),
              label.unit ? "" : ", which is not a known unit", role.advice);
    }
    if (!found) found = {*label.unit, label.unit_text, label.where};
    if (found->unit != *label.unit) refuse_conflict(*found, label.unit_text, label.where, role);
  }
  return found;
}

Header::Match Header::match(const CommentUnit& note, std::size_t column,
                            const ColumnRole& role) const {
  const Topic topic = topic_of(note.word);
  const bool by_label = label(column).has_word(note.word);
  const bool named = by_label || is_listed(topic, role.topics);
  if (!fits_role(note.unit, role)) {
    const bool unknown = !note.unit && note.word.empty() && !is_wavelength(role);
    return (named && note.adjacent) || unknown ? Match::doubtful : Match::none;
  }
  const bool micro = note.unit == units::um, small = note.unit->is_length_below(1e-4);
  const bool large = note.unit->dimension == Dimension::length && !small && !micro;
  if (!named && note.adjacent && can_measure(*note.unit, topic)) {
    // An attenuation length is also called lambda, or y.
    const bool alias = topic == Topic::wavelength || topic == Topic::position;
    return alias && large && !is_wavelength(role) ? Match::doubtful : Match::none;
  }
  if (!(named && note.adjacent)) {
    if (is_wavelength(role) ? large : small && role.two_lengths) return Match::none;
    if (micro && role.two_lengths) return Match::doubtful;
  }
  return note.word.empty() || (role.one_of_many ? by_label : named) ? Match::certain
                                                                    : Match::doubtful;
}

/// Reconciles the unit that was `found` in the labels, if any, with those in the comments.
std::optional<StatedUnit> Header::with_notes(std::optional<StatedUnit> found, std::size_t column,
                                             const ColumnRole& role) const {
  const bool labelled = found.has_value();
  const CommentUnit* contrary = nullptr;
  // If one comment agrees with the label, the others are about other columns. A wavelength needs no
  // such confirmation, since a wrong unit shows in its values.
  bool confirmed = is_wavelength(role);
  for (const CommentUnit& note : notes_) {
    if (match(note, column, role) != Match::certain) continue;
    if (!found && !note.late) found = {*note.unit, note.text, note.where};
    const bool agrees = *note.unit == (found ? found->unit : role.usual);
    confirmed |= agrees;
    if (agrees) continue;
    if (!found) refuse_doubt(note.text, note.where, role);
    if (note.late) refuse_conflict(*found, note.text, note.where, role);
    contrary = &note;
  }
  if (contrary != nullptr && !(labelled && confirmed))
    refuse_conflict(*found, contrary->text, contrary->where, role);
  if (!found) refuse_doubts(column, role);
  return found;
}

/// For a column without a unit: refuses a unit elsewhere in the table that may be meant for it.
void Header::refuse_doubts(std::size_t column, const ColumnRole& role) const {
  for (const CommentUnit& note : notes_) {
    if (note.unit == role.usual || match(note, column, role) == Match::none) continue;
    refuse_doubt(note.text, note.where, role);
  }
  if (is_wavelength(role) || role.usual.dimension == Dimension::ratio) return;
  for (std::size_t i = 0; i < width(); ++i) {
    const Topic topic = label(i).topic();
    if (topic == Topic::wavelength || topic == Topic::auxiliary) continue;
    for (const Label& other : labels(i)) {
      if (!other.unit || other.doubtful || (other.weak && topic == Topic::unknown)) continue;
      if (other.unit->dimension != role.usual.dimension || other.unit == role.usual) continue;
      if (role.two_lengths && other.unit->is_length_below(0.01)) continue;
      refuse_doubt(other.unit_text, other.where, role);
    }
  }
}

std::optional<StatedUnit> Header::unit(std::size_t column, const ColumnRole& role) const {
  return with_notes(labelled_unit(column, role), column, role);
}

Unit Header::axis_unit(const std::array<std::size_t, 3>& columns, std::size_t axis,
                       const ColumnRole& role) const {
  AKTIS_EXPECT(axis < columns.size());
  const std::size_t last = *std::max_element(columns.begin(), columns.end());
  bool shared = line != 0;
  for (const std::size_t column : columns) {
    for (const Label& label : labels(column)) shared &= column == last || !label.has_unit_text();
  }
  const std::size_t own = columns[axis];
  const auto stated = with_notes(labelled_unit(shared ? last : own, role), own, role);
  return stated ? stated->unit : role.usual;
}

void Header::warn_of_override(std::size_t column, const ColumnRole& role, const Unit& set,
                              const char* key, Warnings& warnings) const {
  const auto warn = [&](const std::string& where, const std::string& unit) {
    warnings.push_back({"table-unit-overridden", where,
                        fmt::format("the header says {}, but {} overrides it", unit, quote(key))});
  };
  for (const Label& label : labels(column)) {
    if (!label.unit || label.unit == set || (label.weak && !fits_role(label.unit, role))) continue;
    return warn(label.where, label.unit_text);
  }
  for (const CommentUnit& note : notes_) {
    if (note.unit == set || match(note, column, role) != Match::certain) continue;
    return warn(note.where, note.text);
  }
}

void Header::refuse_stray_row() const {
  if (stray.empty()) return;
  fail_at(stray,
          "the row has neither numbers nor known units; mend it, or make it a comment with #");
}

void Header::check_row(const Row& row) const {
  for (const auto& [column, unit] : unit_cells_) {
    if (row.cell(column).text == unit) continue;
    fail_at(row.where(), "the row's unit is {}, but the first row's is {}; give all rows one unit",
            quote(row.cell(column).text), quote(unit));
  }
  const Cell& first = row.cell(0);
  if (first.kind != Cell::Kind::word || first.text.size() > 12) return;
  const std::string word = text::lower_case(first.text.substr(0, first.text.find(':')));
  if (word == "grand total" || text::is_among(word, "total totals subtotal sum mean average")) {
    fail_at(row.where(), "the row {} sums up the others; remove it, or make it a comment with #",
            quote(first.text));
  }
}

}  // namespace aktis
