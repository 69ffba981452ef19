#include <algorithm>
#include <cmath>
#include <map>

#include "io/sources/column_file.hpp"
#include "io/tables/header/preamble.hpp"
#include "io/text/fail_at.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

bool is_source_header(const Labels& labels) {
  return labels.size() >= 3 && std::any_of(labels.begin(), labels.end(), [](const Label& label) {
           const std::string first = label.name.substr(0, label.name.find('_'));
           return first == "x" || first == "x0";
         });
}

/// Holds only the rows that were asked for last, and reads the text again where needed.
class TextColumns final : public ColumnFile {
 public:
  explicit TextColumns(std::unique_ptr<ByteStream> bytes)
      : table_(std::move(bytes)), preamble_(table_, is_source_header) {
    name = table_.name();
    const bool has_data = preamble_.read_until_data(row_);
    first_line_ = has_data ? row_.line : SIZE_MAX;
    const auto own = std::make_shared<Header>(preamble_.header(has_data ? &row_ : nullptr, false));
    header = own;
    for (const auto& [content, line] : preamble_.lines()) {
      if (line.comment) read_statement(content, line.number);
    }
    if (header->line == 0) {
      throw InputError(name, "it needs a header that names its columns, with x or x0 among them");
    }
    header->refuse_stray_row();
    for (table_.rewind(); skim();) {
      if (row_.comment && row_.line > first_line_) own->add_late_note(row_.content, row_.line);
    }
    rows = passed_;
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const std::string label = quote(header->label(column).text);
    if (width != 1) throw InputError(name, label + " needs one column for each axis");
    if (first != first_ || batch_.empty() || count != batch_[0].values.size())
      load_batch(first, count);
    const ColumnBatch& batch = batch_[column];
    if (batch.bad_line != 0) {
      fail_at(text::at_line(name, batch.bad_line), "{} must be a number, but is {}", label,
              quote(batch.bad_text));
    }
    return batch.values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override {
    std::map<std::string, double, std::less<>> known{{"", NAN}};
    std::vector<double> indices(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      const std::string_view word = table_.cell_text(seek(i), column);
      auto found = known.find(word);
      if (found == known.end()) {
        found = known.emplace(word, static_cast<double>(names.size())).first;
        names.emplace_back(word);
      }
      indices[i] = found->second;
    }
    return indices;
  }

  std::string place(std::size_t row) const override { return seek(row).where(); }

 private:
  struct ColumnBatch {
    std::vector<double> values;
    std::size_t bad_line = 0;  ///< of the first cell that is neither a number nor missing
    std::string bad_text;
  };

  /// Reads the next row into row_, and counts it if it holds data. False after the last.
  bool skim() const {
    if (!table_.skim(row_)) return false;
    if (row_.line >= first_line_ && !row_.comment && !preamble_.repeats(row_, *header)) ++passed_;
    return true;
  }

  /// Leaves the row of data with this number in row_, not yet split.
  Row& seek(std::size_t number) const {
    if (number < passed_) {
      table_.rewind();
      passed_ = 0;
    }
    while (passed_ <= number) {
      if (!skim()) throw InputError(name, "it changed while it was being read");
    }
    return row_;
  }

  /// Reads a comment such as "# events: 10".
  void read_statement(std::string_view comment, std::size_t line) {
    const std::size_t colon = comment.find(':');
    if (colon == std::string_view::npos || line == header->line) return;
    const std::string_view key = text::trimmed(comment.substr(0, colon));
    const bool is_format = text::is_word(key, "format");
    if (!is_format && !text::is_word(key, "events")) return;
    const std::string_view rest = comment.substr(colon + 1);
    const auto value = text::to_number(text::trimmed(rest.substr(0, rest.find_first_of(",;|"))));
    if (!value || *value < 0 || *value > 1e18 || *value != std::floor(*value)) {
      fail_at(text::at_line(name, line), "{} must be a whole number", key);
    }
    (is_format ? format : events) = static_cast<std::uint64_t>(*value);
  }

  void load_batch(std::size_t first, std::size_t count) const {
    first_ = first;
    batch_.assign(header->width(), {});
    for (std::size_t i = 0; i < count; ++i) {
      Row& row = seek(first + i);
      table_.split(row);
      if (row.cells.size() < batch_.size() || row.width() > batch_.size()) {
        fail_at(row.where(), "the row has {}, but the header has {}",
                counted(row.cells.size(), "cell"), batch_.size());
      }
      header->check_row(row);
      for (std::size_t k = 0; k < batch_.size(); ++k) {
        const Cell& cell = row.cells[k];
        ColumnBatch& batch = batch_[k];
        batch.values.push_back(cell.is_number() ? cell.value : NAN);
        if (batch.bad_line != 0 || cell.is_missing() || (cell.is_number() && !cell.percent))
          continue;
        batch.bad_line = row.line;
        batch.bad_text = cell.text;
      }
    }
  }

  mutable Table table_;
  Preamble preamble_;
  std::size_t first_line_ = 0;  ///< of the data
  mutable Row row_;
  mutable std::size_t passed_ = 0;  ///< the rows of data that were read since the last rewind
  mutable std::size_t first_ = 0;
  mutable std::vector<ColumnBatch> batch_;  ///< by column
};

}  // namespace

std::unique_ptr<ColumnFile> text_columns(std::unique_ptr<ByteStream> bytes) {
  return std::make_unique<TextColumns>(std::move(bytes));
}

}  // namespace aktis
