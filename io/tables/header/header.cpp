#include "io/tables/header/header.hpp"

#include <algorithm>

#include "io/tables/table.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::excerpt;

template <class T>
bool contains(const std::vector<T>& list, T value) {
  return std::find(list.begin(), list.end(), value) != list.end();
}

bool fits(const Unit& unit, const ColumnRole& role) {
  return contains(role.dimensions, unit.dimension);
}

bool is_wavelength(const ColumnRole& role) { return contains(role.subjects, Topic::wavelength); }

/// Whether `unit` can measure what `subject` speaks of.
bool measures(const Unit& unit, Topic subject) {
  switch (unit.dimension) {
    case Dimension::time:
      return subject == Topic::time || subject == Topic::aside;
    case Dimension::ratio:
      return subject == Topic::probability || subject == Topic::aside;
    default:
      return subject != Topic::unknown && subject != Topic::time && subject != Topic::probability;
  }
}

[[noreturn]] void refuse_conflict(const StatedUnit& one, const std::string& other,
                                  const std::string& where, const ColumnRole& role) {
  throw InputError(where, "the table has " + role.name + " both in " + excerpt(one.text) +
                              " and in " + excerpt(other) + "; " + role.advice);
}

[[noreturn]] void refuse_doubt(const std::string& unit, const std::string& where,
                               const ColumnRole& role) {
  throw InputError(where, "the table names the unit " + excerpt(unit) + ", but not clearly for " +
                              role.name + "; " + role.advice);
}

}  // namespace

void Header::add_label(std::size_t column, const Label& label, const std::string& where) {
  columns_.resize(std::max(columns_.size(), column + 1));
  columns_[column].push_back({label, where});
}

void Header::add_note(std::string_view text, const std::string& where) {
  add_mentions(text, where, false);
  const std::string lower = text::lower_case(text);
  if (lower.find("coef") != lower.npos && lower.find("length") == lower.npos)
    coefficient_note = where;
}

void Header::add_late_note(std::string_view text, const std::string& where) {
  add_mentions(text, where, true);
}

void Header::add_mentions(std::string_view text, const std::string& where, bool late) {
  constexpr std::size_t most = 1000;
  for (Mention& mention : find_mentions(text)) {
    const auto is_same = [&](const Note& note) {
      return note.mention.text == mention.text && note.mention.word == mention.word &&
             note.mention.adjacent == mention.adjacent && note.late == late;
    };
    if (std::any_of(notes_.begin(), notes_.end(), is_same)) continue;
    if (notes_.size() == most) throw InputError(where, "the comments name over 1000 units");
    notes_.push_back({std::move(mention), where, late});
  }
}

void Header::add_first_row(const Row& row) {
  const std::string where = text::at_line(file_, row.line);
  add_note(row.remark, where);
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const Cell& cell = row.cells[i];
    const bool named = label(i).has_word("unit units");
    if (cell.is_missing() || cell.is_number() || (!named && !label(i).text.empty())) continue;
    const Label unit = parse_unit_label(cell.text);
    const bool after_number = i > 0 && row.cells[i - 1].is_number();
    if (!named && !(after_number && unit.unit && cell.text != "A")) continue;
    unit_cells_.emplace_back(i, cell.text);
    if (after_number && (!named || is_among(label(i).name, "unit units"))) {
      add_label(i - 1, unit, where);
    } else {
      add_note(label(i).name + ": " + std::string(cell.text), where);
    }
  }
}

const Label& Header::label(std::size_t column) const {
  static const Label empty;
  if (column >= columns_.size() || columns_[column].empty()) return empty;
  const std::vector<Placed>& labels = columns_[column];
  const auto named = std::find_if(labels.begin(), labels.end(),
                                  [](const Placed& placed) { return !placed.label.name.empty(); });
  return named != labels.end() ? named->label : labels[0].label;
}

std::vector<Label> Header::labels(std::size_t column) const {
  std::vector<Label> all;
  for (std::size_t i = 0; column < columns_.size() && i < columns_[column].size(); ++i) {
    all.push_back(columns_[column][i].label);
  }
  return all;
}

const std::string& Header::where(std::size_t column) const {
  return column < columns_.size() && !columns_[column].empty() ? columns_[column][0].where : file_;
}

std::optional<StatedUnit> Header::labelled_unit(std::size_t column, const ColumnRole& role) const {
  std::optional<StatedUnit> found;
  if (column >= columns_.size()) return found;
  for (const auto& [label, where] : columns_[column]) {
    if (label.unit_text.empty()) continue;
    const bool fitting = label.unit && fits(*label.unit, role);
    if (!fitting && (label.weak || (label.remark && role.usual == units::fraction))) continue;
    if (label.doubtful) refuse_doubt(label.unit_text, where, role);
    if (!fitting) {
      throw InputError(where, role.name + " cannot be in " + excerpt(label.unit_text) +
                                  (label.unit ? "; " : ", which is not a known unit; ") +
                                  role.advice);
    }
    if (found && found->unit != *label.unit) refuse_conflict(*found, label.unit_text, where, role);
    if (!found) found = {*label.unit, label.unit_text, where};
  }
  return found;
}

