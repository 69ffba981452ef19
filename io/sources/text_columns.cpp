#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/format.hpp"
#include "io/sources/column_file.hpp"
#include "io/tables/header/preamble.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

bool names_light(const std::vector<Label>& labels) {
  return labels.size() >= 3 && std::any_of(labels.begin(), labels.end(), [](const Label& label) {
           const std::string first = label.name.substr(0, label.name.find('_'));
           return first == "x" || first == "x0";
         });
}

/// Goes through the rows of data, as often as it is asked to.
class DataRows {
 public:
  explicit DataRows(std::unique_ptr<ByteStream> bytes)
      : lines_(std::move(bytes)),
        table(lines_, std::nullopt, "write numbers with decimal points and no grouping"),
        heading(table, names_light) {
    const bool has_data = heading.read_until_data(row);
    first_line_ = has_data ? row.line : SIZE_MAX;
    header = std::make_shared<Header>(heading.header(has_data ? &row : nullptr, false));
  }

  /// Reads all rows, and gives the header the comments among them.
  std::size_t count() {
    for (rewind(); table.skim(row);) {
      if (row.comment && row.line > first_line_) {
        header->add_late_note(row.content, text::at_line(table.name(), row.line));
      }
      passed_ += is_data() ? 1 : 0;
    }
    return passed_;
  }

  /// Leaves the row of this number in `row`, not yet split.
  void seek(std::size_t number) {
    if (number < passed_) rewind();
    while (passed_ <= number) {
      if (!table.skim(row)) throw InputError(table.name(), "it changed while it was being read");
      passed_ += is_data() ? 1 : 0;
    }
  }

 private:
  void rewind() {
    table.rewind();
    passed_ = 0;
  }
  bool is_data() const {
    return row.line >= first_line_ && !row.comment && !heading.repeats(row, *header);
  }

  LineReader lines_;
  std::size_t first_line_ = 0, passed_ = 0;

 public:
  Table table;
  Preamble heading;
  std::shared_ptr<Header> header;
  Row row;
};

/// Holds only the rows that were asked for last.
class TextColumns final : public ColumnFile {
 public:
  explicit TextColumns(std::unique_ptr<ByteStream> bytes) : data_(std::move(bytes)) {
    name = data_.table.name();
    header = data_.header;
    for (const auto& [content, line] : data_.heading.lines()) {
      if (line.comment) read_statement(content, line.number);
    }
    if (header->line == 0) {
      throw InputError(name, "it needs a header that names its columns, with x or x0 among them");
    }
    header->refuse_stray_row();
    rows = data_.count();
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const std::string label = text::excerpt(header->label(column).text);
    if (width != 1) throw InputError(name, label + " needs one column for each axis");
    if (first != first_ || held_.empty() || count != held_[0].values.size()) hold(first, count);
    const Held& held = held_[column];
    if (held.bad_line != 0) {
      throw InputError(text::at_line(name, held.bad_line),
                       label + " must be a number, but is " + text::excerpt(held.bad_text));
    }
    return held.values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override {
    std::map<std::string, double, std::less<>> known{{"", NAN}};
    std::vector<double> places(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      data_.seek(i);
      const std::string_view word = data_.table.cell_text(data_.row, column);
      auto found = known.find(word);
      if (found == known.end()) {
        found = known.emplace(word, static_cast<double>(names.size())).first;
        names.emplace_back(word);
      }
      places[i] = found->second;
    }
    return places;
  }

  std::string place(std::size_t row) const override {
    data_.seek(row);
    return text::at_line(name, data_.row.line);
  }

 private:
  struct Held {
    std::vector<double> values;
    std::size_t bad_line = 0;  ///< of the first cell that is neither a number nor missing
    std::string bad_text;
  };

  /// A comment such as "# events: 10".
  void read_statement(std::string_view comment, std::size_t line) {
    const std::size_t colon = comment.find(':');
    if (colon == std::string_view::npos || line == header->line) return;
    const std::string_view key = text::trimmed(comment.substr(0, colon));
    const bool is_format = text::is_word(key, "format");
    if (!is_format && !text::is_word(key, "events")) return;
    const std::string_view rest = comment.substr(colon + 1);
    const auto value = text::to_number(text::trimmed(rest.substr(0, rest.find_first_of(",;|"))));
    if (!value || *value < 0 || *value > 1e18 || *value != std::floor(*value)) {
      throw InputError(text::at_line(name, line), std::string(key) + " must be a whole number");
    }
    (is_format ? format : events) = static_cast<std::uint64_t>(*value);
  }

  void hold(std::size_t first, std::size_t count) const {
    first_ = first;
    held_.resize(header->width());
    for (Held& held : held_) {
      held.values.clear();
      held.bad_line = 0;
    }
    Row& row = data_.row;
    for (std::size_t i = 0; i < count; ++i) {
      data_.seek(first + i);
      data_.table.split(row);
      check(row);
      for (std::size_t k = 0; k < held_.size(); ++k) {
        const Cell& cell = row.cells[k];
        Held& held = held_[k];
        held.values.push_back(cell.is_number() ? cell.value : NAN);
        if (held.bad_line != 0 || cell.is_missing() || (cell.is_number() && !cell.percent))
          continue;
        held.bad_line = row.line;
        held.bad_text = cell.text;
      }
    }
  }

  void check(const Row& row) const {
    if (row.cells.size() < held_.size() || row.width() > held_.size()) {
      throw InputError(text::at_line(name, row.line),
                       "the row has " + counted(row.cells.size(), "cell") +
                           ", but the header has " + std::to_string(held_.size()));
    }
    header->check_row(row);
  }

  mutable DataRows data_;
  mutable std::size_t first_ = 0;
  mutable std::vector<Held> held_;  ///< by column
};

}  // namespace

std::unique_ptr<ColumnFile> text_columns(std::unique_ptr<ByteStream> bytes) {
  return std::make_unique<TextColumns>(std::move(bytes));
}

}  // namespace aktis
