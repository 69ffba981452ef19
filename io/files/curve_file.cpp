#include "io/files/curve_file.hpp"

#include <algorithm>

#include "io/files/curve_points.hpp"
#include "io/files/read_file.hpp"
#include "io/files/table.hpp"
#include "io/files/text.hpp"

namespace aktis {
namespace {

using Columns = std::array<std::size_t, 2>;
using Rows = std::vector<const Row*>;
using text::at_line;
using text::counted;
using text::excerpt;

/// Rows of data, and the titles, headers and comments before them.
struct Block {
  Rows heading, data;
  double lowest = 0, highest = 0;  ///< x
};

/// The first two columns that are not wholly empty.
Columns default_columns(const Table& table) {
  std::vector<bool> used;
  for (const Row& row : table.rows()) {
    if (row.comment || table.numbers(row) < 2) continue;
    used.resize(std::max(used.size(), row.size));
    for (std::size_t i = 0; i < row.size; ++i)
      used[i] = used[i] || !table.cell(row, i).text.empty();
  }
  const auto x = std::find(used.begin(), used.end(), true);
  if (x == used.end()) return {0, 1};
  return {static_cast<std::size_t>(x - used.begin()),
          static_cast<std::size_t>(std::find(x + 1, used.end(), true) - used.begin())};
}

template <class Names>
auto find_unit(const Names& names, const std::string& unit) {
  std::optional<typename Names::value_type::second_type> result;
  for (const auto& [name, value] : names) {
    if (name == unit) result = value;
  }
  return result;
}

class CurveReader {
 public:
  CurveReader(std::string_view content, const std::string& name, const CurveFormat& format,
              Quantity quantity, Warnings& warnings)
      : name_(name),
        format_(format),
        quantity_(quantity),
        warnings_(warnings),
        table_(content, name, format.decimal, R"(set "decimal" to "point" or "comma")"),
        columns_(format.columns ? *format.columns : default_columns(table_)) {
    if (columns_[0] == columns_[1]) throw InputError(name, "\"columns\" names one column twice");
  }

  Curve read() {
    const std::vector<Block> blocks = find_blocks();
    const Block& block = choose(blocks);
    if (!format_.columns && table_.splits_numbers()) require_even_rows(block);
    if (!format_.columns) require_axis_first(block);
    const auto where = [this](std::size_t line) { return at_line(name_, line); };
    CurvePoints input{{}, name_, where, where};
    for (const Row* row : block.data)
      input.points.push_back({x(*row).value, y(*row).value, row->line});
    if (!skipped_.empty()) {
      warnings_.push_back(at_line(name_, skipped_[0]->line) + ": skipped " +
                          counted(skipped_.size(), "row") +
                          " without two numbers, beginning with " + excerpt(skipped_[0]->text));
    }
    const std::optional<AxisUnit> axis = axis_unit(block);
    return make_curve(std::move(input), axis, value_unit(block), quantity_, warnings_);
  }

 private:
  const Cell& x(const Row& row) const { return table_.cell(row, columns_[0]); }
  const Cell& y(const Row& row) const { return table_.cell(row, columns_[1]); }
  bool is_data(const Row& row) const {
    return !row.comment && x(row).is_number() && y(row).is_number();
  }

  /// Whether a row without two numbers is a gap in the data, not a title. Refuses a mistyped
  /// number.
  bool is_gap(const Row& row, bool after_data) const {
    if (row.comment) return false;
    for (const int i : {0, 1}) {
      const Cell& cell = table_.cell(row, columns_[i]);
      const Cell& other = table_.cell(row, columns_[1 - i]);
      const bool mistyped =
          cell.kind == Cell::Kind::malformed
              ? other.is_number() || (after_data && i == 0)
              : cell.kind == Cell::Kind::word && after_data && i == 1 && other.is_number();
      if (mistyped)
        throw InputError(at_line(name_, row.line), excerpt(cell.text) + " in column " +
                                                       std::to_string(columns_[i]) +
                                                       " is not a finite number");
    }
    if (x(row).is_number()) return true;
    if (x(row).is_missing()) return y(row).is_number() || (after_data && y(row).is_missing());
    // With no header between it and the data, "about 300, 0.5" is more likely a point than a title.
    return !after_data && y(row).is_number() && &row != &table_.rows().back() && is_data((&row)[1]);
  }

  /// Whether the x of `run` start again at `row`, the first of two that repeat its first two.
  bool restarts(const Block& run, const Row& row) const {
    if (run.data.size() < 2 || &row == &table_.rows().back()) return false;
    const Row& next = (&row)[1];
    const double first = x(*run.data[0]).value;
    const double second = x(*run.data[1]).value;
    return first != second && x(row).value == first && is_data(next) && x(next).value == second;
  }

