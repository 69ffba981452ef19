#include "io/sources/field_reader.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/assert.hpp"
#include "io/tables/header/header.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

constexpr std::size_t batch_rows = 1 << 16;

/// The other names of fields, which count in a file that lacks the field's own.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> aliases{
    {{"event", "event_id eventid evtid"},
     {"track", "track_id trackid"},
     {"particle", "pdg"},
     {"time", "t t0"},
     {"t0", "t time"},
     {"wavelength", "wl lambda"},
     {"deposit", "edep"}}};

/// A field for which every program has a name of its own, and whose absence is no error, so that an
/// unrecognised name would silently change the result. Each list is separated by spaces.
struct IdSpellings {
  std::string_view field;
  std::string_view prefixes, stems, suffixes;  ///< a stem, with or without these, is the field
  std::string_view lookalike_stems, lookalike_names;
  std::string_view advice;
};

constexpr std::array<IdSpellings, 2> id_spellings{
    {{"event", "f i g4 mc id", "event evt evnt", "id ids no nr nb num number idx index",
      "event evt evnt", "ev evid evno iev eid entry", "the event's number"},
     {"particle", "f mc g4 true particle", "pdg", "id ids no number code codes encoding",
      "pdg particle", "pid ptype partid parttype", "PDG codes"}}};

/// Only the letters and digits, in lower case: "evtid" for "Evt-ID".
std::string compacted(std::string_view label) {
  std::string name = text::lower_case(label);
  const auto is_other = [](char c) { return !text::is_digit(c) && (c < 'a' || c > 'z'); };
  name.erase(std::remove_if(name.begin(), name.end(), is_other), name.end());
  return name;
}

/// Whether `name` contains one of `stems`, and `fits` the texts before and after it.
template <class Test>
bool has_stem(std::string_view name, std::string_view stems, const Test& fits) {
  const std::vector<std::string_view> each = text::split_words(stems);
  return std::any_of(each.begin(), each.end(), [&](std::string_view stem) {
    const std::size_t at = name.find(stem);
    return at != name.npos && fits(name.substr(0, at), name.substr(at + stem.size()));
  });
}

bool is_spelling(std::string_view label, const IdSpellings& id) {
  return has_stem(compacted(label), id.stems, [&](std::string_view before, std::string_view after) {
    return (before.empty() || text::is_among(before, id.prefixes)) &&
           (after.empty() || text::is_among(after, id.suffixes));
  });
}

/// True for "global_event" and "particle_id", but not for "event_weight" or "parent_pdg".
bool is_lookalike(std::string_view label, const IdSpellings& id) {
  const std::string name = compacted(label);
  const auto identifies = [&](std::string_view before, std::string_view after) {
    return !text::is_among(before, "parent mother primary") &&
           (after.empty() || text::ends_with(after, "id") || text::is_among(after, id.suffixes) ||
            text::is_among(after, "s n i key count counter type name species"));
  };
  return text::is_among(name, id.lookalike_names) || has_stem(name, id.lookalike_stems, identifies);
}

bool has_dimension(Measure measure) { return measure >= Measure::length; }

ColumnRole role_of(Measure measure, const char* name, bool has_wavelengths) {
  const auto role = [&](const Unit& usual, std::vector<Topic> topics, const char* symbol) {
    const std::string advice = fmt::format(
        R"x(give it a unit such as {0}, as in "{1} ({0})" or in HDF5's attribute "units")x", symbol,
        name);
    const bool two_lengths = has_wavelengths && usual.dimension == Dimension::length;
    return ColumnRole{name, usual, {usual.dimension}, std::move(topics), advice, two_lengths};
  };
  if (measure == Measure::time) return role(units::ns, {Topic::time}, "ns");
  if (measure == Measure::energy) return role(units::mev, {Topic::energy}, "MeV");
  if (measure == Measure::wavelength) return role(units::nm, {Topic::wavelength}, "nm");
  return role(units::mm, {Topic::position, Topic::length}, "mm");
}

/// The unit of a dimensionless column. That is 1, unless its label states a ratio such as percent.
Unit plain_unit(const Header& header, std::size_t column, Measure measure, const char* name) {
  for (const Label& label : header.labels(column)) {
    if (!label.has_unit_text() || label.weak || measure == Measure::whole) continue;
    if (label.unit && label.unit->dimension == Dimension::ratio) return *label.unit;
    const bool fits =
        measure == Measure::direction
            ? !label.unit || label.unit->dimension != Dimension::other
            : text::is_among(text::lower_case(label.unit_text),
                             measure == Measure::charge ? "e e+ eplus e0 qe |e|" : "c v/c");
    if (fits) continue;
    fail_at(header.where(column), "{} cannot be in {}; convert the column, and remove the unit",
            name, quote(label.unit_text));
  }
  return units::fraction;
}

}  // namespace

