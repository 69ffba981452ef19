#include <fmt/format.h>

#include <fstream>
#include <stdexcept>

#include "io/hdf5/writer.hpp"
#include "io/safe_write/pending_file.hpp"
#include "io/sources/field_reader.hpp"
#include "io/sources/source_files.hpp"

namespace aktis {
namespace {

/// Calls `visit(name, member, unit)` for each column.
template <class Visit>
void each_column(const Steps& steps, const Visit& visit) {
  if (steps.events) visit("event", &ParticleStep::event, "");
  visit("track", &ParticleStep::track, "");
  visit("particle", &ParticleStep::particle, "");
  visit("charge", &ParticleStep::charge, "");
  visit("start", &ParticleStep::start, "mm");
  visit("end", &ParticleStep::end, "mm");
  visit("length", &ParticleStep::length, "mm");
  visit("t0", &ParticleStep::start_time, "ns");
  visit("t1", &ParticleStep::end_time, "ns");
  visit("beta0", &ParticleStep::start_beta, "");
  visit("beta1", &ParticleStep::end_beta, "");
  visit("deposit", &ParticleStep::energy, "MeV");
  visit("kinetic_energy", &ParticleStep::kinetic_energy, "MeV");
  visit("cherenkov_photons", &ParticleStep::cherenkov_photons, "");
  visit("scintillation_photons", &ParticleStep::scintillation_photons, "");
  visit("component", &ParticleStep::component, "");
}

void write_hdf5(const PendingFile& target, const Steps& steps,
                const std::vector<Material>& materials) {
  hdf5::Writer file(target.temporary(), target.name());
  file.add_attribute("format", source_file_format);
  if (steps.events) file.add_attribute("events", *steps.events);
  const std::vector<ParticleStep>& rows = *steps.rows;
  const auto write = [&](const char* name, auto member, const char* unit) {
    hdf5::ColumnWriter column(file, std::string("steps/") + name,
                              hdf5::row_type<std::decay_t<decltype(rows[0].*member)>>(), unit);
    if (!rows.empty()) column.append(&(rows[0].*member), rows.size(), sizeof(ParticleStep));
    column.close();
  };
  each_column(steps, write);
  write("material", &ParticleStep::medium, "");
  std::vector<std::string_view> names;
  names.reserve(materials.size());
  for (const Material& material : materials) names.emplace_back(material.name);
  file.add_texts("names/materials", names);
  file.close();
}

template <class T>
void write_cell(std::ostream& out, const T& value) {
  if constexpr (std::is_same_v<T, Vec3d>) {
    for (const double part : {value.x, value.y, value.z}) write_cell(out, part);
  } else {
    bool lacking = false;
    if constexpr (std::is_same_v<T, std::uint32_t>) lacking = value == none;
    constexpr int digits = std::is_same_v<T, float> ? 9 : 17;  // enough to read the same bits
    if (!lacking) out << fmt::format("{:.{}g}", static_cast<double>(value), digits);
    out << ',';
  }
}

void write_text(const PendingFile& target, const Steps& steps,
                const std::vector<Material>& materials) {
  std::ofstream out(target.temporary());
  out << fmt::format("# format: {}\n", source_file_format);
  if (steps.events) out << fmt::format("# events: {}\n", *steps.events);
  each_column(steps, [&](std::string_view name, auto /*member*/, const char* /*unit*/) {
    out << (name == "start" ? "x0,y0,z0" : name == "end" ? "x1,y1,z1" : name) << ',';
  });
  out << "material\n";
  for (const ParticleStep& step : *steps.rows) {
    each_column(steps,
                [&](const char*, auto member, const char*) { write_cell(out, step.*member); });
    if (step.medium != none) out << '"' << materials.at(step.medium).name << '"';
    out << '\n';
  }
  out.close();
  if (!out) throw std::runtime_error(target.name() + ": cannot write it");
}

}  // namespace

void write_steps(const std::filesystem::path& file, const Steps& steps,
                 const std::vector<Material>& materials) {
  PendingFile target(file, {}, FileKind::steps);
  (file.extension() == ".csv" ? write_text : write_hdf5)(target, steps, materials);
  target.commit();
}

}  // namespace aktis
