// Finds the blocks of a table that holds several curves, one below the other.
#include <algorithm>
#include <cmath>
#include <set>

#include "io/tables/curves/curve_reading.hpp"
#include "io/text/fail_at.hpp"

namespace aktis {
namespace {

/// Counts rows of one kind, and remembers the first.
struct RowCount {
  std::size_t count = 0;
  std::string where, quoted;

  void add(const Row& row) {
    if (count++ > 0) return;
    where = row.where();
    quoted = row.quoted();
  }
};

/// Points on consecutive lines, with the titles before them. Runs of one curve merge into a block.
struct PointRun {
  std::set<std::size_t> titles;  ///< hashes of their text
  RowCount title_rows, points;
  std::size_t last = 0;  ///< the line of the last point
  std::array<double, 2> first_x{};
  double lowest = HUGE_VAL, highest = -HUGE_VAL;

  void add_point(const Row& row, double x) {
    if (points.count < 2) first_x[points.count] = x;
    lowest = std::min(lowest, x);
    highest = std::max(highest, x);
    points.add(row);
    last = row.line;
  }
};

/// Whether `next` is a block of its own: it has a new title, or covers the same wavelengths again.
bool stands_apart(const PointRun& block, const PointRun& next) {
  const double overlap =
      std::min(block.highest, next.highest) - std::max(block.lowest, next.lowest);
  const double widest = std::max(block.highest - block.lowest, next.highest - next.lowest);
  const double narrowest = std::min(block.highest - block.lowest, next.highest - next.lowest);
  const auto is_new = [&block](std::size_t title) { return block.titles.count(title) == 0; };
  return std::any_of(next.titles.begin(), next.titles.end(), is_new) ||
         (overlap > 0.5 * narrowest && overlap > 0.1 * widest);
}

class BlockFinder {
 public:
  BlockFinder(const CurveColumns& columns, std::size_t wanted)
      : columns_(columns), wanted_(wanted) {}

  /// `next` is null after the last row.
  void add(const Row& row, const Row* next) {
    const bool point = has_point(row, columns_);
    const bool gap = !point && is_gap(row, next);
    const bool continues =
        (point || gap) && row.line == previous_line_ + 1 && !(point && restarts(row, next));
    if (!continues) end_run();
    previous_line_ = row.line;
    if (point) {
      run_.add_point(row, x(row).value);
    } else if (gap) {
      skipped_.add(row);
    } else if (!row.comment) {
      run_.title_rows.add(row);
      if (run_.titles.size() < 10000) run_.titles.insert(std::hash<std::string>()(row.text));
    }
  }

  /// Returns the number of blocks.
  std::size_t finish(Warnings& warnings) {
    end_run();
    const RowCount& first = skipped_.count > 0 ? skipped_ : run_.title_rows;
    if (first.count > 0 && blocks_ > 0) {
      warnings.push_back(
          {"table-rows-skipped", first.where,
           fmt::format("skipped {} without two numbers, beginning with {}",
                       counted(skipped_.count + run_.title_rows.count, "row"), first.quoted)});
    }
    found.ends_table = wanted_ + 1 == blocks_;
    return blocks_;
  }

  CurveBlock found;
  RowCount second;  ///< where the second block begins

 private:
  const Cell& x(const Row& row) const { return row.cell(columns_[0]); }
  const Cell& y(const Row& row) const { return row.cell(columns_[1]); }

  /// Whether a row without two numbers is a gap in the data, not a title. Refuses a typing error.
  bool is_gap(const Row& row, const Row* next) const {
    if (row.comment) return false;
    const bool after_data = blocks_ > 0 || run_.points.count > 0;
    const bool before_point = next != nullptr && has_point(*next, columns_);
    for (const int i : {0, 1}) {
      const Cell& cell = row.cell(columns_[i]);
      const Cell& other = row.cell(columns_[1 - i]);
      const bool mistyped =
          cell.kind == Cell::Kind::malformed
              ? other.is_number() || (after_data && i == 0)
              : cell.kind == Cell::Kind::word && i == 1 && other.is_number() &&
                    (after_data || (before_point && text::is_digit(cell.text.back())));
      if (mistyped)
        fail_at(row.where(), "{} in column {} is not a finite number", quote(cell.text),
                columns_[i]);
    }
    if (x(row).is_number()) return true;
    if (x(row).is_missing()) return y(row).is_number() || (after_data && y(row).is_missing());
    // With no header between it and the data, "about 300, 0.5" is more likely a point than a title.
    return !after_data && y(row).is_number() && before_point;
  }

  /// Whether this row and the next repeat the first two x of the run.
  bool restarts(const Row& row, const Row* next) const {
    const auto [x0, x1] = run_.first_x;
    return run_.points.count >= 2 && x0 != x1 && x(row).value == x0 && next != nullptr &&
           has_point(*next, columns_) && x(*next).value == x1;
  }

  void end_run() {
    if (run_.points.count == 0) return;
    if (blocks_ == 0 || stands_apart(block_, run_)) {
      if (blocks_ == 1) second = run_.title_rows.count > 0 ? run_.title_rows : run_.points;
      if (blocks_++ == wanted_) found.after = block_.last;
      block_ = std::move(run_);
    } else {
      block_.lowest = std::min(block_.lowest, run_.lowest);
      block_.highest = std::max(block_.highest, run_.highest);
      block_.last = run_.last;
    }
    if (blocks_ == wanted_ + 1) found.last = block_.last;
    run_ = {};
  }

  CurveColumns columns_;
  std::size_t wanted_, blocks_ = 0, previous_line_ = 0;
  PointRun block_, run_;  ///< the latest block, and the run that is being read
  RowCount skipped_;
};

}  // namespace

CurveBlock find_block(Table& table, const CurveColumns& columns, std::optional<std::size_t> number,
                      Warnings& warnings) {
  const std::string& name = table.name();
  BlockFinder finder(columns, number.value_or(0));
  std::array<Row, 2> rows;
  Row *row = &rows.front(), *next = &rows.back();
  table.rewind();
  if (!table.next(*row)) throw InputError(name, "the table is empty");
  for (; table.next(*next); std::swap(row, next)) finder.add(*row, next);
  finder.add(*row, nullptr);
  const std::size_t blocks = finder.finish(warnings);
  if (blocks == 0) {
    fail_at(row->where(),
            "neither this row, {}, nor any other has numbers in columns {} "
            R"(and {}; "columns" chooses others, counted from 0)",
            row->quoted(), columns[0], columns[1]);
  }
  if (!number && blocks > 1) {
    fail_at(finder.second.where,
            R"(a second block of data begins at {}; set "block" to one of 0 )"
            "to {}, or mend the line if this is one curve",
            finder.second.quoted, blocks - 1);
  }
  if (number.value_or(0) >= blocks) {
    fail_at(name, R"("block" is {}, but the table has {}, counted from 0)", *number,
            counted(blocks, "block"));
  }
  return finder.found;
}

}  // namespace aktis
