#include "io/tables/readout_tables.hpp"

#include <algorithm>
#include <cmath>

#include "io/tables/header/preamble.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

/// Calls take(row, header) for each row of data, which begin at the first row with a number.
template <class Take>
Header read_rows(const std::filesystem::path& file, const HeaderTest& is_header, const Take& take) {
  Table table(open_table(file));
  Preamble preamble(table, is_header);
  Row first;
  const auto is_data = [&] {
    // A lone cell such as "1A" is a faulty id, which must not pass for a title.
    return first.numbers() > 0 ||
           (first.width() == 1 && first.cells[0].kind == Cell::Kind::malformed &&
            whole_number(fmt::format("0x{}", first.cells[0].text)));
  };
  bool more = table.next(first);
  for (; more && !is_data(); more = table.next(first)) preamble.add(first);
  Header header = preamble.header(more ? &first : nullptr, true);
  if (more) preamble.read_data(first, header, [&](const Row& row) { take(row, header); });
  return header;
}

bool is_variable(const Label& label) {
  return label.topic() == Topic::time || label.has_word("charge q") ||
         (label.unit && label.unit->dimension == Dimension::time && !label.slashed && !label.weak);
}

bool is_density(const Label& label) {
  return label.has_word("density pdf p probability counts entries weight frequency");
}

bool is_density_header(const Labels& labels) {
  return labels.size() >= 2 && ((is_variable(labels[0]) && labels[1].topic() != Topic::auxiliary &&
                                 !labels[1].has_word("spread distribution spectrum")) ||
                                (is_density(labels[0]) && is_variable(labels[1])));
}

Unit time_unit(const Header& header, std::size_t column, const std::optional<Unit>& set,
               Warnings& warnings) {
  const char* const advice = R"(give {"file": ..., "unit": ...}, or convert the column)";
  const ColumnRole role{"a time", units::ns, {Dimension::time}, {Topic::time}, advice};
  if (set) header.warn_of_override(column, role, *set, "unit", warnings);
  if (set) return *set;
  const std::optional<StatedUnit> stated = header.unit(column, role);
  return stated ? stated->unit : units::ns;
}

std::uint64_t id_in(const Row& row, std::size_t column) {
  const Cell& cell = row.cell(column);
  const std::string_view digits = cell.text;
  // Spreadsheets write 7 as 7.0.
  const std::size_t length = digits.size() - (text::ends_with(digits, ".0") ? 2 : 0);
  if (const auto id = whole_number(digits.substr(0, length))) return *id;
  // numpy.savetxt writes all digits before an exponent, but a spreadsheet drops some.
  const std::string_view mantissa = digits.substr(0, digits.find_first_of("eE"));
  const auto kept = std::count_if(mantissa.begin(), mantissa.end(), text::is_digit);
  if (cell.is_number() && cell.value == std::floor(cell.value) && cell.value >= 0 &&
      cell.value < std::min(0x1p53, std::pow(10.0, static_cast<double>(kept)))) {
    return static_cast<std::uint64_t>(cell.value);
  }
  row.fail("expected an id in plain digits or as 0x1A, found " + quote(cell.text));
}

/// Whether a label is "id", or ends in it as "DAQ ID" and "pmtId" do.
bool is_id(const Label& label) {
  const std::string& s = label.text;
  // A label with a separator in it comes from a wrong way of splitting the header.
  if (s.find_first_of(",;|\t") != s.npos || text::contains(s, "  ")) return label.is("id");
  const bool camel_case = s.size() > 2 && s[s.size() - 3] >= 'a' && s[s.size() - 2] == 'I';
  return text::ends_with("_" + label.name, camel_case ? "id" : "_id");
}

bool is_id_header(const Labels& labels) { return std::any_of(labels.begin(), labels.end(), is_id); }

/// The column that `order` names, or else the one that is named as the channels' numbers.
std::optional<std::size_t> named_channel_column(const Header& header,
                                                const std::optional<std::string>& order) {
  if (order && order != "rows") return header.column_named(parse_label(*order).name);
  const auto column =
      header.column_named("channel chan ch channel_index channel_number channel_no");
  return column ? column : header.column_named("channel_id");
}

/// The column "id", or else the only one beside the channels' numbers whose name ends in "id".
/// Nothing for a table of one column without that name.
std::optional<std::size_t> id_column(const Header& header, const Row& first,
                                     const std::optional<std::string>& order) {
  std::optional<std::size_t> found = header.column_named("id");
  if (found || first.width() == 1) return found;
  for (std::size_t i = 0; i < header.width(); ++i) {
    if (!is_id(header.label(i)) || i == named_channel_column(header, order)) continue;
    if (found) {
      fail_at(header.where(i), R"(both {} and {} may hold the ids; name one of them "id")",
              quote(header.label(*found).text), quote(header.label(i).text));
    }
    found = i;
  }
  return found;
}

