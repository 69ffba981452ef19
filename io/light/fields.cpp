#include "io/light/fields.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/files/text.hpp"

namespace aktis {
namespace {

constexpr std::size_t chunk_rows = 1 << 16;
/// From the first event with a row to the last. Each takes some tens of bytes.
constexpr std::uint32_t most_span = 1U << 28U;

struct Unit {
  Measure measure;
  std::string_view name;
  double factor;
};

constexpr std::array<Unit, 17> units{{{Measure::length, "nm", 1e-6},
                                      {Measure::length, "um", 1e-3},
                                      {Measure::length, "mm", 1},
                                      {Measure::length, "cm", 10},
                                      {Measure::length, "m", 1e3},
                                      {Measure::time, "ps", 1e-3},
                                      {Measure::time, "ns", 1},
                                      {Measure::time, "us", 1e3},
                                      {Measure::time, "ms", 1e6},
                                      {Measure::time, "s", 1e9},
                                      {Measure::energy, "ev", 1e-6},
                                      {Measure::energy, "kev", 1e-3},
                                      {Measure::energy, "mev", 1},
                                      {Measure::energy, "gev", 1e3},
                                      {Measure::wavelength, "nm", 1},
                                      {Measure::wavelength, "um", 1e3},
                                      {Measure::wavelength, "m", 1e9}}};

/// In lower case, without brackets, and with "u" for micro.
std::string plain_unit(std::string_view given) {
  std::string unit = text::lower_case(given);
  for (const char* bracket : {"(", ")", "[", "]", " "}) unit = text::replaced(unit, bracket, "");
  for (const char* micro : {"\xC2\xB5", "\xCE\xBC", "\xB5"})
    unit = text::replaced(unit, micro, "u");
  return unit;
}

/// "X (cm)" and "x_cm" give "x" and "cm".
std::pair<std::string, std::string> name_and_unit(const ColumnFile::Heading& heading) {
  std::string name = text::lower_case(heading.label), unit = plain_unit(heading.unit);
  const std::size_t bracket = name.find_first_of("([");
  const std::size_t cut = bracket != std::string::npos ? bracket : name.find_last_of("_ /");
  if (cut != std::string::npos) {
    const std::string tail = plain_unit(name.substr(cut + 1));
    const auto is_tail = [&](const Unit& known) { return known.name == tail; };
    if (cut == bracket || std::any_of(units.begin(), units.end(), is_tail)) {
      name.resize(cut);
      unit = tail;
    }
  }
  return {text::replaced(text::trimmed(name), " ", "_"), unit};
}

}  // namespace

Fields::Fields(const ColumnFile& file) : file_(&file) {
  if (file_->format.value_or(1) > light_file_format) {
    fail("it has format " + std::to_string(*file_->format) +
         ", but this version of Aktis reads format " + std::to_string(light_file_format) +
         "; use a newer Aktis");
  }
  if (rows() > limits::events) fail("it has more than " + std::to_string(limits::events) + " rows");
  for (std::size_t i = 0; i < file_->headings.size(); ++i) {
    const auto [name, unit] = name_and_unit(file_->headings[i]);
    if (!name.empty() && !columns_.emplace(name, Column{i, unit}).second) {
      fail("it has two columns named " + text::excerpt(name));
    }
  }
}

void Fields::fail(const std::string& cause) const { throw InputError(file_->name, cause); }

void Fields::fail(std::size_t row, const std::string& cause) const {
  throw InputError(file_->place(row), cause);
}

void Fields::check(const Field& field, const char* name, std::size_t row, double value) const {
  if (std::isnan(value)) {
    if (!field.may_lack) fail(row, std::string(name) + " is missing, or is not a number");
  } else if (value < field.lower || value > field.upper) {
    fail(row, name + (" must be from " + text::show(field.lower)) + " to " +
                  text::show(field.upper) + ", but is " + text::show(value));
  } else if (field.measure == Measure::whole && value != std::floor(value)) {
    fail(row, name + (" must be a whole number, but is " + text::show(value)));
  }
}

std::vector<double> Fields::values(const Field& field, const char* name, std::size_t width,
                                   std::size_t first) {
  Column& column = columns_.at(name);
  column.used = true;
  double factor = 1;
  if (!column.unit.empty() && field.measure != Measure::plain && field.measure != Measure::whole) {
    const auto* unit = std::find_if(units.begin(), units.end(), [&](const Unit& known) {
      return known.measure == field.measure && known.name == column.unit;
    });
    if (unit == units.end()) fail(name + (" cannot be in " + text::excerpt(column.unit)));
    factor = unit->factor;
  }
  std::vector<double> result =
      file_->read(column.index, width, first, std::min(chunk_rows, rows() - first));
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] *= factor;
    check(field, name, first + i / width, result[i]);
  }
  return result;
}

