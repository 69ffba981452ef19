// The config's words for the choices in a material, which the reader and the writer share.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "core/model/material.hpp"

namespace aktis::config {

template <class Choice, std::size_t Count>
using ChoiceNames = std::array<std::pair<std::string_view, Choice>, Count>;

inline constexpr ChoiceNames<BoundaryRules, 2> rules_names{
    {{"aktis", BoundaryRules::aktis}, {"geant4", BoundaryRules::geant4}}};

inline constexpr ChoiceNames<Particle, 6> particle_names{{{"electron", Particle::electron},
                                                          {"proton", Particle::proton},
                                                          {"deuteron", Particle::deuteron},
                                                          {"triton", Particle::triton},
                                                          {"alpha", Particle::alpha},
                                                          {"ion", Particle::ion}}};

}  // namespace aktis::config
