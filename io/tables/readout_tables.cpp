#include "io/tables/readout_tables.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "io/tables/header/preamble.hpp"
#include "io/text/read_file.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::at_line;
using text::excerpt;

constexpr const char* decimal_advice = "write its numbers with a decimal point";

/// Calls take(row) for each row of data, which begin at the first with a number.
template <class Take>
void read_rows(Table& table, const Recognizer& recognizer, Header& header, const Take& take) {
  Preamble heading(table, recognizer);
  Row row;
  bool more = table.next(row);
  for (; more && row.numbers() == 0; more = table.next(row)) heading.add(row);
  header = heading.header(more ? &row : nullptr, true);
  for (; more; more = table.next(row)) {
    if (row.comment) header.add_late_note(row.content, at_line(table.name(), row.line));
    if (row.comment || heading.repeats(row, header)) continue;
    header.check_row(row);
    if (!row.remark.empty()) header.add_late_note(row.remark, at_line(table.name(), row.line));
    take(row);
  }
}

bool is_variable(const Label& label) {
  return label.subject() == Topic::time || label.has_word("charge q") ||
         (label.unit && label.unit->dimension == Dimension::time && !label.slashed && !label.weak);
}

bool is_density(const Label& label) {
  return label.has_word("density pdf p probability counts entries weight frequency");
}

bool names_density(const std::vector<Label>& labels) {
  return labels.size() >= 2 && ((is_variable(labels[0]) && labels[1].subject() != Topic::aside &&
                                 !labels[1].has_word("spread distribution spectrum")) ||
                                (is_density(labels[0]) && is_variable(labels[1])));
}

double number_in(const Row& row, std::size_t column, const std::string& name) {
  const Cell& cell = row.cell(column);
  if (cell.is_number()) return cell.value;
  throw InputError(at_line(name, row.line), "expected a number, found " + excerpt(cell.text));
}

Unit time_unit(const Header& header, std::size_t column, const std::optional<Unit>& set,
               Warnings& warnings) {
  const ColumnRole role{"a time",
                        units::ns,
                        {Dimension::time},
                        {Topic::time},
                        R"(give {"file": ..., "unit": ...}, or convert the column)"};
  if (set) header.warn_of_override(column, role, *set, "unit", warnings);
  if (set) return *set;
  const std::optional<StatedUnit> stated = header.unit(column, role);
  return stated ? stated->unit : units::ns;
}

std::uint64_t id_in(const Cell& cell, const std::string& where) {
  const std::string_view digits = text::trimmed(cell.text);
  const char* const end = digits.data() + digits.size();
  std::uint64_t id = 0;
  const auto [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), id);
  // Spreadsheets write 7 as 7.0.
  const std::string_view rest(stop, static_cast<std::size_t>(end - stop));
  if (error == std::errc{} && (rest.empty() || rest == ".0")) return id;
  // numpy.savetxt writes all digits before an exponent, but a spreadsheet drops some.
  const std::string_view mantissa = digits.substr(0, digits.find_first_of("eE"));
  const auto kept = std::count_if(mantissa.begin(), mantissa.end(), text::is_digit);
  if (cell.is_number() && cell.value == std::floor(cell.value) && cell.value >= 0 &&
      cell.value < std::min(0x1p53, std::pow(10.0, static_cast<double>(kept)))) {
    return static_cast<std::uint64_t>(cell.value);
  }
  throw InputError(where, "expected an id in plain digits, found " + excerpt(cell.text));
}

bool names_ids(const std::vector<Label>& labels) {
  return std::any_of(labels.begin(), labels.end(), [](const Label& l) { return l.name == "id"; });
}

/// The first whose name is one of `names`, which spaces separate.
std::optional<std::size_t> column_named(const Header& header, std::string_view names) {
  for (std::size_t i = 0; i < header.width(); ++i) {
    if (is_among(header.label(i).name, names)) return i;
  }
  return std::nullopt;
}

/// Whether `numbers` has each of first, first + 1, ... once.
bool is_permutation(const std::vector<double>& numbers, double first) {
  std::vector<bool> seen(numbers.size());
  return std::all_of(numbers.begin(), numbers.end(), [&](double number) {
    const double place = number - first;
    if (!(place >= 0 && place < static_cast<double>(seen.size())) || place != std::floor(place))
      return false;
    const bool is_new = !seen[static_cast<std::size_t>(place)];
    seen[static_cast<std::size_t>(place)] = true;
    return is_new;
  });
}