bool Fields::read(const Field& field, const std::function<void(std::size_t, double)>& take) {
  if (!has(field.name)) return false;
  for (std::size_t first = 0; first == 0 || first < rows(); first += chunk_rows) {
    std::size_t row = first;
    for (const double value : values(field, field.name, 1, first)) take(row++, value);
  }
  return true;
}

bool Fields::read(const VectorField& field,
                  const std::function<void(std::size_t, const Vec3d&)>& take) {
  const bool whole = has(field.field.name);
  const auto& axes = field.axes;
  const auto given = std::count_if(axes.begin(), axes.end(), [&](const char* a) { return has(a); });
  if (!whole && given == 0) return false;
  if (given != (whole ? 0 : 3)) {
    fail(std::string("it needs either all of ") + axes[0] + ", " + axes[1] + " and " + axes[2] +
         ", or " + field.field.name + " alone");
  }
  for (std::size_t first = 0; first == 0 || first < rows(); first += chunk_rows) {
    if (whole) {
      const std::vector<double> v = values(field.field, field.field.name, 3, first);
      for (std::size_t i = 0; i < v.size(); i += 3) take(first + i / 3, {v[i], v[i + 1], v[i + 2]});
      continue;
    }
    const std::vector<double> x = values(field.field, axes[0], 1, first);
    const std::vector<double> y = values(field.field, axes[1], 1, first);
    const std::vector<double> z = values(field.field, axes[2], 1, first);
    for (std::size_t i = 0; i < x.size(); ++i) take(first + i, {x[i], y[i], z[i]});
  }
  return true;
}

void Fields::require(const VectorField& field,
                     const std::function<void(std::size_t, const Vec3d&)>& take) {
  if (read(field, take)) return;
  fail(std::string("it lacks the columns ") + field.axes[0] + ", " + field.axes[1] + " and " +
       field.axes[2] + " (in HDF5 or NumPy, " + field.field.name + " with three numbers a row)");
}

bool Fields::read_names(const char* name,
                        const std::function<void(std::size_t, const std::string&)>& take) {
  if (!has(name)) return false;
  Column& column = columns_.at(name);
  column.used = true;
  std::vector<std::string> names;
  const std::vector<double> places = file_->read_names(column.index, names);
  const Field field{name, Measure::whole, 0, static_cast<double>(names.size()) - 1, true};
  for (std::size_t row = 0; row < places.size(); ++row) {
    check(field, name, row, places[row]);
    if (!std::isnan(places[row])) take(row, names[static_cast<std::size_t>(places[row])]);
  }
  return true;
}

std::optional<RowEvents> Fields::read_events() {
  if (!has(fields::event.name)) return std::nullopt;
  RowEvents events{std::vector<std::uint32_t>(rows()), {}, file_->events.value_or(1)};
  std::vector<std::uint32_t>& of_row = events.of_row;
  if (events.count < 1 || events.count > limits::events) {
    fail("its number of events must be from 1 to " + std::to_string(limits::events));
  }
  read(fields::event, [&](std::size_t row, double event) {
    of_row[row] = static_cast<std::uint32_t>(event);
    if (file_->events && of_row[row] >= events.count) {
      fail(row, "its event is " + std::to_string(of_row[row]) + ", but the file states " +
                    text::counted(events.count, "event") + ", which are counted from 0");
    }
    events.count = std::max(events.count, std::uint64_t{of_row[row]} + 1);
  });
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

void Fields::warn_of_others(Warnings& warnings) const {
  std::string others;
  for (const auto& [name, column] : columns_) {
    if (column.used) continue;
    others += (others.empty() ? "" : ", ") + text::excerpt(file_->headings[column.index].label);
  }
  if (!others.empty()) warnings.push_back(file_->name + ": ignored the unknown columns " + others);
}

}  // namespace aktis
