#include "io/tables/table.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <tuple>

#include "core/base/assert.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

constexpr std::size_t npos = std::string_view::npos;

/// Whether a comment begins here. A spreadsheet's "#N/A" or "#DIV/0!" is a cell.
bool begins_comment(std::string_view s) {
  if (s[0] == '/') return text::starts_with(s, "//");
  if (s[0] != '#') return false;
  constexpr std::array errors{"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?"};
  return std::none_of(errors.begin(), errors.end(),
                      [s](const char* e) { return text::starts_with(s, e); });
}

/// Removes the mark from a line that is a comment.
bool strip_comment_mark(std::string_view& line) {
  const std::string_view s = text::trimmed(line);
  if (s.empty() || !(begins_comment(s) || s[0] == '%' || s[0] == '!')) return false;
  line = text::trimmed(s.substr(std::min(s.find_first_not_of(s[0]), s.size())));
  return true;
}

/// Whether line[i] is the "#" of a cell such as "Channel #" or "SiPM #1".
bool numbers_a_name(std::string_view line, std::size_t i, char separator) {
  if (line[i] != '#' || separator == ' ' || i < 2 || i + 1 == line.size()) return false;
  const bool after_word = std::isalpha(static_cast<unsigned char>(line[i - 2])) != 0;
  const std::size_t end = line.find_first_not_of("0123456789", i + 1);
  return after_word && end != npos && line[end] == separator;
}

/// Where the cell at the start of `line` ends: at a separator, a comment or the end of the line.
std::size_t cell_end(std::string_view line, char separator) {
  std::size_t i = line.find_first_not_of(' ');
  i = i != npos && line[i] == '"' ? line.find('"', i + 1) : 0;
  const bool quoted = i != 0 && i != npos;
  for (i = quoted ? i + 1 : 0; i < line.size(); ++i) {
    if (line[i] == '"' && quoted && line[i - 1] == '"') {  // "" within quotes
      i = std::min(line.find('"', i + 1), line.size() - 1);
    } else if (separator == ' ' ? text::is_space(line[i]) : line[i] == separator) {
      return i;
    } else if (line[i] == '#' || line[i] == '/') {
      const bool in_word = i > 0 && !text::is_space(line[i - 1]) && !text::is_digit(line[i - 1]);
      if (!in_word && !numbers_a_name(line, i, separator) && begins_comment(line.substr(i)))
        return i;
    }
  }
  return i;
}

std::string_view unquoted(std::string_view s) {
  s = text::trimmed(s);
  const bool quoted = s.size() >= 2 && (s[0] == '"' || s[0] == '\'') && s.back() == s[0];
  return quoted ? text::trimmed(s.substr(1, s.size() - 2)) : s;
}

/// Calls `take` with each cell's text. Returns the comment after the cells.
template <class Take>
std::string_view each_cell(std::string_view line, char separator, const Take& take) {
  for (;;) {
    if (separator == ' ') line = text::trimmed(line);
    if (separator == ' ' && (line.empty() || begins_comment(line))) return line;
    const std::size_t end = cell_end(line, separator);
    take(unquoted(line.substr(0, end)));
    if (end == line.size() || begins_comment(line.substr(end))) return line.substr(end);
    line.remove_prefix(end + 1);
  }
}

std::string_view split_line(std::string_view line, char separator, std::vector<Cell>& cells) {
  return each_cell(line, separator, [&](std::string_view s) { cells.push_back(read_cell(s)); });
}

/// A sample of a few hundred lines of data from all over a table, and how all its lines use commas.
struct DialectSurvey {
  std::vector<std::string> sample;
  bool comma_in_number = false;  ///< a comma stands before a digit
  bool quoted_number = false;

  explicit DialectSurvey(LineReader& lines) {
    constexpr std::size_t first = 20, most = 400;
    std::size_t seen = 0, stride = 1;
    for (std::string_view line; lines.next(line);) {
      if (strip_comment_mark(line) || std::none_of(line.begin(), line.end(), text::is_digit))
        continue;
      comma_in_number = comma_in_number || precedes(line, ',', "0123456789");
      quoted_number = quoted_number || precedes(line, '"', "0123456789+-,. \xE2");
      if (seen < first || seen % stride == 0) sample.emplace_back(line);
      ++seen;
      if (sample.size() < first + most) continue;
      for (std::size_t i = 0; i < most / 2; ++i) sample[first + i].swap(sample[first + 2 * i + 1]);
      sample.resize(first + most / 2);
      stride *= 2;
    }
  }

  static bool precedes(std::string_view line, char mark, std::string_view others) {
    for (std::size_t i = line.find(mark); i < line.size() - 1; i = line.find(mark, i + 1)) {
      if (others.find(line[i + 1]) != npos) return true;
    }
    return false;
  }
};

/// How well a separator fits a sample of lines; greater is better.
auto separator_rank(const std::vector<std::string>& sample, char separator) {
  int rows = 0, single = 0;  // lines with at least two numbers, and with one
  int malformed = 0;
  std::set<std::size_t> widths, filled_widths;
  for (const std::string_view line : sample) {
    std::vector<Cell> cells;
    split_line(line, separator, cells);
    int numbers = 0;
    std::size_t filled = 0;
    for (const Cell& cell : cells) {
      numbers += cell.is_number() ? 1 : 0;
      malformed += cell.kind == Cell::Kind::malformed ? 1 : 0;
      filled += cell.text.empty() ? 0 : 1;
    }
    single += numbers == 1 ? 1 : 0;
    if (numbers < 2) continue;
    ++rows;
    widths.insert(cells.size());
    filled_widths.insert(filled);
  }
  // Tabs that are repeated to align the columns are better read as white space.
  const bool padded = separator == '\t' && widths.size() > 1 && filled_widths.size() == 1;
  return std::make_tuple(rows, rows == 0 ? single : 0, -malformed, !padded);
}

