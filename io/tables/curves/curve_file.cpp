#include "io/tables/curves/curve_file.hpp"

#include <algorithm>

#include "io/tables/curves/curve_reading.hpp"
#include "io/tables/header/preamble.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

using text::at_line;

/// The first two columns that are not wholly empty.
CurveColumns default_columns(Table& table) {
  std::vector<bool> used(2);
  for (Row row; !(used[0] && used[1]) && table.next(row);) {
    if (row.numbers() < 2) continue;
    used.resize(std::max(used.size(), row.cells.size()));
    for (std::size_t i = 0; i < row.cells.size(); ++i)
      used[i] = used[i] || !row.cells[i].text.empty();
  }
  const auto x = std::find(used.begin(), used.end(), true);
  if (x == used.end()) return {0, 1};
  return {static_cast<std::size_t>(x - used.begin()),
          static_cast<std::size_t>(std::find(x + 1, used.end(), true) - used.begin())};
}

/// Finds rows such as 400,1,33 among shorter ones: a number may have been split in two.
class RowSizes {
 public:
  /// `row` is the one just above the data.
  void set_header(const Row& row) { header_ = {row.cells.size(), row.line}; }

  void add(const Row& row) {
    if (shortest_.line == 0 || row.cells.size() < shortest_.cells) {
      shortest_ = {row.cells.size(), row.line};
      has_comma_ = row.text.find(',') != std::string::npos;
    }
    for (std::size_t i = used_cells_; i < row.cells.size(); ++i) {
      if (!row.cells[i].is_number()) continue;
      used_cells_ = i + 1;
      longest_ = {row.cells.size(), row.line};
      longest_text_ = row.quoted();
    }
  }

  void require_even(const std::string& name) const {
    const bool by_header = has_comma_ && header_.cells >= 2 && header_.cells < shortest_.cells;
    const Size& least = by_header ? header_ : shortest_;
    if (used_cells_ <= least.cells) return;
    fail_at(at_line(name, longest_.line),
            "{} has {}, but line {} has {}; if no comma or space has split a "
            R"(number, set "columns")",
            longest_text_, counted(longest_.cells, "cell"), least.line, least.cells);
  }

 private:
  struct Size {
    std::size_t cells = 0, line = 0;
  };

  Size header_, shortest_, longest_;
  std::size_t used_cells_ = 0;  ///< cells up to the last number of any row
  bool has_comma_ = false;
  std::string longest_text_;
};

class CurveReader {
 public:
  CurveReader(std::unique_ptr<ByteStream> bytes, const CurveFormat& format, Quantity quantity,
              Warnings& warnings)
      : name_(bytes->name()),
        format_(format),
        quantity_(quantity),
        warnings_(warnings),
        table_(std::move(bytes), format.decimal, R"(set "decimal" to "point" or "comma")"),
        columns_(format.columns ? *format.columns : default_columns(table_)) {
    if (columns_[0] == columns_[1]) throw InputError(name_, "\"columns\" names one column twice");
  }

  Curve read() {
    const CurveBlock block = find_block(table_, columns_, format_.block, warnings_);
    table_.rewind();
    Row row;
    std::optional<Header> first_block;
    if (block.after > 0) first_block = read_header(row);
    while (row.line < block.after && table_.skim(row)) continue;
    Header header = read_header(row);
    const bool wide = row.numbers() > 2;
    const auto where = [this](std::size_t line) { return at_line(name_, line); };
    CurvePoints input{read_points(block, row, header), name_, where, where, !format_.axis};
    const CurveHeader stated{
        header, first_block ? &*first_block : nullptr, columns_, wide, format_, quantity_};
    if (!format_.columns && table_.splits_numbers()) sizes_.require_even(name_);
    if (!format_.columns) stated.check_default_columns();
    const auto axis = stated.axis_unit(warnings_);
    const auto unit = has_percent_signs() ? units::percent : stated.value_unit(warnings_);
    stated.convert_spectrum(input.points, axis, warnings_);
    return make_curve(std::move(input), axis, unit, quantity_, warnings_);
  }

 private:
  /// Reads up to the next point, which it leaves in `row`.
  Header read_header(Row& row) {
    Preamble preamble(table_,
                      [this](const auto& labels) { return is_curve_header(labels, columns_); });
    sizes_ = {};
    while (table_.next(row) && !has_point(row, columns_)) {
      preamble.add(row);
      sizes_.set_header(row);
    }
    return preamble.header(&row, true);
  }

  /// Reads the block's points, of which `row` holds the first.
  std::vector<CurvePoint> read_points(const CurveBlock& block, Row& row, Header& header) {
    std::vector<CurvePoint> points;
    do {
      if (!has_point(row, columns_)) {
        if (row.numbers() == 0) header.add_late_note(row.content, row.line);
        continue;
      }
      header.check_row(row);
      header.add_late_note(row.remark, row.line);
      sizes_.add(row);
      const Cell& y = row.cell(columns_[1]);
      std::size_t& first_of_kind = y.percent ? first_percent_ : first_bare_;
      if (first_of_kind == 0 && (y.percent || y.value != 0)) first_of_kind = row.line;
      const CurvePoint point{row.cell(columns_[0]).value, y.value, row.line};
      const bool repeats =
          !points.empty() && points.back().x == point.x && points.back().y == point.y;
      if (!repeats) points.push_back(point);
    } while ((block.ends_table || row.line < block.last) && table_.next(row));
    return points;
  }

  bool has_percent_signs() const {
    const bool has_unit = quantity_ == Quantity::length || quantity_ == Quantity::probability;
    if (first_percent_ == 0 || !has_unit) return false;
    if (quantity_ == Quantity::length || format_.unit.value_or(units::percent) != units::percent) {
      throw InputError(at_line(name_, first_percent_),
                       "a percent sign does not fit a length or the \"unit\" that is set");
    }
    if (first_bare_ != 0 && !format_.unit) {
      throw InputError(
          at_line(name_, first_bare_),
          R"(other values have a percent sign; if this is in percent too, set "unit" to "percent")");
    }
    return true;
  }

  std::string name_;
  const CurveFormat& format_;
  Quantity quantity_;
  Warnings& warnings_;
  Table table_;
  CurveColumns columns_;
  RowSizes sizes_;
  std::size_t first_percent_ = 0, first_bare_ = 0;  ///< first lines with and without a "%"
};

}  // namespace

Curve read_curve(std::unique_ptr<ByteStream> bytes, const CurveFormat& format, Quantity quantity,
                 Warnings& warnings) {
  return CurveReader(std::move(bytes), format, quantity, warnings).read();
}

}  // namespace aktis
