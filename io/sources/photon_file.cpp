#include "io/sources/source_files.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/base/format.hpp"
#include "io/sources/field_reader.hpp"

namespace aktis {
namespace {

constexpr VectorField position{fields::place("position"), {"x", "y", "z"}};
constexpr VectorField direction{
    {"direction", Measure::direction, -fields::most_direction, fields::most_direction},
    {"dir_x", "dir_y", "dir_z"}};
constexpr VectorField polarization{
    {"polarization", Measure::direction, -fields::most_direction, fields::most_direction, true},
    {"pol_x", "pol_y", "pol_z"}};

/// Fills a column, which stays empty if the file does not have it.
template <class T>
void read_column(FieldReader& file, const Field& field, std::vector<T>& column) {
  if (file.has(field.name)) column.reserve(file.rows());
  file.read(field, [&](std::size_t, double value) { column.push_back(static_cast<T>(value)); });
}

Vec3f checked_polarization(const FieldReader& file, std::size_t row, const Vec3d& given,
                           const Vec3f& along) {
  const bool missing = std::isnan(given.x) && std::isnan(given.y) && std::isnan(given.z);
  if (missing || given == Vec3d{}) return {};
  const double cosine = dot(normalized(given), normalized(cast<double>(along)));
  if (std::isnan(cosine)) file.fail(row, "a part of the polarization is missing");
  if (std::abs(cosine) > cosine_rounding) {
    file.fail(row, "the polarization must be perpendicular to the direction, but their cosine is " +
                       format_number(cosine, 6));
  }
  return cast<float>(given);
}

void sort_by_event(const RowEvents& events, PhotonColumns& columns) {
  events.sort(columns.position);
  events.sort(columns.direction);
  events.sort(columns.polarization);
  events.sort(columns.wavelength);
  events.sort(columns.time);
  events.sort(columns.track);
  const std::size_t rows = events.of_row.size();
  columns.first_event = rows > 0 ? events.of_row.front() : events.count;
  for (std::size_t row = 0; row < rows; ++row) {
    columns.first_of_event.resize(events.of_row[row] - columns.first_event + 1, row);
  }
  columns.first_of_event.resize(events.count - columns.first_event + 1, rows);
}

/// Refuses wavelengths that look like um or eV if a file states no unit, and else warns of them.
void check_wavelengths(const ColumnFile& file, const FieldReader& table, const PhotonRows& rows,
                       Warnings& warnings) {
  const float longest = rows.ranges.longest;
  if (rows.stored.wavelength == 0 || longest >= 50) return;
  const std::string cause =
      fmt::format("no wavelength is above {:g} nm, far from visible light; ", longest);
  if (file.header && !table.states_unit(fields::wavelength.name)) {
    table.fail(cause + R"x(give the column its unit, as in "wavelength (um)" or HDF5's )x"
                       R"(attribute "units")");
  }
  warnings.push_back({"wavelength-far-from-visible", file.name,
                      cause + "if they are in um or eV, convert them to nm"});
}

std::shared_ptr<const PhotonColumns> read_photon_columns(FieldReader& table, Warnings& warnings) {
  PhotonColumns columns;
  columns.position.reserve(table.rows());
  columns.direction.reserve(table.rows());
  if (table.has("polarization") || table.has("pol_x")) columns.polarization.reserve(table.rows());
  while (table.next_batch()) {
    table.require(position, [&](std::size_t, const Vec3d& p) { columns.position.push_back(p); });
    table.require(direction, [&](std::size_t row, const Vec3d& d) {
      if (norm(d) < 1e-30) table.fail(row, "the direction is zero");
      columns.direction.push_back(cast<float>(d));
    });
    table.read(polarization, [&](std::size_t row, const Vec3d& p) {
      columns.polarization.push_back(checked_polarization(table, row, p, columns.direction[row]));
    });
    read_column(table, fields::wavelength, columns.wavelength);
    read_column(table, fields::time("time"), columns.time);
    read_column(table, fields::track, columns.track);
  }
  if (const auto events = table.take_events()) sort_by_event(*events, columns);
  table.check_others(warnings);
  return std::make_shared<const PhotonColumns>(std::move(columns));
}

}  // namespace

PhotonList read_photons(const ColumnFile& file, Warnings& warnings) {
  FieldReader table(file);
  const std::shared_ptr<const PhotonRows> in_place = file.photons_in_place();
  PhotonList list =
      in_place ? PhotonList(in_place) : PhotonList(read_photon_columns(table, warnings));
  check_wavelengths(file, table, *list.rows, warnings);
  return list;
}

}  // namespace aktis
