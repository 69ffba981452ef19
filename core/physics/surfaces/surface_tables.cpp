// The part of OpticsTables that flattens the models of surfaces.
#include "core/base/error.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis {
namespace {

using Type = Geant4Surface::Type;
using Model = Geant4Surface::Model;
using Finish = Geant4Surface::Finish;

Geant4Record::Kind kind_of(const Geant4Surface& s) {
  using Kind = Geant4Record::Kind;
  const bool back =
      s.finish == Finish::polished_back_painted || s.finish == Finish::ground_back_painted;
  const bool front =
      s.finish == Finish::polished_front_painted || s.finish == Finish::ground_front_painted;
  if (back && !s.gap_index) return Kind::black;
  if (s.type == Type::dielectric_metal) return Kind::metal;
  if (s.type == Type::dielectric_dichroic) return Kind::dichroic;
  if (s.type == Type::coated) return Kind::coated;
  return back ? Kind::back_painted : front ? Kind::front_painted : Kind::dielectric;
}

/// All but the curves.
Geant4Record resolve(const Geant4Surface& s) {
  const bool dielectric = s.type == Type::dielectric_dielectric;
  const bool polished = s.finish == Finish::polished;
  Geant4Record r;
  r.kind = kind_of(s);
  r.ground = s.finish == Finish::ground;
  r.ground_paint =
      s.finish == Finish::ground_front_painted || s.finish == Finish::ground_back_painted;
  r.needs_two_media = dielectric && (polished || r.ground);
  r.gaussian_facets = s.model != Model::glisur && s.model != Model::dichroic;
  r.unified = !polished && (dielectric ? s.model == Model::unified : s.model != Model::glisur);
  r.complex = s.complex_index.has_value();
  r.given_reflectivity = s.reflectivity || !s.complex_index;
  r.frustrated = s.frustrated_transmission;
  if (!polished) r.spread = static_cast<float>(r.gaussian_facets ? s.sigma_alpha : 1 - s.polish);
  r.roughness = static_cast<float>(s.roughness_nm);
  r.thickness = static_cast<float>(s.coating_thickness_nm);
  return r;
}

template <class Record>
std::uint32_t append(std::vector<Record>& records, const Record& record) {
  records.push_back(record);
  return static_cast<std::uint32_t>(records.size()) - 1;
}

}  // namespace

Geant4Record OpticsTables::geant4_record(const Geant4Surface& s) {
  const auto constant = [&](const Curve& curve) {
    return add_curve(s.model == Model::unified ? curve : Curve{});
  };
  const ComplexIndex index = s.complex_index.value_or(ComplexIndex{});
  Geant4Record r = resolve(s);
  r.first_row = add_rows(s.dichroic);
  r.reflectivity = add_curve(s.reflectivity.value_or(Curve::constant(1)));
  r.transmittance = add_curve(s.transmittance);
  r.efficiency = add_curve(s.efficiency);
  r.lobe = constant(s.lobe);
  r.spike = constant(s.spike);
  r.backscatter = constant(s.backscatter);
  r.real = add_curve(index.real);
  r.imaginary = add_curve(index.imaginary);
  r.layer = add_curve(s.type == Type::coated ? s.coating_index : s.gap_index.value_or(Curve{}));
  return r;
}

std::uint32_t OpticsTables::add_rows(const AngleTable& table) {
  const auto first = static_cast<std::uint32_t>(rows_.size());
  auto following = static_cast<std::uint32_t>(table.rows.size());
  for (const AngleRow& row : table.rows) {
    rows_.push_back({static_cast<float>(row.angle), --following, add_curve(row.detect),
                     add_curve(row.diffuse), add_curve(row.specular), add_curve(row.transmit)});
  }
  return first;
}

SurfaceModel OpticsTables::add_model(const Surface& surface) {
  using Kind = SurfaceModel::Kind;
  if (const auto* unmodelled = std::get_if<UnmodelledSurface>(&surface.model)) {
    throw InputError("", "the surface \"" + surface.name + "\" is of the kind " + unmodelled->kind +
                             R"(, which Aktis does not model; replace it under "surfaces")");
  }
  if (const auto* s = std::get_if<Geant4Surface>(&surface.model)) {
    return {Kind::geant4, append(geant4_, geant4_record(*s))};
  }
  if (const auto* film = std::get_if<ThinFilm>(&surface.model)) {
    return {Kind::film,
            append(films_, {add_curve(film->index.real), add_curve(film->index.imaginary),
                            add_curve(film->efficiency), add_curve(film->diffuse),
                            static_cast<float>(film->thickness_nm), film->transmissive})};
  }
  if (const auto* table = std::get_if<AngleTable>(&surface.model)) {
    return {Kind::angles, add_rows(*table)};
  }
  if (surface.reemission) return {Kind::shifter, add_component(*surface.reemission)};
  return {};
}

}  // namespace aktis
