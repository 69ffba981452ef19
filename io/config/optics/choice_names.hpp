// The config's words for the choices in materials and surfaces.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "core/model/material.hpp"

namespace aktis::config {

template <class Choice, std::size_t Count>
using Names = std::array<std::pair<std::string_view, Choice>, Count>;

inline constexpr Names<Delay, 2> delay_names{
    {{"exponential", Delay::exponential}, {"fixed", Delay::fixed}}};

inline constexpr Names<BoundaryRules, 2> rules_names{
    {{"aktis", BoundaryRules::aktis}, {"geant4", BoundaryRules::geant4}}};

inline constexpr Names<Particle, 6> particle_names{{{"electron", Particle::electron},
                                                    {"proton", Particle::proton},
                                                    {"deuteron", Particle::deuteron},
                                                    {"triton", Particle::triton},
                                                    {"alpha", Particle::alpha},
                                                    {"ion", Particle::ion}}};

inline constexpr Names<Geant4Surface::Type, 4> surface_type_names{
    {{"dielectric_dielectric", Geant4Surface::Type::dielectric_dielectric},
     {"dielectric_metal", Geant4Surface::Type::dielectric_metal},
     {"dielectric_dichroic", Geant4Surface::Type::dielectric_dichroic},
     {"coated", Geant4Surface::Type::coated}}};

inline constexpr Names<Geant4Surface::Model, 5> surface_model_names{
    {{"glisur", Geant4Surface::Model::glisur},
     {"unified", Geant4Surface::Model::unified},
     {"LUT", Geant4Surface::Model::lut},
     {"DAVIS", Geant4Surface::Model::davis},
     {"dichroic", Geant4Surface::Model::dichroic}}};

inline constexpr Names<Geant4Surface::Finish, 7> finish_names{
    {{"polished", Geant4Surface::Finish::polished},
     {"polishedfrontpainted", Geant4Surface::Finish::polished_front_painted},
     {"polishedbackpainted", Geant4Surface::Finish::polished_back_painted},
     {"ground", Geant4Surface::Finish::ground},
     {"groundfrontpainted", Geant4Surface::Finish::ground_front_painted},
     {"groundbackpainted", Geant4Surface::Finish::ground_back_painted},
     {"other", Geant4Surface::Finish::other}}};

}  // namespace aktis::config
