#include "io/files/table.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include "core/error.hpp"
#include "io/files/text.hpp"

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
      if (!in_word && begins_comment(line.substr(i))) return i;
    }
  }
  return i;
}

std::string_view unquoted(std::string_view s) {
  s = text::trimmed(s);
  const bool quoted = s.size() >= 2 && (s[0] == '"' || s[0] == '\'') && s.back() == s[0];
  return quoted ? text::trimmed(s.substr(1, s.size() - 2)) : s;
}

void split(std::string_view line, char separator, std::vector<Cell>& cells) {
  for (;;) {
    if (separator == ' ') line = text::trimmed(line);
    if (separator == ' ' && (line.empty() || begins_comment(line))) return;
    const std::size_t end = cell_end(line, separator);
    cells.push_back(read_cell(unquoted(line.substr(0, end))));
    if (end == line.size() || begins_comment(line.substr(end))) return;
    line.remove_prefix(end + 1);
  }
}

/// Some hundred lines with digits, from all over the text.
std::vector<std::string_view> sample_lines(std::string_view content) {
  const std::size_t stride = std::count(content.begin(), content.end(), '\n') / 200 + 1;
  std::vector<std::string_view> sample;
  text::Lines lines(content);
  std::size_t seen = 0;
  for (std::string_view line; lines.next(line);) {
    if (strip_comment_mark(line) || std::none_of(line.begin(), line.end(), text::is_digit))
      continue;
    if (seen < 20 || seen % stride == 0) sample.push_back(line);
    ++seen;
  }
  return sample;
}

/// How well a separator fits.
struct Fit {
  int rows = 0;         ///< with two numbers or more
  int malformed = 0;    ///< cells
  bool padded = false;  ///< separators are repeated to align the columns

  Fit(const std::vector<std::string_view>& sample, char separator) {
    std::set<std::size_t> widths;
    std::set<std::size_t> filled_widths;
    std::vector<Cell> cells;
    for (const std::string_view line : sample) {
      cells.clear();
      split(line, separator, cells);
      int numbers = 0;
      std::size_t filled = 0;
      for (const Cell& cell : cells) {
        numbers += cell.is_number() ? 1 : 0;
        malformed += cell.kind == Cell::Kind::malformed ? 1 : 0;
        filled += cell.text.empty() ? 0 : 1;
      }
      if (numbers < 2) continue;
      ++rows;
      widths.insert(cells.size());
      filled_widths.insert(filled);
    }
    padded = separator == '\t' && widths.size() > 1 && filled_widths.size() == 1;
  }

  auto rank() const { return std::make_tuple(rows, -malformed, !padded); }
};

char find_separator(std::string_view content) {
  const std::vector<std::string_view> sample = sample_lines(content);
  char best = ',';
  Fit best_fit(sample, best);
  for (const char separator : {';', '\t', '|', ' '}) {
    const Fit fit(sample, separator);
    if (fit.rank() <= best_fit.rank()) continue;
    best = separator;
    best_fit = fit;
  }
  return best;
}

/// What the numbers of a table say about its decimal mark.
struct Marks {
  bool point = false, comma = false;  ///< some number can be read only with this mark
  /// The first numbers that can be read with either, such as 1,234 and 1.234, and their lines.
  std::pair<const Cell*, std::size_t> doubtful_comma{}, doubtful_point{};

  void add(const Cell& cell, std::size_t line) {
    if (!cell.is_number() || cell.text.find_first_of(".,") == npos) return;
    const bool fits_point = cell_number(cell.text, Decimal::point).has_value();
    const bool fits_comma = cell_number(cell.text, Decimal::comma).has_value();
    point = point || !fits_comma;
    comma = comma || !fits_point;
    auto& doubtful = cell.text.find(',') != npos ? doubtful_comma : doubtful_point;
    if (fits_point && fits_comma && doubtful.first == nullptr) doubtful = {&cell, line};
  }
};

std::string known_unit(std::string unit) {
  constexpr std::array<std::pair<const char*, const char*>, 7> spellings{
      {{"\xC2\xB5", "u"},
       {"\xCE\xBC", "u"},
       {"\xB5", "u"},
       {"^", ""},
       {"\xE2\x81\xBB\xC2\xB9", "-1"},
       {" ", ""},
       {"%", "percent"}}};
  for (const auto& [from, to] : spellings) unit = text::replaced(unit, from, to);
  if (text::ends_with(unit, "-1")) unit = "1/" + unit.substr(0, unit.size() - 2);
  if (text::starts_with(unit, "/")) unit = "1" + unit;
  if (unit == "mic" || unit == "micron" || unit == "microns") return "um";
  if (unit == "\xC3\x85" || unit == "\xE2\x84\xAB" || unit == "angstroms") return "angstrom";
  constexpr std::array known{"nm",   "um",   "mm",   "cm",   "m",   "km",   "inch",    "ev",
                             "1/nm", "1/um", "1/mm", "1/cm", "1/m", "1/km", "percent", "angstrom"};
  return std::find(known.begin(), known.end(), unit) != known.end() ? unit : "";
}

}  // namespace

