#include "io/sources/field_reader.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/base/format.hpp"
#include "io/tables/header/header.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

constexpr std::size_t batch_rows = 1 << 16;
/// From the first event with a row to the last. Each takes some tens of bytes.
constexpr std::uint32_t most_span = 1U << 28U;

/// The other names of fields, which count in a file that lacks the field's own.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> aliases{
    {{"event",
      "event_id eventid evtid evt evt_id evt_no evt_nb evtnb ievt ievent event_number "
      "eventnumber event_no eventno event_nb event_index"},
     {"track", "track_id trackid"},
     {"particle", "pdg pdg_id pdgid pdg_code pdgcode pdg_encoding"},
     {"time", "t t0"},
     {"t0", "t time"},
     {"wavelength", "wl lambda"},
     {"deposit", "edep"}}};

bool has_dimension(Measure measure) { return measure >= Measure::length; }

ColumnRole role_of(Measure measure, const char* name, bool has_wavelengths) {
  const auto role = [name](const Unit& usual, std::vector<Topic> subjects, const char* symbol) {
    return ColumnRole{name,
                      usual,
                      {usual.dimension},
                      std::move(subjects),
                      std::string("give it a unit such as ") + symbol + R"(, as in ")" + name +
                          " (" + symbol + R"x()" or in HDF5's attribute "units")x"};
  };
  if (measure == Measure::time) return role(units::ns, {Topic::time}, "ns");
  if (measure == Measure::energy) return role(units::mev, {Topic::energy}, "MeV");
  ColumnRole length = measure == Measure::wavelength
                          ? role(units::nm, {Topic::wavelength}, "nm")
                          : role(units::mm, {Topic::position, Topic::length}, "mm");
  length.two_lengths = has_wavelengths;
  return length;
}

/// Of a column that has no dimension, and so mostly no unit.
Unit plain_unit(const Header& header, std::size_t column, Measure measure, const char* name) {
  for (const Label& label : header.labels(column)) {
    if (label.unit_text.empty() || label.weak || measure == Measure::whole) continue;
    if (label.unit && label.unit->dimension == Dimension::ratio) return *label.unit;
    const bool fits = measure == Measure::direction
                          ? !label.unit || label.unit->dimension != Dimension::other
                          : is_among(text::lower_case(label.unit_text),
                                     measure == Measure::charge ? "e e+ eplus e0 qe |e|" : "c v/c");
    if (fits) continue;
    throw InputError(header.where(column), name +
                                               (" cannot be in " + text::excerpt(label.unit_text)) +
                                               "; convert the column, and remove the unit");
  }
  return units::fraction;
}

}  // namespace

FieldReader::FieldReader(const ColumnFile& file)
    : file_(&file), header_(file.header ? file.header : header_of(file)) {
  if (file_->format.value_or(1) > source_file_format) {
    fail("it has format " + std::to_string(*file_->format) +
         ", but this version of Aktis reads format " + std::to_string(source_file_format) +
         "; use a newer Aktis");
  }
  if (rows() > limits::events) fail("it has more than " + std::to_string(limits::events) + " rows");
  for (std::size_t i = 0; i < header_->width(); ++i) {
    const std::string& name = header_->label(i).name;
    if (name.empty()) continue;
    const auto [entry, is_new] = columns_.emplace(name, Column{i});
    entry->second.repeated = !is_new;
  }
}

std::string FieldReader::label_of(std::string_view name) const {
  if (columns_.count(name) != 0) return std::string(name);
  for (auto [field, others] : aliases) {
    while (field == name && !others.empty()) {
      const std::string_view other = text::take_word(others);
      if (columns_.count(other) != 0) return std::string(other);
    }
  }
  return "";
}

