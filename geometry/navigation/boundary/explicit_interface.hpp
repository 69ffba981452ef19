// The interface between two volumes of an explicit hierarchy, by Geant4's rules.
#pragma once

#include "core/base/search.hpp"
#include "geometry/navigation/boundary/crossing.hpp"

namespace aktis {

AKTIS_FUNCTION std::uint32_t border_between(const GeometryView& geometry,
                                            const VolumeIdentity& from, const VolumeIdentity& to) {
  const BorderTo* borders = geometry.borders + from.first_border;
  const std::uint32_t i = partition_index(
      std::uint32_t{0}, from.borders, [&](std::uint32_t k) { return borders[k].to < to.physical; });
  return i < from.borders && borders[i].to == to.physical ? borders[i].surface : none;
}

struct Interface {
  std::uint32_t surface = none;
  bool detects = false;  ///< it is the skin of the volume being left, and can detect
};

/// A sensor's own surface comes first, and then a border. Of two skins, a daughter's wins on the
/// way into it, and otherwise that of the volume being left. Both arguments are placed solids.
AKTIS_FUNCTION Interface interface_between(const GeometryView& geometry, std::uint32_t left,
                                           std::uint32_t entered) {
  const VolumeIdentity &from = geometry.identities[left], &to = geometry.identities[entered];
  if (to.sensor != none) return {to.sensor};
  const std::uint32_t border = border_between(geometry, from, to);
  if (border != none) return {border};
  const bool inwards = to.mother_logical == from.logical;
  if (from.skin == none || (inwards && to.skin != none)) return {to.skin};
  return {from.skin, from.skin_detects != 0};
}

/// Completes a crossing from the volume `left` to `crossing.volume`, whatever lay between them.
AKTIS_FUNCTION void resolve_explicit_interface(const GeometryView& geometry, std::uint32_t left,
                                               BoundaryCrossing& crossing) {
  crossing.medium = geometry.volumes[crossing.volume].medium;
  if (crossing.volume == left) {
    crossing.kind = BoundaryCrossing::Kind::graze;
  } else if (crossing.volume == world_volume) {
    crossing.kind = BoundaryCrossing::Kind::escape;
    crossing.solid = 0;
  } else {
    crossing.solid = crossing.volume - 1;
    crossing.channel = geometry.sides[crossing.solid].channel;
    const Interface met =
        left == world_volume ? Interface{} : interface_between(geometry, left - 1, crossing.solid);
    crossing.surface = met.surface;
    // Set-up gives a channel to each volume that it finds beside a skin which detects.
    const bool unforeseen = met.detects && crossing.channel == none;
    crossing.kind =
        unforeseen ? BoundaryCrossing::Kind::inconsistent : BoundaryCrossing::Kind::boundary;
  }
}

}  // namespace aktis