FieldReader::FieldReader(const ColumnFile& file)
    : file_(&file), header_(file.header ? file.header : header_of(file)) {
  if (file_->format.value_or(1) > source_file_format) {
    fail_at(file_->name,
            "it has format {}, but this version of Aktis reads format {}; use a newer Aktis",
            *file_->format, source_file_format);
  }
  if (rows() > limits::events) fail_at(file_->name, "it has more than {} rows", limits::events);
  for (std::size_t i = 0; i < header_->width(); ++i) {
    const std::string& name = header_->label(i).name;
    if (name.empty()) continue;
    const auto [entry, is_new] = columns_.emplace(name, Column{i});
    entry->second.repeated = !is_new;
  }
}

std::string FieldReader::label_of(std::string_view name) const {
  if (columns_.count(name) != 0) return std::string(name);
  for (const auto& [field, others] : aliases) {
    for (const std::string_view other : text::split_words(field == name ? others : "")) {
      if (columns_.count(other) != 0) return std::string(other);
    }
  }
  std::vector<std::string> spellings;
  for (const IdSpellings& id : id_spellings) {
    for (const auto& column : columns_) {
      if (id.field == name && is_spelling(column.first, id)) spellings.push_back(column.first);
    }
  }
  return spellings.size() == 1 ? spellings[0] : "";  // check_others refuses several
}

FieldReader::Column& FieldReader::use(const char* name) {
  Column& column = columns_.at(label_of(name));
  if (column.repeated) fail("it has two columns named " + quote(label_of(name)));
  column.used = true;
  return column;
}

bool FieldReader::next_batch() {
  if (started_) read_events();
  if (std::exchange(started_, true) && end_ == rows()) return false;
  begin_ = end_;
  end_ = std::min(rows(), begin_ + batch_rows);
  return true;
}

void FieldReader::check(const Field& field, const char* name, std::size_t row, double value) const {
  if (std::isnan(value)) {
    if (!field.may_lack) fail_at(file_->place(row), "{} is missing, or is not a number", name);
  } else if (value < field.lower || value > field.upper) {
    fail_at(file_->place(row), "{} must be from {:g} to {:g}, but is {:g}", name, field.lower,
            field.upper, value);
  } else if (field.measure == Measure::whole && value != std::floor(value)) {
    fail_at(file_->place(row), "{} must be a whole number, but is {:g}", name, value);
  }
}

std::vector<double> FieldReader::values(const Field& field, const char* name, std::size_t width) {
  Column& column = use(name);
  if (!column.unit && has_dimension(field.measure)) {
    const ColumnRole role = role_of(field.measure, name, has("wavelength"));
    const std::optional<StatedUnit> stated = header_->unit(column.index, role);
    column.stated = stated.has_value();
    column.unit = (stated ? stated->unit : role.usual).in(role.usual);
  }
  if (!column.unit) column.unit = plain_unit(*header_, column.index, field.measure, name);
  std::vector<double> result = file_->read(column.index, width, begin_, end_ - begin_);
  AKTIS_ASSERT(result.size() == width * (end_ - begin_));
  const Unit unit = *column.unit;
  if (unit.times != unit.per)
    for (double& value : result) value = unit.convert(value);
  for (std::size_t i = 0; i < result.size(); ++i) check(field, name, begin_ + i / width, result[i]);
  return result;
}

/// Finds the units of x, y and z together, since a label may state one for all three.
void FieldReader::find_axis_units(const VectorField& field) {
  const auto& axes = field.axes;
  if (!has_dimension(field.field.measure) || use(axes[0]).unit) return;
  const std::array columns{use(axes[0]).index, use(axes[1]).index, use(axes[2]).index};
  for (std::size_t i = 0; i < 3; ++i) {
    const ColumnRole role = role_of(field.field.measure, axes[i], has("wavelength"));
    use(axes[i]).unit = header_->axis_unit(columns, i, role);
  }
}

bool FieldReader::read(const Field& field, const Take<double>& take) {
  if (!has(field.name)) {
    if (has_dimension(field.measure)) lacking_.emplace(field.name);
    wants_particle_ |= field.name == id_spellings[1].field;
    return false;
  }
  std::size_t row = begin_;
  for (const double value : values(field, field.name, 1)) take(row++, value);
  return true;
}