FieldReader::Column& FieldReader::use(const char* name) {
  Column& column = columns_.at(label_of(name));
  if (column.repeated) fail("it has two columns named " + text::excerpt(label_of(name)));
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

void FieldReader::fail(const std::string& cause) const { throw InputError(file_->name, cause); }

void FieldReader::fail(std::size_t row, const std::string& cause) const {
  throw InputError(file_->place(row), cause);
}

void FieldReader::check(const Field& field, const char* name, std::size_t row, double value) const {
  if (std::isnan(value)) {
    if (!field.may_lack) fail(row, std::string(name) + " is missing, or is not a number");
  } else if (value < field.lower || value > field.upper) {
    fail(row, name + (" must be from " + format_number(field.lower, 6)) + " to " +
                  format_number(field.upper, 6) + ", but is " + format_number(value, 6));
  } else if (field.measure == Measure::whole && value != std::floor(value)) {
    fail(row, name + (" must be a whole number, but is " + format_number(value, 6)));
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
  const Unit unit = *column.unit;
  if (unit.times != unit.per) {
    for (double& value : result) value = unit.convert(value);
  }
  for (std::size_t i = 0; i < result.size(); ++i) check(field, name, begin_ + i / width, result[i]);
  return result;
}

void FieldReader::settle_axes(const VectorField& field) {
  const auto& axes = field.axes;
  if (!has_dimension(field.field.measure) || use(axes[0]).unit) return;
  const std::array columns{use(axes[0]).index, use(axes[1]).index, use(axes[2]).index};
  for (std::size_t i = 0; i < 3; ++i) {
    const ColumnRole role = role_of(field.field.measure, axes[i], has("wavelength"));
    const std::optional<StatedUnit> stated = header_->unit(columns, i, role);
    use(axes[i]).unit = stated ? stated->unit : role.usual;
  }
}

bool FieldReader::read(const Field& field, const std::function<void(std::size_t, double)>& take) {
  if (!has(field.name)) {
    if (has_dimension(field.measure)) lacking_.emplace(field.name);
    return false;
  }
  std::size_t row = begin_;
  for (const double value : values(field, field.name, 1)) take(row++, value);
  return true;
}

bool FieldReader::read(const VectorField& field,
                       const std::function<void(std::size_t, const Vec3d&)>& take) {
  const bool whole = has(field.field.name);
  const auto& axes = field.axes;
  const auto given = std::count_if(axes.begin(), axes.end(), [&](const char* a) { return has(a); });
  if (!whole && given == 0) {
    lacking_.insert({field.field.name, axes[0]});
    return false;
  }
  if (given != (whole ? 0 : 3)) {
    fail(std::string("it needs either all of ") + axes[0] + ", " + axes[1] + " and " + axes[2] +
         ", or " + field.field.name + " alone");
  }
  if (whole) {
    const std::vector<double> v = values(field.field, field.field.name, 3);
    for (std::size_t i = 0; i < v.size(); i += 3) take(begin_ + i / 3, {v[i], v[i + 1], v[i + 2]});
    return true;
  }
  settle_axes(field);
  const std::vector<double> x = values(field.field, axes[0], 1);
  const std::vector<double> y = values(field.field, axes[1], 1);
  const std::vector<double> z = values(field.field, axes[2], 1);
  for (std::size_t i = 0; i < x.size(); ++i) take(begin_ + i, {x[i], y[i], z[i]});
  return true;
}

void FieldReader::require(const VectorField& field,
                          const std::function<void(std::size_t, const Vec3d&)>& take) {
  if (read(field, take)) return;
  fail(std::string("it lacks the columns ") + field.axes[0] + ", " + field.axes[1] + " and " +
       field.axes[2] + " (in HDF5 or NumPy, " + field.field.name + " with three numbers a row)");
}

bool FieldReader::read_names(const char* name,
                             const std::function<void(std::size_t, const std::string&)>& take) {
  if (!has(name)) return false;
  const Column& column = use(name);
  std::vector<std::string> names;
  const std::vector<double> places = file_->read_names(column.index, names);
  const Field field{name, Measure::whole, 0, static_cast<double>(names.size()) - 1, true};
  for (std::size_t row = 0; row < places.size(); ++row) {
    check(field, name, row, places[row]);
    if (!std::isnan(places[row])) take(row, names[static_cast<std::size_t>(places[row])]);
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
    fail("its number of events must be from 1 to " + std::to_string(limits::events));
  }
  read(fields::event, [&](std::size_t row, double number) {
    const std::uint32_t event = events_.of_row.emplace_back(static_cast<std::uint32_t>(number));
    if (file_->events && event >= events_.count) {
      fail(row, "its event is " + std::to_string(event) + ", but the file states " +
                    counted(events_.count, "event") + ", which are counted from 0");
    }
    events_.count = std::max(events_.count, std::uint64_t{event} + 1);
  });
}

std::optional<RowEvents> FieldReader::take_events() {
  if (!has(fields::event.name)) return std::nullopt;
  RowEvents events = std::move(events_);
  std::vector<std::uint32_t>& of_row = events.of_row;
  if (!std::is_sorted(of_row.begin(), of_row.end())) {
    events.order.resize(rows());
    std::iota(events.order.begin(), events.order.end(), 0);
    std::stable_sort(events.order.begin(), events.order.end(),
                     [&](std::size_t a, std::size_t b) { return of_row[a] < of_row[b]; });
    events.sort(of_row);
  }
  if (!of_row.empty() && events.count - of_row.front() > most_span) {
    fail("its event numbers lie more than " + std::to_string(most_span) +
         " apart; number the events in a row");
  }
  return events;
}

void FieldReader::check_others(Warnings& warnings) const {
  std::string others;
  for (const auto& [name, column] : columns_) {
    if (column.used) continue;
    const Label& label = header_->label(column.index);
    if (label.has_word("unit units")) continue;
    const std::string field = name.substr(0, name.rfind('_'));
    if (lacking_.count(field) != 0) {
      fail("the column " + text::excerpt(label.text) + " may be " + field +
           " in a unit that is not known; give it a known unit, or another name");
    }
    others += (others.empty() ? "" : ", ") + text::excerpt(label.text);
  }
  if (!others.empty()) warnings.push_back(file_->name + ": ignored the unknown columns " + others);
}

}  // namespace aktis
