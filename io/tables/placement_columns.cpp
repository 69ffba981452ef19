#include "io/tables/placement_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/format.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using text::at_line;

constexpr std::size_t absent = ~std::size_t{0};

std::size_t field_named(std::string_view name) {
  const auto* found = std::find(placement_fields.begin(), placement_fields.end(), name);
  return found == placement_fields.end() ? absent : found - placement_fields.begin();
}

/// The axis that a label names, such as 0 for "pos_x" and "X coordinate"; or `absent`.
std::size_t axis_of(const Label& label) {
  std::string name = text::replaced(label.name, "_", "");
  for (const char* word : {"positions", "position", "pos", "coordinates", "coordinate", "coord",
                           "centre", "center", "location", "loc", "pmt", "sipm", "sensor"}) {
    name = text::replaced(name, word, "");
  }
  const std::size_t field = field_named(name);
  return field < 3 ? field : absent;
}

/// Whether a comment lists coordinates other than x, y and z in that order.
bool names_other_columns(const std::string& comment) {
  if (comment.find('=') != std::string::npos || parse_label(comment).has_word("is along"))
    return false;
  std::string axes;
  std::size_t others = 0;
  const Tokens words(comment);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i].lower;
    if (words[i].bracket && !text::contains(word, "(") && names_other_columns(word)) return true;
    if (words[i].is("x y z") && !text::contains(axes, word)) axes += word;
    const bool is_coordinate = words[i].is(
        "r rho phi theta radius angle azimuth zenith height lat lon latitude "
        "longitude u v w id index channel row col ring");
    if (is_coordinate && !words[i + 1].is_number()) ++others;
    if (words[i].is("cylindrical spherical polar") &&
        text::starts_with(words[i + 1].lower, "coord"))
      return true;
  }
  if (axes.size() == 3) return axes != "xyz";
  return others > 0 && others + axes.size() >= 3;
}

PlacementColumns without_header(const Preamble& preamble, const std::string& name,
                                const Row* first) {
  const auto refuse = [&name](std::size_t line, std::string_view found) {
    throw InputError(
        at_line(name, line),
        fmt::format("found {} in place of the header x,y,z, which r00,...,r22 may follow",
                    quote(text::replaced(text::trimmed(found), "\t", " "))));
  };
  for (const auto& [content, line] : preamble.lines()) {
    if (!line.comment || names_other_columns(content)) refuse(line.number, content);
  }
  if (first == nullptr) throw InputError(name, "the table is empty");
  PlacementColumns layout;
  layout.fields = layout.width = first->width();
  if (layout.width != 3 && layout.width != 12) refuse(first->line, first->text);
  return layout;
}

bool is_orientation(const Label& label) {
  for (const char* start : {"dir", "rot", "norm", "quat", "euler", "orient", "axis"}) {
    if (text::starts_with(label.name, start)) return true;
  }
  return label.has_word(
             "nx ny nz ux uy uz rx ry rz qw qx qy qz yaw pitch roll angle dir direction "
             "rot rotation normal tilt") ||
         label.is("n_x n_y n_z");
}

/// Warns of unused columns, and refuses those that seem meant to rotate the copies.
void check_others(const Header& header, const std::vector<std::size_t>& others, bool has_rotation,
                  const std::string& where, Warnings& warnings) {
  std::vector<std::string> all, turning, angles;
  for (const std::size_t column : others) {
    const Label& label = header.label(column);
    all.push_back(quote(label.text));
    if (is_orientation(label)) turning.push_back(all.back());
    if (label.has_word("theta phi psi zenith azimuth alpha beta gamma"))
      angles.push_back(all.back());
  }
  if (turning.empty() && angles.size() > 1) turning = angles;
  if (!turning.empty() && !has_rotation) {
    throw InputError(where,
                     fmt::format(R"(only r00 to r22 can turn a copy, not {0}; write the matrix, )"
                                 R"(or give {{"file": ..., "ignore": [{0}]}})",
                                 fmt::join(turning, ", ")));
  }
  if (all.empty()) return;
  warnings.push_back(
      {"table-columns-ignored", where,
       fmt::format("only x, y, z and r00 to r22 count; ignored {}", fmt::join(all, ", "))});
}

bool is_ignored(const Label& label, const PlacementFormat& format) {
  return std::any_of(format.ignore.begin(), format.ignore.end(), [&](const std::string& given) {
    return parse_label(given).name == label.name;
  });
}

PlacementColumns by_names(const Header& header, const PlacementFormat& format, Warnings& warnings) {
  const std::string where = at_line(header.file(), header.line);
  PlacementColumns layout;
  layout.columns.fill(absent);
  layout.width = header.width();
  std::array<bool, 3> exact{};
  for (std::size_t column = 0; column < layout.width; ++column) {
    if (const std::size_t field = field_named(header.label(column).name); field < 3)
      exact[field] = true;
  }
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < layout.width; ++column) {
    const Label& label = header.label(column);
    if (label.text.empty() || is_ignored(label, format) || label.has_word("unit units")) continue;
    const std::size_t axis = axis_of(label);
    const std::size_t field = axis != absent && !exact[axis] ? axis : field_named(label.name);
    if (field == absent) {
      others.push_back(column);
      continue;
    }
    if (layout.columns[field] != absent) {
      throw InputError(where, fmt::format("the header has {} twice", placement_fields[field]));
    }
    layout.columns[field] = column;
    if (field >= 3) layout.fields = 12;
  }
  for (std::size_t field = 0; field < layout.fields; ++field) {
    if (layout.columns[field] != absent) continue;
    throw InputError(where, fmt::format("the header lacks {}{}", placement_fields[field],
                                        field < 3 ? "" : "; a rotation needs all of r00 to r22"));
  }
  check_others(header, others, layout.fields == 12, where, warnings);
  return layout;
}

}  // namespace

bool is_placement_header(const Labels& labels) {
  std::array<bool, 3> found{};
  for (const Label& label : labels) {
    if (const std::size_t axis = axis_of(label); axis != absent) found[axis] = true;
  }
  return found[0] && found[1] && found[2];
}

PlacementColumns find_placement_columns(const Preamble& preamble, const Header& header,
                                        const Row* first, const PlacementFormat& format,
                                        Warnings& warnings) {
  if (header.line == 0) return without_header(preamble, header.file(), first);
  const PlacementColumns layout = by_names(header, format, warnings);
  header.refuse_stray_row();
  if (first == nullptr) throw InputError(header.file(), "the table has a header but no placements");
  return layout;
}

std::array<Unit, 3> position_units(const Header& header, const PlacementColumns& layout,
                                   const PlacementFormat& format, Warnings& warnings) {
  const ColumnRole role{
      "a position",
      units::mm,
      {Dimension::length},
      {Topic::position, Topic::length},
      R"(name one unit for each of x, y and z, or give {"file": ..., "unit": ...})"};
  const std::array columns{layout.columns[0], layout.columns[1], layout.columns[2]};
  std::array<Unit, 3> result{units::mm, units::mm, units::mm};
  if (format.unit_mm) {
    result.fill({Dimension::length, *format.unit_mm});
    const std::size_t last = *std::max_element(columns.begin(), columns.end());
    header.warn_of_override(last, role, result[0], "unit", warnings);
    return result;
  }
  for (std::size_t i = 0; i < 3; ++i) {
    if (const auto stated = header.unit(columns, i, role)) result[i] = stated->unit;
  }
  return result;
}

}  // namespace aktis
