#include "core/physics/surfaces/surface.hpp"

namespace aktis {
namespace {

class Listing {
 public:
  void add(const std::string& key, const Curve& curve) { list_.push_back({key, &curve}); }

  void add(const std::string& key, const std::optional<Curve>& curve) {
    if (curve) add(key, *curve);
  }

  void add(const std::string& key, const ComplexIndex& index) {
    add(key + "/real", index.real);
    add(key + "/imaginary", index.imaginary);
  }

  void add(const std::string& key, const AngleTable& table) {
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
      const std::string row = key + "/" + std::to_string(i);
      add(row + "/detect", table.rows[i].detect);
      add(row + "/diffuse", table.rows[i].diffuse);
      add(row + "/specular", table.rows[i].specular);
      add(row + "/transmit", table.rows[i].transmit);
    }
  }

  void add(const std::string& key, const ThinFilm& film) {
    add(key + "/complex_index", film.index);
    add(key + "/efficiency", film.efficiency);
    add(key + "/diffuse", film.diffuse);
  }

  void add(const std::string& key, const Geant4Surface& s) {
    add(key + "/reflectivity", s.reflectivity);
    add(key + "/transmittance", s.transmittance);
    add(key + "/efficiency", s.efficiency);
    add(key + "/lobe", s.lobe);
    add(key + "/spike", s.spike);
    add(key + "/backscatter", s.backscatter);
    add(key + "/gap_index", s.gap_index);
    if (s.complex_index) add(key + "/complex_index", *s.complex_index);
    add(key + "/coating_index", s.coating_index);
    add(key + "/dichroic", s.dichroic);
  }

  const std::vector<NamedCurve>& list() const { return list_; }

 private:
  std::vector<NamedCurve> list_;
};

template <class Pointer, class AnySurface>
std::vector<Pointer> efficiencies_of(AnySurface& surface) {
  if (auto* s = std::get_if<Geant4Surface>(&surface.model)) return {&s->efficiency};
  if (auto* film = std::get_if<ThinFilm>(&surface.model)) return {&film->efficiency};
  auto* table = std::get_if<AngleTable>(&surface.model);
  if (table == nullptr) return {&surface.detect};
  std::vector<Pointer> curves;
  curves.reserve(table->rows.size());
  for (auto& row : table->rows) curves.push_back(&row.detect);
  return curves;
}

}  // namespace

std::vector<const Curve*> efficiencies(const Surface& surface) {
  return efficiencies_of<const Curve*>(surface);
}

std::vector<Curve*> efficiencies(Surface& surface) { return efficiencies_of<Curve*>(surface); }

std::vector<NamedCurve> named_curves(const Material& material) {
  Listing listing;
  listing.add("refractive_index", material.refractive_index);
  listing.add("group_velocity", material.group_velocity);
  listing.add("absorption_length", material.absorption_length);
  listing.add("rayleigh_length", material.rayleigh_length);
  if (material.mie) listing.add("mie/length", material.mie->length);
  for (std::size_t i = 0; i < material.reemission.size(); ++i) {
    const std::string component = "reemission/" + std::to_string(i);
    listing.add(component + "/absorption_length", material.reemission[i].absorption_length);
    listing.add(component + "/probability", material.reemission[i].probability);
  }
  return listing.list();
}

std::vector<NamedCurve> named_curves(const Surface& surface) {
  Listing listing;
  listing.add("detect", surface.detect);
  listing.add("absorb", surface.absorb);
  listing.add("diffuse", surface.diffuse);
  listing.add("specular", surface.specular);
  if (surface.reemission) listing.add("reemission/probability", surface.reemission->probability);
  if (const auto* s = std::get_if<Geant4Surface>(&surface.model)) listing.add("geant4", *s);
  if (const auto* film = std::get_if<ThinFilm>(&surface.model)) listing.add("film", *film);
  if (const auto* table = std::get_if<AngleTable>(&surface.model)) listing.add("by_angle", *table);
  return listing.list();
}

}  // namespace aktis
