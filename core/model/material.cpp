#include "core/model/material.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

namespace aktis {
namespace {

using Type = Geant4Surface::Type;
using Finish = Geant4Surface::Finish;

std::complex<double> index_at(const ComplexIndex& index, double wavelength) {
  return {index.real.at(wavelength), index.imaginary.at(wavelength)};
}

double reflectance(std::complex<double> index) { return std::norm((index - 1.0) / (index + 1.0)); }

SurfaceProbabilities shares_of(const Geant4Surface& s, double wavelength) {
  if (s.type == Type::dielectric_dichroic) {
    return {0, 0, 0, 1 - s.dichroic.rows.front().transmit.at(wavelength)};
  }
  const double efficiency = s.efficiency.at(wavelength);
  if (s.type == Type::coated) return {efficiency, efficiency > 0 ? 1 - efficiency : 0, 0, 0};
  double reflected = s.complex_index ? reflectance(index_at(*s.complex_index, wavelength)) : 1;
  if (s.reflectivity) reflected = s.reflectivity->at(wavelength);
  const double absorbed = std::max(1 - reflected - s.transmittance.at(wavelength), 0.0);
  SurfaceProbabilities shares{absorbed * efficiency, absorbed * (1 - efficiency), 0, 0};
  const bool clear =
      s.finish == Finish::polished || s.finish == Finish::ground || s.finish == Finish::other;
  if (s.type == Type::dielectric_dielectric && clear) return shares;
  (s.finish < Finish::ground ? shares.specular : shares.diffuse) = reflected;
  return shares;
}

SurfaceProbabilities shares_of(const ThinFilm& film, double wavelength) {
  const std::complex<double> index = index_at(film.index, wavelength);
  const double reflected = reflectance(index);
  const double depth = 4 * M_PI * index.imag() * film.thickness_nm / wavelength;
  const double absorbed = (1 - reflected) * (film.transmissive ? 1 - std::exp(-depth) : 1);
  const double efficiency = film.efficiency.at(wavelength);
  const double diffuse = film.diffuse.at(wavelength);
  return {absorbed * efficiency, absorbed * (1 - efficiency), reflected * diffuse,
          reflected * (1 - diffuse)};
}

SurfaceProbabilities shares_of(const AngleRow& row, double wavelength) {
  SurfaceProbabilities s{row.detect.at(wavelength), 0, row.diffuse.at(wavelength),
                         row.specular.at(wavelength)};
  s.absorb = std::max(1 - s.detect - s.diffuse - s.specular - row.transmit.at(wavelength), 0.0);
  return s;
}

}  // namespace

bool can_detect(const Surface& surface) {
  if (const auto* geant4 = std::get_if<Geant4Surface>(&surface.model)) {
    return geant4->type != Type::dielectric_dichroic && geant4->efficiency.maximum() > 0;
  }
  if (const auto* film = std::get_if<ThinFilm>(&surface.model)) {
    return film->efficiency.maximum() > 0;
  }
  if (const auto* table = std::get_if<AngleTable>(&surface.model)) {
    return std::any_of(table->rows.begin(), table->rows.end(),
                       [](const AngleRow& row) { return row.detect.maximum() > 0; });
  }
  return surface.detect.maximum() > 0;
}

SurfaceProbabilities approximate_probabilities(const Surface& surface, double wavelength) {
  if (const auto* geant4 = std::get_if<Geant4Surface>(&surface.model)) {
    return shares_of(*geant4, wavelength);
  }
  if (const auto* film = std::get_if<ThinFilm>(&surface.model)) return shares_of(*film, wavelength);
  if (const auto* table = std::get_if<AngleTable>(&surface.model)) {
    return shares_of(table->rows.front(), wavelength);
  }
  return {surface.detect.at(wavelength), surface.absorb.at(wavelength),
          surface.diffuse.at(wavelength), surface.specular.at(wavelength)};
}

}  // namespace aktis