/// The column of the channels' numbers; nothing if the rows are in their order. `numbers` has each
/// column but the ids.
std::optional<std::size_t> channel_column(const Header& header,
                                          const std::vector<std::vector<double>>& numbers,
                                          const std::optional<std::string>& order) {
  if (order == "rows") return std::nullopt;
  const std::string advice = R"({"file": ..., "order": "rows"} takes the rows as they come)";
  const std::optional<std::size_t> column = column_named(
      header, order ? parse_label(*order).name
                    : "channel chan ch channel_index channel_number channel_no channel_id");
  if (order && !column) {
    throw InputError(header.file(), "it has no column " + excerpt(*order) + R"( for "order")");
  }
  if (column) {
    const std::vector<double>& channels = numbers[*column];
    if (is_permutation(channels, 0) || is_permutation(channels, 1)) {
      return channels.empty() ? std::nullopt : column;
    }
    throw InputError(header.where(*column),
                     "the column " + excerpt(header.label(*column).text) +
                         " must number the channels from 0 or 1, each once; " + advice);
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::vector<double>& other = numbers[i];
    if (std::is_sorted(other.begin(), other.end())) continue;
    if (!is_permutation(other, 0) && !is_permutation(other, 1)) continue;
    throw InputError(
        header.where(i),
        "the column " + excerpt(header.label(i).text) +
            R"( may number the channels, in another order than the rows; name it "channel" if it does; )" +
            advice);
  }
  return std::nullopt;
}

std::vector<DensityPoint> density_in(Table& table, Variable variable,
                                     const std::optional<Unit>& unit, Warnings& warnings) {
  const std::string& name = table.name();
  Header header(name);
  std::vector<DensityPoint> points;
  read_rows(table, names_density, header, [&](const Row& row) {
    if (row.numbers() > 2) {
      throw InputError(at_line(name, row.line),
                       "expected two columns, a point and its density, but found more");
    }
    points.push_back({number_in(row, 0, name), number_in(row, 1, name), row.line});
  });
  const bool reversed =
      is_density(header.label(0)) && !is_density(header.label(1)) && is_variable(header.label(1));
  const std::size_t column = reversed ? 1 : 0;
  if (header.label(1 - column).has_word("cdf cumulative log log10 ln")) {
    throw InputError(header.where(1 - column), excerpt(header.label(1 - column).text) +
                                                   " is not a density; convert the column");
  }
  const Unit used =
      variable == Variable::time ? time_unit(header, column, unit, warnings) : units::fraction;
  for (DensityPoint& point : points) {
    if (reversed) std::swap(point.at, point.density);
    point.at = used.convert(point.at);
  }
  return points;
}

std::vector<ListedId> ids_in(Table& table, const std::optional<std::string>& order) {
  Header header(table.name());
  std::vector<ListedId> rows;
  std::vector<std::vector<double>> numbers;
  std::optional<std::size_t> column;
  read_rows(table, names_ids, header, [&](const Row& row) {
    const std::string where = at_line(table.name(), row.line);
    if (rows.empty()) column = column_named(header, "id");
    if (!column && !row.cell(1).is_missing()) {
      throw InputError(where, "a table of several columns needs a header that names one \"id\"");
    }
    if (column && row.width() > header.width()) {
      throw InputError(where, "the row has more cells than the header");
    }
    rows.push_back({id_in(row.cell(column.value_or(0)), where), row.line});
    numbers.resize(header.width());
    for (std::size_t i = 0; column && i < numbers.size(); ++i) {
      if (i != column) numbers[i].push_back(row.cell(i).is_number() ? row.cell(i).value : -1);
    }
  });
  const auto channels = column ? channel_column(header, numbers, order) : std::nullopt;
  if (!channels) return rows;
  std::vector<ListedId> by_channel(rows.size());
  const std::vector<double>& places = numbers[*channels];
  const double first = *std::min_element(places.begin(), places.end());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    by_channel[static_cast<std::size_t>(places[i] - first)] = rows[i];
  }
  return by_channel;
}

template <class Read>
auto with_table(const std::filesystem::path& file, const Read& read) {
  return within_memory(file.string(), [&] {
    LineReader lines(std::make_unique<ByteStream>(file, limits::table_bytes));
    Table table(lines, std::nullopt, decimal_advice);
    return read(table);
  });
}

}  // namespace

std::vector<DensityPoint> read_density(const std::filesystem::path& file, Variable variable,
                                       const std::optional<Unit>& unit, Warnings& warnings) {
  return with_table(file,
                    [&](Table& table) { return density_in(table, variable, unit, warnings); });
}

std::vector<ListedId> read_ids(const std::filesystem::path& file,
                               const std::optional<std::string>& order) {
  return with_table(file, [&](Table& table) { return ids_in(table, order); });
}

}  // namespace aktis
