#include "io/tables/header/preamble.hpp"

#include <algorithm>
#include <tuple>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

using Labels = std::vector<Label>;

constexpr std::size_t most_lines = 10000;

/// One way to split a line into labels.
struct Reading {
  Labels labels;
  bool separated;  ///< by a sign; with mere spaces, a label may have been cut in two
  bool as_data;    ///< it is split as the data are
};

Labels labels_of(const std::vector<std::string>& cells) {
  Labels labels;
  for (const std::string& cell : cells) labels.push_back(parse_label(cell));
  while (!labels.empty() && labels.back().text.empty()) labels.pop_back();
  return labels;
}

/// "# Columns: x y z" names three columns.
std::string_view without_lead(std::string_view line) {
  const std::size_t colon = line.find_first_of(":=");
  const std::string lead = text::lower_case(text::trimmed(line.substr(0, colon)));
  const bool has_lead = is_among(lead, "columns cols fields format header unit units variables");
  return colon != line.npos && has_lead ? text::trimmed(line.substr(colon + 1)) : line;
}

/// The likeliest first.
std::vector<Reading> readings_of(std::string_view line, char separator) {
  line = without_lead(line);
  std::vector<Reading> readings;
  if (separator != ' ') readings.push_back({labels_of(split_cells(line, separator)), true, true});
  for (const char other : {'\t', ',', ';', '|'}) {
    if (other == separator || line.find(other) == line.npos) continue;
    readings.push_back({labels_of(split_cells(line, other)), other != '\t', false});
  }
  if (line.find('"') != line.npos)
    readings.push_back({labels_of(split_cells(line, ' ')), false, separator == ' '});
  std::vector<std::string> apart = split_cells(text::replaced(line, "  ", "\t"), '\t');
  apart.erase(std::remove(apart.begin(), apart.end(), ""), apart.end());
  readings.push_back({labels_of(apart), false, false});
  for (const std::vector<std::string>& cells : spaced_labels(line)) {
    readings.push_back({labels_of(cells), false, false});
  }
  return readings;
}

bool is_bare(const Label& label) { return label.name.empty() && !label.unit_text.empty(); }

/// Whether at least half of the labels are units without a name.
bool is_row_of_units(const Labels& labels) {
  const auto names = std::count_if(labels.begin(), labels.end(),
                                   [](const Label& label) { return !label.name.empty(); });
  const auto units = std::count_if(labels.begin(), labels.end(), is_bare);
  return units > 0 && units >= names;
}

bool has_unit(const Label& label) { return !label.unit_text.empty(); }

/// "Reflectance (%) vs wavelength (nm)" does not give the order of the columns.
bool is_caption(std::string_view line) {
  return parse_label(line).has_word("vs versus against function");
}

/// How well a reading does as the header; 0 if not at all.
int rank_of(const Reading& reading, bool comment, std::size_t width, const Recognizer& recognizer,
            bool any_header) {
  const Labels& labels = reading.labels;
  if (labels.empty() || is_row_of_units(labels)) return 0;
  const bool fits = labels.size() == width;
  if (!recognizer(labels)) return any_header && fits && !comment && reading.as_data ? 1 : 0;
  if (fits) return comment ? 4 : 6;
  if (reading.separated || std::all_of(labels.begin(), labels.end(), has_unit))
    return comment ? 3 : 5;
  return !comment && std::none_of(labels.begin(), labels.end(), has_unit) ? 2 : 0;
}

bool is_known_name(const Label& label) {
  return label.subject() != Topic::unknown || is_among(label.name, "value n");
}

/// Whether a line that may as well be a title, such as "by us", gives the columns' units.
bool lists_units(const Reading& reading) {
  const Labels& labels = reading.labels;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (has_unit(labels[i]) || labels[i].name.empty()) continue;
    const bool owns_next = !reading.separated && i + 1 < labels.size() && is_bare(labels[i + 1]);
    if (owns_next || !is_known_name(labels[i])) return false;
  }
  return is_row_of_units(labels);
}

