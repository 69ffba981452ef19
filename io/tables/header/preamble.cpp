#include "io/tables/header/preamble.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// One way to split a line into labels.
struct LineSplit {
  Labels labels;
  bool separated;  ///< by punctuation; with mere spaces, a label may have been cut in two
  bool as_data;    ///< it is split as the data are
  std::size_t names = 0, units = 0, bare_units = 0;  ///< how many labels have these

  LineSplit(const std::vector<std::string>& cells, bool by_punctuation, bool like_data)
      : separated(by_punctuation), as_data(like_data) {
    for (const std::string& cell : cells) {
      const Label& label = labels.emplace_back(parse_label(cell));
      names += label.name.empty() ? 0 : 1;
      units += label.has_unit_text() ? 1 : 0;
      bare_units += label.is_bare_unit() ? 1 : 0;
    }
    while (!labels.empty() && labels.back().text.empty()) labels.pop_back();
  }

  bool is_row_of_units() const { return bare_units > 0 && bare_units >= names; }
};

/// The likeliest comes first.
std::vector<LineSplit> splits_of(std::string_view line, char separator) {
  // "# Columns: x y z" names three columns.
  const std::size_t colon = line.find_first_of(":=");
  if (colon != line.npos &&
      text::is_among(text::lower_case(text::trimmed(line.substr(0, colon))),
                     "columns cols fields format header unit units variables")) {
    line = text::trimmed(line.substr(colon + 1));
  }
  std::vector<LineSplit> splits;
  if (separator != ' ') splits.emplace_back(split_cells(line, separator), true, true);
  for (const char other : {'\t', ',', ';', '|'}) {
    if (other == separator || line.find(other) == line.npos) continue;
    splits.emplace_back(split_cells(line, other), other != '\t', false);
  }
  if (text::contains(line, "\""))
    splits.emplace_back(split_cells(line, ' '), false, separator == ' ');
  std::vector<std::string> apart = split_cells(text::replaced(line, "  ", "\t"), '\t');
  apart.erase(std::remove(apart.begin(), apart.end(), ""), apart.end());
  splits.emplace_back(apart, false, false);
  for (const auto& cells : split_at_spaces(line)) splits.emplace_back(cells, false, false);
  return splits;
}

/// How good a header a recognised split makes, or 0. It `fits` if it has a label for each column.
int header_rank(const LineSplit& split, bool comment, bool fits) {
  if (fits) return comment ? 4 : 6;
  if (split.separated || split.units == split.labels.size()) return comment ? 3 : 5;
  return !comment && split.units == 0 ? 2 : 0;
}

bool is_known_name(const Label& label) {
  return label.topic() != Topic::unknown || label.is("value n");
}

/// Whether a line that could also be a title, such as "by us", gives the columns' units.
bool lists_units(const LineSplit& split) {
  const Labels& labels = split.labels;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i].has_unit_text() || labels[i].name.empty()) continue;
    const bool owns_next =
        !split.separated && i + 1 < labels.size() && labels[i + 1].is_bare_unit();
    if (owns_next || !is_known_name(labels[i])) return false;
  }
  return split.is_row_of_units();
}

/// The line's labels if it is a row of units, or else none. One unit is enough for that if the line
/// is `in_table`: just above the data, and no comment.
Labels row_of_units(std::string_view line, char separator, std::size_t width, bool in_table) {
  for (LineSplit& split : splits_of(line, separator)) {
    const bool fits = split.labels.size() == width;
    const bool cells =
        in_table && split.labels.size() > 1 && (split.as_data || (separator == ' ' && fits));
    if (cells ? split.bare_units > 0 : fits && lists_units(split)) return std::move(split.labels);
  }
  return {};
}

}  // namespace

void Preamble::add(const Row& row) {
  const std::string_view content = row.content.substr(0, row.content.size() - row.remark.size());
  // A comment without letters or percent signs is only data that were commented out.
  const auto may_name = [](unsigned char c) { return c == '%' || c > '@'; };
  if (row.comment && std::none_of(content.begin(), content.end(), may_name)) return;
  if (lines_.size() == 10'000) {
    row.fail("the text before the data is longer than the limit of 10,000 lines");
  }
  const Line line{row.line, row.comment, std::string(row.remark)};
  if (!lines_.insert_or_assign(std::string(content), line).second || has_header_) return;
  for (const LineSplit& split : splits_of(content, table_->separator()))
    has_header_ |= is_header_(split.labels);
}

bool Preamble::read_until_data(Row& row) {
  while (table_->next(row)) {
    const std::size_t numbers = row.numbers();
    if ((numbers >= 3 && 2 * numbers > row.width()) || (numbers > 0 && has_header_)) return true;
    add(row);
  }
  return false;
}

Header Preamble::header(const Row* first, bool any_header) const {
  const std::size_t width = first != nullptr ? first->width() : 0;
  const char separator = table_->separator();
  std::map<std::size_t, const std::pair<const std::string, Line>*> in_order;
  Labels names;
  std::pair<int, std::size_t> best{0, 0};  // rank and line
  for (const auto& entry : lines_) {
    const auto& [content, line] = entry;
    in_order.emplace(line.number, &entry);
    // A caption such as "Reflectance (%) vs wavelength (nm)" does not give the order of columns.
    if (parse_label(content).has_word("vs versus against function")) continue;
    for (LineSplit& split : splits_of(content, separator)) {
      if (split.labels.empty() || split.is_row_of_units()) continue;
      const bool fits = first == nullptr || split.labels.size() == width;
      const bool fallback = any_header && fits && !line.comment && split.as_data;
      const int rank =
          is_header_(split.labels) ? header_rank(split, line.comment, fits) : (fallback ? 1 : 0);
      if (rank == 0 || std::pair(rank, line.number) <= best) continue;
      best = {rank, line.number};
      names = std::move(split.labels);
    }
  }
  Header header(table_->name());
  header.line = best.second;
  for (std::size_t i = 0; i < names.size(); ++i)
    header.add_label(i, names[i], text::at_line(header.file(), header.line));
  for (const auto& [number, entry] : in_order) {
    const auto& [content, line] = *entry;
    const std::string where = text::at_line(header.file(), number);
    header.add_note(line.remark, where);
    if (number == header.line) continue;
    const bool below = header.line != 0 && number > header.line && !line.comment;
    const bool in_table = below || (header.line == 0 && !line.comment && separator != ' ' &&
                                    number == in_order.rbegin()->first);
    const Labels units =
        row_of_units(content, separator, names.empty() ? width : names.size(), in_table);
    for (std::size_t i = 0; i < units.size(); ++i) {
      const bool as_parsed = !below || units[i].has_unit_text() || is_known_name(units[i]);
      header.add_label(i, as_parsed ? units[i] : parse_unit_label(units[i].text), where);
    }
    if (units.empty()) header.add_note(content, where);
    if (units.empty() && below && header.stray.empty()) header.stray = where;
  }
  if (first != nullptr) header.add_first_row(*first);
  return header;
}

bool Preamble::repeats(const Row& row, const Header& header) const {
  if (header.line == 0 || text::is_digit(row.content[0]) || row.content[0] == '-') return false;
  const auto found = lines_.find(std::string(row.content));
  return found != lines_.end() && found->second.number >= header.line;
}

void Preamble::read_data(Row& row, Header& header,
                         const std::function<void(const Row&)>& take) const {
  do {
    if (row.comment) header.add_late_note(row.content, row.line);
    if (row.comment || repeats(row, header)) continue;
    header.check_row(row);
    header.add_late_note(row.remark, row.line);
    take(row);
  } while (table_->next(row));
}

}  // namespace aktis