bool FieldReader::read(const VectorField& field, const Take<Vec3d>& take) {
  const bool whole = has(field.field.name);
  const auto& axes = field.axes;
  const auto given = std::count_if(axes.begin(), axes.end(), [&](const char* a) { return has(a); });
  if (!whole && given == 0) {
    lacking_.insert({field.field.name, axes[0]});
    return false;
  }
  if (given != (whole ? 0 : 3)) {
    fail_at(file_->name, "it needs either all of {}, {} and {}, or {} alone", axes[0], axes[1],
            axes[2], field.field.name);
  }
  if (whole) {
    const std::vector<double> v = values(field.field, field.field.name, 3);
    for (std::size_t i = 0; i < v.size(); i += 3) take(begin_ + i / 3, {v[i], v[i + 1], v[i + 2]});
    return true;
  }
  find_axis_units(field);
  const std::vector<double> x = values(field.field, axes[0], 1);
  const std::vector<double> y = values(field.field, axes[1], 1);
  const std::vector<double> z = values(field.field, axes[2], 1);
  for (std::size_t i = 0; i < x.size(); ++i) take(begin_ + i, {x[i], y[i], z[i]});
  return true;
}

void FieldReader::require(const VectorField& field, const Take<Vec3d>& take) {
  if (read(field, take)) return;
  fail_at(file_->name,
          "it lacks the columns {}, {} and {} (in HDF5 or NumPy, {} with three numbers a row)",
          field.axes[0], field.axes[1], field.axes[2], field.field.name);
}

bool FieldReader::read_names(const char* name, const Take<std::string>& take) {
  if (!has(name)) return false;
  const Column& column = use(name);
  std::vector<std::string> names;
  const std::vector<double> indices = file_->read_names(column.index, names);
  const Field field{name, Measure::whole, 0, static_cast<double>(names.size()) - 1, true};
  for (std::size_t row = 0; row < indices.size(); ++row) {
    check(field, name, row, indices[row]);
    if (!std::isnan(indices[row])) take(row, names[static_cast<std::size_t>(indices[row])]);
  }
  return true;
}

void FieldReader::read_events() {
  if (!has(fields::event.name)) return;
  if (begin_ == 0) {
    events_.count = file_->events.value_or(1);
    events_.of_row.reserve(rows());
  }
  if (events_.count < 1 || events_.count > limits::events) {
    fail_at(file_->name, "its number of events must be from 1 to {}", limits::events);
  }
  read(fields::event, [&](std::size_t row, double number) {
    const std::uint32_t event = events_.of_row.emplace_back(static_cast<std::uint32_t>(number));
    if (file_->events && event >= events_.count) {
      fail_at(file_->place(row),
              "its event is {}, but the file states {}, which are counted from 0", event,
              counted(events_.count, "event"));
    }
    events_.count = std::max(events_.count, std::uint64_t{event} + 1);
  });
}

std::optional<RowEvents> FieldReader::take_events() {
  if (!has(fields::event.name)) return std::nullopt;
  AKTIS_EXPECT(events_.of_row.size() == rows());
  RowEvents events = std::move(events_);
  std::vector<std::uint32_t>& of_row = events.of_row;
  if (!std::is_sorted(of_row.begin(), of_row.end())) {
    events.order.resize(rows());
    std::iota(events.order.begin(), events.order.end(), 0);
    std::stable_sort(events.order.begin(), events.order.end(),
                     [&](std::size_t a, std::size_t b) { return of_row[a] < of_row[b]; });
    events.sort(of_row);
  }
  if (!of_row.empty() && events.count - of_row.front() > most_event_span) {
    fail_at(file_->name, "its event numbers lie more than {} apart; number the events in a row",
            most_event_span);
  }
  return events;
}

void FieldReader::check_others(Warnings& warnings) const {
  for (std::size_t i = 0; i < header_->width(); ++i) {
    const std::string& label = header_->label(i).text;
    for (const IdSpellings& id : id_spellings) {
      const bool absent = !has(id.field) && (id.field == "event" || wants_particle_);
      if (!absent || !is_lookalike(label, id)) continue;
      fail_at(file_->name,
              R"(it has no column "{0}", but {1} may be meant for it; name that column "{0}" )"
              R"(if it holds {2}, and otherwise give it an unrelated name)",
              id.field, quote(label), id.advice);
    }
  }
  std::vector<std::string> others;
  for (const auto& [name, column] : columns_) {
    const Label& label = header_->label(column.index);
    if (column.used || label.has_word("unit units")) continue;
    const std::string field = name.substr(0, name.rfind('_'));
    others.push_back(quote(label.text));
    if (lacking_.count(field) == 0) continue;
    fail_at(file_->name,
            "the column {} may be {} in a unit that is not known; give it a known unit, or "
            "another name",
            others.back(), field);
  }
  if (others.empty()) return;
  warnings.push_back({"table-columns-ignored", file_->name,
                      fmt::format("ignored the unknown columns {}", fmt::join(others, ", "))});
}

}  // namespace aktis