  /// Whether `next` is a block of its own: it has a new title, or covers the same wavelengths
  /// again.
  static bool stands_apart(const Block& block, const Block& next) {
    const auto is_new_title = [&block](const Row* row) {
      return !row->comment &&
             std::none_of(block.heading.begin(), block.heading.end(),
                          [row](const Row* old) { return old->text == row->text; });
    };
    const double overlap =
        std::min(block.highest, next.highest) - std::max(block.lowest, next.lowest);
    const double widest = std::max(block.highest - block.lowest, next.highest - next.lowest);
    const double narrowest = std::min(block.highest - block.lowest, next.highest - next.lowest);
    return std::any_of(next.heading.begin(), next.heading.end(), is_new_title) ||
           (overlap > 0.5 * narrowest && overlap > 0.1 * widest);
  }

  /// Runs of data on consecutive lines. The last has no data, only what follows all of it.
  std::vector<Block> find_runs() {
    std::vector<Block> runs(1);
    std::size_t previous_line = 0;
    for (const Row& row : table_.rows()) {
      const bool data = is_data(row);
      const bool gap = !data && is_gap(row, runs.size() > 1 || !runs[0].data.empty());
      const bool continues =
          (data || gap) && row.line == previous_line + 1 && !(data && restarts(runs.back(), row));
      if (!continues && !runs.back().data.empty()) runs.emplace_back();
      previous_line = row.line;
      Block& run = runs.back();
      (data ? run.data : gap ? skipped_ : run.heading).push_back(&row);
      if (!data) continue;
      run.lowest = run.data.size() == 1 ? x(row).value : std::min(run.lowest, x(row).value);
      run.highest = run.data.size() == 1 ? x(row).value : std::max(run.highest, x(row).value);
    }
    if (!runs.back().data.empty()) runs.emplace_back();
    return runs;
  }

  std::vector<Block> find_blocks() {
    std::vector<Block> blocks;
    for (Block& run : find_runs()) {
      if (run.data.empty()) {
        std::copy_if(run.heading.begin(), run.heading.end(), std::back_inserter(skipped_),
                     [](const Row* row) { return !row->comment; });
      } else if (blocks.empty() || stands_apart(blocks.back(), run)) {
        blocks.push_back(std::move(run));
      } else {
        Block& block = blocks.back();
        block.data.insert(block.data.end(), run.data.begin(), run.data.end());
        block.lowest = std::min(block.lowest, run.lowest);
        block.highest = std::max(block.highest, run.highest);
      }
    }
    return blocks;
  }

  const Block& choose(const std::vector<Block>& blocks) const {
    if (table_.rows().empty()) throw InputError(name_, "the table is empty");
    if (blocks.empty()) {
      const Row& last = table_.rows().back();
      throw InputError(at_line(name_, last.line),
                       "neither this row, " + excerpt(last.text) +
                           ", nor any other has numbers in columns " + std::to_string(columns_[0]) +
                           " and " + std::to_string(columns_[1]) +
                           "; \"columns\" chooses others, counted from 0");
    }
    if (!format_.block && blocks.size() > 1) {
      const auto title = std::find_if(blocks[1].heading.begin(), blocks[1].heading.end(),
                                      [](const Row* row) { return !row->comment; });
      const Row& start = title != blocks[1].heading.end() ? **title : *blocks[1].data[0];
      throw InputError(at_line(name_, start.line),
                       "a second block of data begins at " + excerpt(start.text) +
                           "; set \"block\" to one of 0 to " + std::to_string(blocks.size() - 1) +
                           ", or mend the line if this is one curve");
    }
    if (format_.block.value_or(0) >= blocks.size()) {
      throw InputError(name_, "\"block\" is " + std::to_string(*format_.block) +
                                  ", but the table has " + counted(blocks.size(), "block") +
                                  ", counted from 0");
    }
    return blocks[format_.block.value_or(0)];
  }

  /// Refuses rows such as 400,1,33 among shorter ones: a number may have been split in two.
  void require_even_rows(const Block& block) const {
    const Row* shortest =
        *std::min_element(block.data.begin(), block.data.end(),
                          [](const Row* a, const Row* b) { return a->size < b->size; });
    const Row* const header = block.heading.empty() ? nullptr : block.heading.back();
    if (header != nullptr && !header->comment && header->size >= 2 &&
        header->size < shortest->size && shortest->text.find(',') != std::string_view::npos) {
      shortest = header;
    }
    for (const Row* row : block.data) {
      for (std::size_t i = shortest->size; i < row->size; ++i) {
        if (!table_.cell(*row, i).is_number()) continue;
        throw InputError(at_line(name_, row->line),
                         excerpt(row->text) + " has " + counted(row->size, "cell") + ", but line " +
                             std::to_string(shortest->line) + " has " +
                             std::to_string(shortest->size) +
                             "; if no comma or space has split a number, set \"columns\"");
      }
    }
  }