/// What the numbers of a table say about its decimal mark.
struct DecimalEvidence {
  struct Doubt {
    std::string number;
    std::size_t line = 0;
  };

  bool point = false, comma = false;  ///< some number can be read only with this mark
  bool any_comma = false;
  /// The first numbers that can be read with either, such as 1,234 and 1.234.
  Doubt doubtful_comma, doubtful_point;

  void add(const Cell& cell, std::size_t line) {
    if (!cell.is_number() || cell.text.find_first_of(".,") == npos) return;
    const bool has_comma = cell.text.find(',') != npos;
    any_comma = any_comma || has_comma;
    Doubt& doubt = has_comma ? doubtful_comma : doubtful_point;
    if (!has_comma && point && doubt.line != 0) return;
    const bool fits_point = !has_comma || cell_number(cell.text, Decimal::point).has_value();
    const bool fits_comma = cell_number(cell.text, Decimal::comma).has_value();
    point = point || !fits_comma;
    comma = comma || !fits_point;
    if (fits_point && fits_comma && doubt.line == 0) doubt = {std::string(cell.text), line};
  }
};

}  // namespace

const Cell& Row::cell(std::size_t column) const {
  static const Cell empty;
  return column < cells.size() ? cells[column] : empty;
}

std::size_t Row::numbers() const {
  return std::count_if(cells.begin(), cells.end(), [](const Cell& c) { return c.is_number(); });
}

std::size_t Row::width() const {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].text.empty()) --count;
  return count;
}

std::string Row::quoted() const { return quote(text::replaced(text::trimmed(text), "\t", " ")); }

std::unique_ptr<ByteStream> open_table(const std::filesystem::path& file) {
  return std::make_unique<ByteStream>(file, limits::table_bytes);
}

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  each_cell(line, separator, [&cells](std::string_view cell) { cells.emplace_back(cell); });
  return cells;
}

Table::Table(std::unique_ptr<ByteStream> bytes, std::optional<Decimal> decimal,
             const char* decimal_advice)
    : lines_(std::move(bytes)), decimal_(decimal) {
  const DialectSurvey survey(lines_);
  const auto is_worse = [&](char a, char b) {
    return separator_rank(survey.sample, a) < separator_rank(survey.sample, b);
  };
  separator_ = std::max({',', ';', '\t', '|', ' '}, is_worse);
  if (!decimal && survey.comma_in_number && (separator_ != ',' || survey.quoted_number)) {
    rewind();
    decimal_ = find_decimal(decimal_advice);
  }
  rewind();
}

std::optional<Decimal> Table::find_decimal(const std::string& advice) {
  DecimalEvidence marks;
  for (Row row; next(row);) {
    if (row.numbers() < 2) continue;
    for (const Cell& cell : row.cells) marks.add(cell, row.line);
  }
  if (!marks.any_comma || (marks.doubtful_comma.line == 0 && !marks.comma)) return std::nullopt;
  // A table with semicolons comes from where commas are decimal marks.
  const bool commas = marks.comma || (separator_ == ';' && !marks.point);
  DecimalEvidence::Doubt doubt = commas ? marks.doubtful_point : marks.doubtful_comma;
  if (marks.point && !commas) doubt = {};
  if (marks.point && commas && doubt.line == 0) doubt = marks.doubtful_comma;
  if (doubt.line == 0) return commas ? std::nullopt : std::optional(Decimal::point);
  fail_at(text::at_line(name(), doubt.line),
          "in {} the mark may be decimal or may group thousands; {}", quote(doubt.number), advice);
}

bool Table::skim(Row& row) {
  const auto is_filler = [this](char c) {
    return c == separator_ || c == '"' || text::is_space(c);
  };
  for (std::string_view line; lines_.next(line);) {
    row.text = line;
    row.content = row.text;
    row.comment = strip_comment_mark(row.content);
    const std::string_view filled = text::trimmed(row.content);
    const auto* first = std::find_if_not(filled.begin(), filled.end(), is_filler);
    if (first == filled.end()) continue;
    row.comment = row.comment || begins_comment(filled.substr(first - filled.begin()));
    row.file = &name();
    row.line = lines_.number();
    row.cells.clear();
    row.remark = {};
    return true;
  }
  return false;
}

void Table::split(Row& row) const {
  AKTIS_EXPECT(row.cells.empty());
  if (row.comment) return;
  row.remark = split_line(row.content, separator_, row.cells);
  if (!decimal_) return;
  for (Cell& cell : row.cells) {
    if (!cell.is_number() && cell.kind != Cell::Kind::malformed) continue;
    const std::optional<double> value = cell_number(cell.text, *decimal_);
    cell = {cell.text, value.value_or(0), value ? Cell::Kind::number : Cell::Kind::malformed,
            cell.text.back() == '%'};
  }
}

bool Table::next(Row& row) {
  if (!skim(row)) return false;
  split(row);
  return true;
}

std::string_view Table::cell_text(const Row& row, std::size_t column) const {
  std::string_view found;
  each_cell(row.content, separator_, [&](std::string_view cell) {
    if (column-- == 0) found = cell;
  });
  return found;
}

}  // namespace aktis
