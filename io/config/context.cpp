#include "io/config/context.hpp"

#include <system_error>

#include "io/tables/table.hpp"

namespace aktis::config {
namespace {

constexpr std::uint64_t last_index = 1'000'000;  // of a column or a block

Unit read_value_unit(const Node& node, Quantity quantity) {
  const Unit unit = read_unit(node, "unit", {value_unit_names.begin(), value_unit_names.end()});
  if (unit_fits(unit, quantity)) return unit;
  Words fitting;
  for (const std::string_view name : value_unit_names) {
    if (unit_fits(parse_unit(name).value(), quantity)) fitting.push_back(name);
  }
  node.fail(fitting.empty()
                ? "this property has no unit"
                : fmt::format("{} does not fit this property; use {}", node.text(), join(fitting)));
}

CurveFormat curve_format(const Node& node, Quantity quantity) {
  CurveFormat format;
  if (const auto axis = node.find("axis")) {
    format.axis = read_unit(*axis, "axis", {axis_unit_names.begin(), axis_unit_names.end()});
  }
  if (const auto unit = node.find("unit")) format.unit = read_value_unit(*unit, quantity);
  if (const auto columns = node.find("columns")) {
    const std::vector<Node> pair = columns->list(2, "two column numbers, as in [0, 1]");
    format.columns = {pair[0].count(0, last_index), pair[1].count(0, last_index)};
  }
  if (const auto block = node.find("block")) format.block = block->count(0, last_index);
  if (const auto decimal = node.find("decimal")) {
    format.decimal = choose(*decimal, "decimal mark", decimal_names);
  }
  return format;
}

Curve listed_curve(const Node& node, Quantity quantity, Warnings& warnings) {
  node.allow({"wavelength", "value", "axis", "unit"});
  const std::vector<double> x = node.at("wavelength").numbers(any_number);
  const std::vector<double> y = node.at("value").numbers(any_number);
  const CurveFormat format = curve_format(node, quantity);
  try {
    return inline_curve(x, y, node.place(), format, quantity, warnings);
  } catch (const InputError& error) {
    // The message extends the pointer to a single point, so the remark on --set goes last.
    throw InputError("", error.what() + node.origin());
  }
}

}  // namespace

std::filesystem::path Context::add_input(const std::filesystem::path& file) {
  std::error_code error;  // the file's reader reports it
  const std::filesystem::path canonical = std::filesystem::canonical(file, error);
  const auto [entry, added] = input_indices_.emplace(error ? file : canonical, inputs_.size());
  if (added) inputs_.push_back(file);
  return inputs_[entry->second];
}

Curve Context::curve(const Node& node, Quantity quantity) {
  if (node.is_number()) return constant_curve(node.number(any_number), node.where(), quantity);
  if (node.is_object()) {
    node.allow({"wavelength", "value", "file", "axis", "unit", "columns", "block", "decimal"});
    if (node.one_of({"file", "wavelength"}) == "wavelength") {
      return listed_curve(node, quantity, warnings());
    }
    node.allow({"file", "axis", "unit", "columns", "block", "decimal"});
  } else if (!node.is_string()) {
    node.expected(
        R"(a number, a file name, {"wavelength": [...], "value": [...]} or {"file": ...})");
  }
  const std::string place = node.place(), property = place.substr(place.rfind('/') + 1);
  const auto key = std::make_pair(property + node.text(), quantity);
  const Node file = node.is_string() ? node : node.at("file");
  const InputCache* known = previous_cache != nullptr ? previous_cache_for(node) : &cache;
  if (const Curve* old = known != nullptr ? find_or_null(known->curves, key) : nullptr) {
    input(file);
    return cache.curves.emplace(key, *old).first->second;
  }
  CurveFormat format = node.is_string() ? CurveFormat{} : curve_format(node, quantity);
  format.property = property;
  const std::filesystem::path name = input(file);
  const auto read = [&] { return read_curve(open_table(name), format, quantity, warnings()); };
  return cache.curves[key] = read_table_at(file, name, read);
}

Unit read_unit(const Node& node, std::string_view kind, const Words& names) {
  return parse_unit(names[node.choice(kind, names)]).value();
}

std::uint32_t NameIndex::add(const std::string& name) {
  return indices_.emplace(name, static_cast<std::uint32_t>(indices_.size())).first->second;
}

std::uint32_t NameIndex::at(const Node& name, const Words& others) const {
  if (const auto found = indices_.find(name.name()); found != indices_.end()) return found->second;
  Words known;
  for (const auto& entry : indices_) known.push_back(entry.first);
  for (const std::string_view other : others) {
    if (!contains(std::string(other))) known.push_back(other);
  }
  name.fail(unknown_word(kind_, name.name(), known));
}

}  // namespace aktis::config