/// Whether a note gives the unit of this column.
Header::Claim Header::claim(const Mention& mention, std::size_t column,
                            const ColumnRole& role) const {
  const Topic subject = subject_of(mention.word);
  const bool by_label = !mention.word.empty() && label(column).has_word(mention.word);
  const bool named = by_label || contains(role.subjects, subject);
  if (!mention.unit || !fits(*mention.unit, role)) {
    const bool meant = named && mention.adjacent;
    const bool unknown = !mention.unit && mention.word.empty() && !is_wavelength(role);
    return meant || unknown ? Claim::doubtful : Claim::none;
  }
  const bool is_length = mention.unit->dimension == Dimension::length;
  const double size = mention.unit->convert(1);
  const bool micro = is_length && *mention.unit == units::um;
  const bool small = is_length && size < 1e-4, large = is_length && !small && !micro;
  if (!named && mention.adjacent && measures(*mention.unit, subject)) {
    // An attenuation length is also called lambda, or y.
    const bool alias = subject == Topic::wavelength || subject == Topic::position;
    return alias && large && !is_wavelength(role) ? Claim::doubtful : Claim::none;
  }
  if (!(named && mention.adjacent)) {
    if (is_wavelength(role) ? large : small && role.two_lengths) return Claim::none;
    if (micro && role.two_lengths) return Claim::doubtful;
  }
  const bool certain = mention.word.empty() || (role.one_of_many ? by_label : named);
  return certain ? Claim::certain : Claim::doubtful;
}

std::optional<StatedUnit> Header::with_notes(std::optional<StatedUnit> labelled, std::size_t column,
                                             const ColumnRole& role) const {
  std::optional<StatedUnit> found = std::move(labelled);
  const Note* contrary = nullptr;
  bool confirmed = false;
  const bool by_label = found.has_value();
  for (const Note& note : notes_) {
    const Mention& mention = note.mention;
    if (claim(mention, column, role) != Claim::certain) continue;
    if (!found && !note.late) found = {*mention.unit, mention.text, note.where};
    if (*mention.unit == (found ? found->unit : role.usual)) {
      confirmed = confirmed || by_label;
    } else if (!found) {
      refuse_doubt(mention.text, note.where, role);
    } else if (note.late) {
      refuse_conflict(*found, mention.text, note.where, role);
    } else {
      contrary = &note;
    }
  }
  // If one note agrees with the label, the others are about other columns. A wrong unit of a
  // wavelength shows in its values.
  if (contrary != nullptr && !confirmed && !(by_label && is_wavelength(role))) {
    refuse_conflict(*found, contrary->mention.text, contrary->where, role);
  }
  if (!found) refuse_doubts(column, role);
  return found;
}

/// For a column without a unit: refuses one elsewhere in the table that may be meant for it.
void Header::refuse_doubts(std::size_t column, const ColumnRole& role) const {
  for (const auto& [mention, where, late] : notes_) {
    if (mention.unit != role.usual && claim(mention, column, role) != Claim::none) {
      refuse_doubt(mention.text, where, role);
    }
  }
  if (is_wavelength(role) || role.usual.dimension == Dimension::ratio) return;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Topic subject = label(i).subject();
    if (subject == Topic::wavelength || subject == Topic::aside) continue;
    for (const auto& [other, where] : columns_[i]) {
      if (!other.unit || other.doubtful || *other.unit == role.usual) continue;
      const bool small =
          other.unit->dimension == Dimension::length && other.unit->convert(1) < 0.01;
      const bool chance = other.weak && subject == Topic::unknown;
      if (other.unit->dimension != role.usual.dimension || chance || (small && role.two_lengths))
        continue;
      refuse_doubt(other.unit_text, where, role);
    }
  }
}

std::optional<StatedUnit> Header::unit(std::size_t column, const ColumnRole& role) const {
  return with_notes(labelled_unit(column, role), column, role);
}

std::optional<StatedUnit> Header::unit(const std::array<std::size_t, 3>& columns, std::size_t axis,
                                       const ColumnRole& role) const {
  const std::size_t last = *std::max_element(columns.begin(), columns.end());
  const bool shared =
      line != 0 && std::all_of(columns.begin(), columns.end(), [&](std::size_t column) {
        const std::vector<Label> all = labels(column);
        return column == last || std::all_of(all.begin(), all.end(), [](const Label& label) {
                 return label.unit_text.empty();
               });
      });
  return with_notes(labelled_unit(shared ? last : columns[axis], role), columns[axis], role);
}

void Header::warn_of_override(std::size_t column, const ColumnRole& role, const Unit& set,
                              const char* key, Warnings& warnings) const {
  const auto warn = [&](const std::string& where, const std::string& unit) {
    warnings.push_back(where + ": the header says " + unit + ", but " + excerpt(key) +
                       " overrides it");
  };
  for (std::size_t i = 0; column < columns_.size() && i < columns_[column].size(); ++i) {
    const auto& [label, where] = columns_[column][i];
    if (label.unit && *label.unit != set && (!label.weak || fits(*label.unit, role))) {
      return warn(where, label.unit_text);
    }
  }
  for (const auto& [mention, where, late] : notes_) {
    if (mention.unit != set && claim(mention, column, role) == Claim::certain) {
      return warn(where, mention.text);
    }
  }
}

void Header::refuse_stray_row() const {
  if (stray.empty()) return;
  throw InputError(
      stray, "the row has neither numbers nor known units; mend it, or make it a comment with #");
}

void Header::check_row(const Row& row) const {
  for (const auto& [column, unit] : unit_cells_) {
    if (row.cell(column).text == unit) continue;
    throw InputError(text::at_line(file_, row.line),
                     "the row's unit is " + excerpt(row.cell(column).text) +
                         ", but the first row's is " + excerpt(unit) + "; give all rows one unit");
  }
  const Cell& first = row.cell(0);
  if (first.kind != Cell::Kind::word || first.text.size() > 12) return;
  const std::string word = text::lower_case(first.text.substr(0, first.text.find(':')));
  if (word == "grand total" || is_among(word, "total totals subtotal sum mean average")) {
    throw InputError(text::at_line(file_, row.line),
                     "the row " + excerpt(first.text) +
                         " sums up the others; remove it, or make it a comment with #");
  }
}

}  // namespace aktis