/// A row of cells `in_table`, just above the data, needs only one unit to be a row of units.
std::optional<Labels> units_in(std::string_view line, char separator, std::size_t width,
                               bool in_table) {
  for (Reading& reading : readings_of(line, separator)) {
    const Labels& labels = reading.labels;
    const bool cells = in_table && labels.size() > 1 &&
                       (reading.as_data || (separator == ' ' && labels.size() == width));
    if (cells ? std::any_of(labels.begin(), labels.end(), is_bare)
              : labels.size() == width && lists_units(reading)) {
      return std::move(reading.labels);
    }
  }
  return std::nullopt;
}

void add_units(Header& header, const Labels& labels, const std::string& where, bool below_names) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Label& label = labels[i];
    const bool is_name = !below_names || has_unit(label) || is_known_name(label);
    header.add_label(i, is_name ? label : parse_unit_label(label.text), where);
  }
}

}  // namespace

Preamble::Preamble(Table& table, Recognizer recognizer)
    : table_(&table), recognizer_(std::move(recognizer)) {}

void Preamble::add(const Row& row) {
  const std::string_view content = row.content.substr(0, row.content.size() - row.remark.size());
  const auto may_name = [](char c) {
    return c == '%' || c > '@' || static_cast<signed char>(c) < 0;
  };
  // Data that are commented out say nothing.
  if (row.comment && std::none_of(content.begin(), content.end(), may_name)) return;
  const Line line{row.line, row.comment, std::string(row.remark)};
  if (lines_.size() == most_lines) {
    throw InputError(text::at_line(table_->name(), row.line),
                     "the text before the data is longer than the limit of 10,000 lines");
  }
  if (!lines_.insert_or_assign(std::string(content), line).second || has_header_) return;
  for (const Reading& reading : readings_of(content, table_->separator())) {
    has_header_ = has_header_ || recognizer_(reading.labels);
  }
}

bool Preamble::read_until_data(Row& row, std::size_t least_numbers) {
  while (table_->next(row)) {
    const std::size_t numbers = row.numbers();
    const bool mostly = numbers >= least_numbers && 2 * numbers > row.width();
    if (mostly || (numbers > 0 && has_header_)) return true;
    add(row);
  }
  return false;
}

bool Preamble::repeats(const Row& row, const Header& header) const {
  const auto may_begin_number = [](char c) { return text::is_digit(c) || c == '-'; };
  if (header.line == 0 || may_begin_number(row.content[0])) return false;
  const auto found = lines_.find(std::string(row.content));
  return found != lines_.end() && found->second.number >= header.line;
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
    if (is_caption(content)) continue;
    for (Reading& reading : readings_of(content, separator)) {
      const std::pair rank{
          rank_of(reading, line.comment, first != nullptr ? width : reading.labels.size(),
                  recognizer_, any_header),
          line.number};
      if (rank.first == 0 || rank <= best) continue;
      best = rank;
      names = std::move(reading.labels);
    }
  }
  Header header(table_->name());
  const auto where = [this](std::size_t line) { return text::at_line(table_->name(), line); };
  for (std::size_t i = 0; i < names.size(); ++i) header.add_label(i, names[i], where(best.second));
  header.line = best.second;
  for (const auto& [number, entry] : in_order) {
    const auto& [content, line] = *entry;
    header.add_note(line.remark, where(number));
    if (number == header.line) continue;
    const bool below = header.line != 0 && number > header.line && !line.comment;
    const bool in_table = below || (header.line == 0 && !line.comment && separator != ' ' &&
                                    number == in_order.rbegin()->first);
    if (const auto units =
            units_in(content, separator, names.empty() ? width : names.size(), in_table)) {
      add_units(header, *units, where(number), below);
      continue;
    }
    header.add_note(content, where(number));
    if (below && header.stray.empty()) header.stray = where(number);
  }
  if (first != nullptr) header.add_first_row(*first);
  return header;
}

}  // namespace aktis