  /// A column's label and its line: of the two header rows nearest the data, one with a unit.
  std::pair<Label, std::size_t> label(const Block& block, std::size_t column) const {
    std::pair<Label, std::size_t> found;
    int headers = 0;
    for (auto row = block.heading.rbegin(); row != block.heading.rend() && headers < 2; ++row) {
      const std::vector<std::string> labels = table_.labels(**row);
      const bool fits = labels.size() == block.data[0]->size && table_.numbers(**row) == 0;
      if (!fits) continue;
      const Label candidate = split_label(labels[column]);
      if (text::is_digit(candidate.name[0])) continue;  // a setting, such as "Slit,2 nm"
      if (headers++ == 0 || found.first.unit.empty()) found = {candidate, (*row)->line};
    }
    return found;
  }

  void require_axis_first(const Block& block) const {
    const auto names_axis = [](const Label& label) {
      constexpr std::array names{"wavelen", "lambda", "energy", "photon energy"};
      const auto begins = [&label](const char* name) {
        return text::starts_with(label.name, name);
      };
      return label.name == "wl" || std::any_of(names.begin(), names.end(), begins);
    };
    const auto [second, line] = label(block, columns_[1]);
    if (!names_axis(second) || names_axis(label(block, columns_[0]).first)) return;
    throw InputError(
        at_line(name_, line),
        "the header has " + excerpt(second.name) + " in column " + std::to_string(columns_[1]) +
            R"(; set "columns" to those of the wavelength and the value, counted from 0)");
  }

  /// The unit of a key if it is set, else the header's, which must be one of `names`.
  template <class Unit, class Names>
  std::optional<Unit> settle(const char* key, std::optional<Unit> stated, const Names& names,
                             const std::pair<Label, std::size_t>& header, Unit usual) {
    const std::string unit = header.first.unit == "ev" ? "eV" : header.first.unit;
    if (unit.empty()) return stated;
    const std::string where = at_line(name_, header.second);
    const std::optional<Unit> found = find_unit(names, unit);
    if (!stated && !found) {
      throw InputError(where, "the header's unit, " + unit +
                                  ", does not fit here; convert the column, or set " +
                                  excerpt(key) + " or \"columns\"");
    }
    if (stated && found != stated)
      warnings_.push_back(where + ": the header says " + unit + ", but " + excerpt(key) +
                          " overrides it");
    if (!stated && found != usual)
      warnings_.push_back(where + ": took the unit " + unit + " from the header; set " +
                          excerpt(key) + " to confirm it");
    return stated ? stated : found;
  }

  std::optional<AxisUnit> axis_unit(const Block& block) {
    return settle("axis", format_.axis, axis_unit_names, label(block, columns_[0]), AxisUnit::nm);
  }

  std::optional<ValueUnit> value_unit(const Block& block) {
    if (quantity_ != Quantity::length && quantity_ != Quantity::probability) return format_.unit;
    const auto has_sign = [this](const Row* row) { return y(*row).percent; };
    if (const auto signed_row = std::find_if(block.data.begin(), block.data.end(), has_sign);
        signed_row != block.data.end()) {
      const auto bare = std::find_if(block.data.begin(), block.data.end(), [&](const Row* row) {
        return !has_sign(row) && y(*row).value != 0;
      });
      if (quantity_ == Quantity::length ||
          format_.unit.value_or(ValueUnit::percent) != ValueUnit::percent) {
        throw InputError(at_line(name_, (*signed_row)->line),
                         "a percent sign does not fit a length or the \"unit\" that is set");
      }
      if (bare != block.data.end() && !format_.unit) {
        throw InputError(
            at_line(name_, (*bare)->line),
            R"(other values have a percent sign; if this is in percent too, set "unit" to "percent")");
      }
      return ValueUnit::percent;
    }
    const auto header = label(block, columns_[1]);
    const bool length = quantity_ == Quantity::length;
    if (length && !format_.unit && header.first.unit.find('/') == std::string::npos &&
        header.first.name.find("coef") != std::string::npos) {
      throw InputError(at_line(name_, header.second),
                       R"(the header speaks of a coefficient; set "unit", as to "1/m" or "1/cm")");
    }
    std::vector<std::pair<std::string_view, ValueUnit>> fitting;
    std::copy_if(value_unit_names.begin(), value_unit_names.end(), std::back_inserter(fitting),
                 [this](const auto& entry) { return unit_fits(entry.second, quantity_); });
    return settle("unit", format_.unit, fitting, header, ValueUnit::mm);
  }

  const std::string& name_;
  const CurveFormat& format_;
  Quantity quantity_;
  Warnings& warnings_;
  Table table_;
  Columns columns_;
  Rows skipped_;
};

}  // namespace

Curve parse_curve(std::string_view text, const std::string& name, const CurveFormat& format,
                  Quantity quantity, Warnings& warnings) {
  return CurveReader(text, name, format, quantity, warnings).read();
}

Curve read_curve(const std::filesystem::path& file, const CurveFormat& format, Quantity quantity,
                 Warnings& warnings) {
  return parse_curve(read_text(file, limits::table_bytes), file.string(), format, quantity,
                     warnings);
}

}  // namespace aktis
