#include <algorithm>
#include <cmath>
#include <map>

#include "io/files/table.hpp"
#include "io/files/text.hpp"
#include "io/light/column_file.hpp"

namespace aktis {
namespace {

class TextColumns final : public ColumnFile {
 public:
  TextColumns(std::string text, const std::string& file)
      : text_(std::move(text)),
        table_(text_, file, std::nullopt, "write numbers with decimal points and no grouping") {
    name = file;
    const Row* header = nullptr;
    for (const Row& row : table_.rows()) {
      if (data_.empty() && (row.comment || table_.numbers(row) < 3)) {
        if (row.comment) read_statement(row);
        if (is_header(row) && (header == nullptr || header->comment || !row.comment)) {
          header = &row;
        } else if (header != nullptr && !header->comment && !row.comment) {
          data_.push_back(&row);
        }
      } else if (!row.comment && (header == nullptr || row.text != header->text)) {
        data_.push_back(&row);
      }
    }
    if (header == nullptr) {
      throw InputError(name, "it needs a header that names its columns, with x or x0 among them");
    }
    for (std::string& label : table_.labels(*header)) headings.push_back({std::move(label), ""});
    read_units();
    rows = data_.size();
    for (std::size_t i = 0; i < rows; ++i) check_width(i);
  }

  std::vector<double> read(std::size_t column, std::size_t width, std::size_t first,
                           std::size_t count) const override {
    const std::string label = text::excerpt(headings[column].label);
    if (width != 1) throw InputError(name, label + " needs one column for each axis");
    std::vector<double> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Cell& cell = table_.cell(*data_[first + i], column);
      if (!cell.is_missing() && (!cell.is_number() || cell.percent)) {
        throw InputError(place(first + i),
                         label + " must be a number, but is " + text::excerpt(cell.text));
      }
      values[i] = cell.is_number() ? cell.value : NAN;
    }
    return values;
  }

  std::vector<double> read_names(std::size_t column,
                                 std::vector<std::string>& names) const override {
    std::map<std::string_view, double> known;
    std::vector<double> places;
    for (const Row* row : data_) {
      const std::string_view word = table_.cell(*row, column).text;
      if (!word.empty() && known.try_emplace(word, static_cast<double>(names.size())).second) {
        names.emplace_back(word);
      }
      places.push_back(word.empty() ? NAN : known[word]);
    }
    return places;
  }

  std::string place(std::size_t row) const override {
    return text::at_line(name, data_[row]->line);
  }

 private:
  bool is_header(const Row& row) const {
    const std::vector<std::string> labels = table_.labels(row);
    return labels.size() >= 3 &&
           std::any_of(labels.begin(), labels.end(), [](const std::string& label) {
             const std::string first =
                 text::lower_case(label.substr(0, label.find_first_of(" _([/")));
             return first == "x" || first == "x0";
           });
  }

  /// A comment such as "# events: 10".
  void read_statement(const Row& row) {
    const std::size_t colon = row.text.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view key = text::trimmed(row.text.substr(1, colon - 1));
    const bool is_format = text::is_word(key, "format");
    if (!is_format && !text::is_word(key, "events")) return;
    const std::string_view rest = row.text.substr(colon + 1);
    const auto value = text::to_number(text::trimmed(rest.substr(0, rest.find_first_of(",;|"))));
    if (!value || *value < 0 || *value > 1e18 || *value != std::floor(*value)) {
      throw InputError(text::at_line(name, row.line), std::string(key) + " must be a whole number");
    }
    (is_format ? format : events) = static_cast<std::uint64_t>(*value);
  }

  /// A row without any digit, just below the header, holds the units.
  void read_units() {
    if (data_.empty()) return;
    const Row& row = *data_.front();
    if (std::any_of(row.text.begin(), row.text.end(), text::is_digit)) return;
    for (std::size_t i = 0; i < headings.size(); ++i) {
      const Cell& cell = table_.cell(row, i);
      if (!cell.is_missing()) headings[i].unit = cell.text;
    }
    data_.erase(data_.begin());
  }

  void check_width(std::size_t i) const {
    const Row& row = *data_[i];
    const auto is_filled = [&](std::size_t column) {
      return column < row.size ? !table_.cell(row, column).text.empty()
                               : !headings[column].label.empty();
    };
    for (std::size_t k = std::min(row.size, headings.size());
         k < std::max(row.size, headings.size()); ++k) {
      if (!is_filled(k)) continue;
      throw InputError(place(i), "the row has " + text::counted(row.size, "cell") +
                                     ", but the header has " + std::to_string(headings.size()));
    }
  }

  std::string text_;
  Table table_;
  std::vector<const Row*> data_;
};

}  // namespace

std::unique_ptr<ColumnFile> text_columns(std::string text, const std::string& name) {
  return std::make_unique<TextColumns>(std::move(text), name);
}

}  // namespace aktis
