#include "io/sources/source_files.hpp"

#include <map>

#include "core/base/format.hpp"
#include "core/physics/emission/scintillation.hpp"
#include "io/sources/field_reader.hpp"

namespace aktis {
namespace {

using Rows = std::vector<ParticleStep>;

constexpr VectorField start{fields::place("start"), {"x0", "y0", "z0"}};
constexpr VectorField end{fields::place("end"), {"x1", "y1", "z1"}};

constexpr Field beta(const char* name) { return {name, Measure::plain, 0, 1}; }
constexpr Field energy(const char* name) { return {name, Measure::energy, 0, 1e15}; }

template <class T>
bool read_member(FieldReader& file, const Field& field, T ParticleStep::*member, Rows& rows) {
  return file.read(
      field, [&](std::size_t row, double value) { rows[row].*member = static_cast<T>(value); });
}

/// Reads a count or an index. A missing value, or -1, leaves the member at `none`.
bool read_optional(FieldReader& file, const char* name, std::uint32_t ParticleStep::*member,
                   Rows& rows) {
  return file.read({name, Measure::whole, -1, none, true}, [&](std::size_t row, double value) {
    if (value >= 0) rows[row].*member = static_cast<std::uint32_t>(value);
  });
}

void read_path(FieldReader& file, Rows& rows) {
  file.require(start,
               [&](std::size_t row, const Vec3d& p) { rows[row].start = rows[row].end = p; });
  const bool has_end = file.read(end, [&](std::size_t row, const Vec3d& p) { rows[row].end = p; });
  read_member(file, {"length", Measure::length, 0, 1e12}, &ParticleStep::length, rows);
  const bool has_beta = file.read(beta("beta0"), [&](std::size_t row, double value) {
    rows[row].start_beta = rows[row].end_beta = static_cast<float>(value);
  });
  if (read_member(file, beta("beta1"), &ParticleStep::end_beta, rows) && !has_beta) {
    file.fail("it has beta1, but no beta0");
  }
  if (!read_member(file, {"charge", Measure::charge, -1e3, 1e3}, &ParticleStep::charge, rows)) {
    for (std::size_t row = file.begin(); row < file.end(); ++row) rows[row].charge = 1;
  }
  if (has_beta && (!has_end || !file.has("charge"))) {
    file.fail("with beta0, Cherenkov light also needs the columns x1, y1, z1 and charge");
  }
}

/// Without t1, a step lasts as long as its path takes at its mean speed.
void read_times(FieldReader& file, Rows& rows) {
  const bool has_start = read_member(file, fields::time("t0"), &ParticleStep::start_time, rows);
  if (file.has("t1") && !has_start) file.fail("it has t1, but no t0");
  const bool has_end = file.read(fields::time("t1"), [&](std::size_t row, double time) {
    if (time < rows[row].start_time) file.fail(row, "t1 is before t0");
    rows[row].end_time = time;
  });
  for (std::size_t row = file.begin(); row < file.end() && !has_end; ++row) {
    ParticleStep& step = rows[row];
    const double speed = speed_of_light * (double{step.start_beta} + step.end_beta) / 2;
    step.end_time = step.start_time + (speed > 0 ? path_length(step) / speed : 0);
    if (step.end_time > limits::time) file.fail(row, "it is too slow to end by 1e12 ns");
  }
}

void read_materials(FieldReader& file, const std::vector<Material>& materials, Rows& rows) {
  std::map<std::string, std::uint32_t> by_name;
  for (std::uint32_t i = 0; i < materials.size(); ++i) by_name.emplace(materials[i].name, i);
  file.read_names("material", [&](std::size_t row, const std::string& name) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) file.fail(row, "the detector has no material " + quote(name));
    rows[row].medium = found->second;
  });
}

void read_light(FieldReader& file, Rows& rows) {
  const bool deposits = read_member(file, energy("deposit"), &ParticleStep::energy, rows);
  const bool cherenkov =
      read_optional(file, "cherenkov_photons", &ParticleStep::cherenkov_photons, rows);
  const bool scintillation =
      read_optional(file, "scintillation_photons", &ParticleStep::scintillation_photons, rows);
  if (!file.has("beta0") && (cherenkov || (!deposits && !scintillation))) {
    file.fail("it needs the column beta0 for Cherenkov light, or deposit for scintillation");
  }
  read_member(file, energy("kinetic_energy"), &ParticleStep::kinetic_energy, rows);
  read_member(file, {"particle", Measure::whole, INT32_MIN, INT32_MAX}, &ParticleStep::particle,
              rows);
  read_optional(file, "component", &ParticleStep::component, rows);
}

}  // namespace

Steps read_steps(const ColumnFile& file, const std::vector<Material>& materials,
                 Warnings& warnings) {
  FieldReader table(file);
  Rows rows;
  rows.reserve(table.rows());
  while (table.next_batch()) {
    rows.resize(table.end());
    read_path(table, rows);
    read_times(table, rows);
    read_light(table, rows);
    read_member(table, fields::track, &ParticleStep::track, rows);
  }
  read_materials(table, materials, rows);
  Steps steps;
  if (const auto events = table.take_events()) {
    events->sort(rows);
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row].event = events->of_row[row];
    steps.events = events->count;
  }
  table.check_others(warnings);
  steps.rows = std::make_shared<const Rows>(std::move(rows));
  return steps;
}

}  // namespace aktis