/// Whether `numbers` has each of 0, 1, ... once, or each of 1, 2, ...
bool is_numbering(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  const auto skips = [](double a, double b) { return b != a + 1; };
  return !numbers.empty() && (numbers[0] == 0 || numbers[0] == 1) &&
         std::adjacent_find(numbers.begin(), numbers.end(), skips) == numbers.end();
}

/// The column of the channels' numbers, or nothing if the rows are in the channels' order.
/// `numbers` has the values of each column, but none for the ids.
std::optional<std::size_t> channel_column(const Header& header,
                                          const std::vector<std::vector<double>>& numbers,
                                          const std::optional<std::string>& order) {
  if (order == "rows") return std::nullopt;
  const std::string advice = R"({"file": ..., "order": "rows"} takes the rows as they come)";
  const std::optional<std::size_t> column = named_channel_column(header, order);
  if (order && !column) fail_at(header.file(), R"(it has no column {} for "order")", quote(*order));
  if (column) {
    if (numbers[*column].empty()) return std::nullopt;
    if (is_numbering(numbers[*column])) return column;
    fail_at(header.where(*column),
            "the column {} must number the channels from 0 or 1, each once; {}",
            quote(header.label(*column).text), advice);
  }
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::vector<double>& other = numbers[i];
    if (std::is_sorted(other.begin(), other.end()) || !is_numbering(other)) continue;
    fail_at(header.where(i),
            "the column {} may number the channels, in another order than the rows; name it "
            R"("channel" if it does; {})",
            quote(header.label(i).text), advice);
  }
  return std::nullopt;
}

}  // namespace

std::vector<DensityPoint> read_density(const std::filesystem::path& file, Variable variable,
                                       const std::optional<Unit>& unit, Warnings& warnings) {
  std::vector<DensityPoint> points;
  const Header header = read_rows(file, is_density_header, [&](const Row& row, const Header&) {
    if (row.numbers() > 2)
      row.fail("expected two columns, a point and its density, but found more");
    for (const Cell& cell : {row.cell(0), row.cell(1)}) {
      if (!cell.is_number()) row.fail("expected a number, found " + quote(cell.text));
    }
    points.push_back({row.cell(0).value, row.cell(1).value, row.line});
  });
  const bool reversed =
      is_density(header.label(0)) && !is_density(header.label(1)) && is_variable(header.label(1));
  const std::size_t column = reversed ? 1 : 0;
  if (header.label(1 - column).has_word("cdf cumulative log log10 ln")) {
    fail_at(header.where(1 - column), "{} is not a density; convert the column",
            quote(header.label(1 - column).text));
  }
  const Unit used =
      variable == Variable::time ? time_unit(header, column, unit, warnings) : units::fraction;
  for (DensityPoint& point : points) {
    if (reversed) std::swap(point.at, point.density);
    point.at = used.convert(point.at);
  }
  return points;
}

std::vector<ListedId> read_ids(const std::filesystem::path& file,
                               const std::optional<std::string>& order) {
  std::vector<ListedId> rows;
  std::vector<std::vector<double>> numbers;
  std::optional<std::size_t> column;
  const Header header = read_rows(file, is_id_header, [&](const Row& row, const Header& names) {
    if (rows.empty()) column = id_column(names, row, order);
    if (!column && !row.cell(1).is_missing())
      row.fail(R"(a table of several columns needs a header that names one "id")");
    if (column && row.width() > names.width()) row.fail("the row has more cells than the header");
    rows.push_back({id_in(row, column.value_or(0)), row.line});
    numbers.resize(names.width());
    for (std::size_t i = 0; column && i < numbers.size(); ++i) {
      if (i != column) numbers[i].push_back(row.cell(i).is_number() ? row.cell(i).value : -1);
    }
  });
  const auto channels = column ? channel_column(header, numbers, order) : std::nullopt;
  if (!channels) return rows;
  std::vector<ListedId> by_channel(rows.size());
  const std::vector<double>& channel_of_row = numbers[*channels];
  const double first = *std::min_element(channel_of_row.begin(), channel_of_row.end());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    by_channel[static_cast<std::size_t>(channel_of_row[i] - first)] = rows[i];
  }
  return by_channel;
}

}  // namespace aktis