Table::Table(std::string_view content, const std::string& name, std::optional<Decimal> decimal,
             const std::string& decimal_advice)
    : separator_(find_separator(content)) {
  if (separator_ != ' ') {
    const auto ends_cell = [this](char c) { return c == separator_ || c == '\n'; };
    cells_.reserve(std::min<std::size_t>(
        std::count_if(content.begin(), content.end(), ends_cell) + 1, content.size() / 2));
  }
  text::Lines lines(content);
  for (std::string_view line; lines.next(line);) {
    Row row{lines.number(), text::trimmed(line), strip_comment_mark(line), cells_.size(), 0};
    split(line, separator_, cells_);
    const auto first = cells_.begin() + static_cast<std::ptrdiff_t>(row.first);
    if (std::all_of(first, cells_.end(), [](const Cell& cell) { return cell.text.empty(); })) {
      cells_.erase(first, cells_.end());
    } else {
      row.size = cells_.size() - row.first;
      rows_.push_back(row);
    }
  }
  settle_commas(name, decimal, decimal_advice);
}

void Table::settle_commas(const std::string& name, std::optional<Decimal> decimal,
                          const std::string& advice) {
  if (!decimal) {
    const auto has_comma = [](const Cell& cell) {
      return cell.is_number() && cell.text.find(',') != npos;
    };
    if (std::none_of(cells_.begin(), cells_.end(), has_comma)) return;
    Marks marks;
    for (const Row& row : rows_) {
      if (row.comment || numbers(row) < 2) continue;
      for (std::size_t i = 0; i < row.size; ++i) marks.add(cell(row, i), row.line);
    }
    if (marks.doubtful_comma.first == nullptr && !marks.comma) return;
    // A table with semicolons comes from where commas are decimal marks.
    const bool commas = marks.comma || (separator_ == ';' && !marks.point);
    auto doubt = commas ? marks.doubtful_point : marks.doubtful_comma;
    if (marks.point && !commas) doubt = {};
    if (marks.point && commas && doubt.first == nullptr) doubt = marks.doubtful_comma;
    if (doubt.first != nullptr) {
      throw InputError(text::at_line(name, doubt.second),
                       "in " + text::excerpt(doubt.first->text) +
                           " the mark may be decimal or may group thousands; " + advice);
    }
    if (commas) return;  // as read_cell took them
    decimal = Decimal::point;
  }
  for (Cell& cell : cells_) {
    if (!cell.is_number() && cell.kind != Cell::Kind::malformed) continue;
    const std::optional<double> value = cell_number(cell.text, *decimal);
    cell = {cell.text, value.value_or(0), value ? Cell::Kind::number : Cell::Kind::malformed,
            cell.text.back() == '%'};
  }
}

const Cell& Table::cell(const Row& row, std::size_t column) const {
  static const Cell empty;
  return column < row.size ? cells_[row.first + column] : empty;
}

std::size_t Table::numbers(const Row& row) const {
  const Cell* const first = &cells_[row.first];
  return std::count_if(first, first + row.size, [](const Cell& cell) { return cell.is_number(); });
}

std::vector<std::string> Table::labels(const Row& row) const {
  std::vector<std::string> result;
  for (std::size_t i = 0; i < row.size; ++i) {
    const std::string_view label = cell(row, i).text;
    const bool is_unit = text::starts_with(label, "(") || text::starts_with(label, "[");
    if (separator_ == ' ' && is_unit && !result.empty() &&
        result.back().find_first_of("([") == npos) {
      result.back().append(" ").append(label);
    } else {
      result.emplace_back(label);
    }
  }
  return result;
}

Label split_label(std::string_view label) {
  const std::string s = text::lower_case(label);
  const auto part = [&s](std::size_t first, std::size_t last) {
    return std::string(text::trimmed(std::string_view(s).substr(first, last - first)));
  };
  if (const std::size_t open = s.find_last_of("(["); open != npos) {
    const std::string unit = known_unit(part(open + 1, s.find_first_of(")]", open)));
    if (!unit.empty()) return {part(0, open), unit};
  }
  if (s.find('%') != npos) return {text::replaced(s, "%", ""), "percent"};
  if (const std::string unit = known_unit(s); !unit.empty()) return {"", unit};
  if (const std::size_t gap = s.find_last_of(" _"); gap != npos) {
    const std::string name = part(0, gap);
    const bool per = text::ends_with(name, "per") || text::ends_with(name, "inv");
    const std::string unit = known_unit((per ? "1/" : "") + part(gap + 1, npos));
    if (!unit.empty()) return {name, unit};
  }
  if (const std::size_t slash = s.rfind('/'); slash != npos) {
    const std::string unit = known_unit(part(slash + 1, npos));
    if (!unit.empty()) return {part(0, slash), unit};
  }
  return {s, ""};
}

}  // namespace aktis
