// Which solid lies in which. A point belongs to the smallest closed solid that contains it.
#pragma once

#include "geometry/scene/nesting/neighbours.hpp"
#include "geometry/scene/nesting/rods.hpp"

namespace aktis {

struct Overlap {
  /// Placed solids. In an explicit hierarchy, they are two siblings, or a daughter and the mother
  /// from which it protrudes.
  std::uint32_t smaller, larger;
  Vec3d where;
  bool identical;  ///< both fill the same space
  bool protrudes = false;
  Passage passage = Passage::not_a_passage;  ///< of `smaller`, as a rod, through `larger`

  /// For messages: what `smaller` does to `larger`.
  const char* verb() const {
    if (protrudes) return "protrudes from its mother";
    return identical ? "fills the same space as" : "overlaps";
  }
};

struct Nesting {
  struct SolidInfo {
    std::uint32_t volume = none;  ///< the volume that it encloses; none for a sheet
    std::uint32_t mother = world_volume;
    double tolerance = 0;               ///< above 0 if it is in contact with another
    FaceMask faces = 0;                 ///< of a primitive: the mask of those in contact
    bool all_faces_in_contact = false;  ///< any of its faces may lie within another
    /// In an explicit hierarchy, where its faces in contact may lie: inside a sibling or a
    /// daughter, outside its mother, or on its mother's surface.
    bool shares_space = false, protrudes = false, touches_mother = false;
    std::vector<FacetAllowances> allowances{};

    /// Records its side of a relation.
    void add_contact(double its_tolerance, FaceMask its_faces, const FacetAllowances& more) {
      tolerance = std::max(tolerance, its_tolerance);
      faces |= its_faces;
      if (more) allowances.push_back(more);
    }
  };

  struct VolumeInfo {
    std::uint32_t solid = none;
    std::vector<std::uint32_t> contents;  ///< the daughters and sheets that border on it, in order
    std::vector<std::uint32_t> overlapping_volumes;  ///< the larger ones, smallest first
  };

  std::vector<SolidInfo> solids;
  std::vector<VolumeInfo> volumes;         ///< the world first, and mothers before daughters
  std::vector<std::vector<bool>> contact;  ///< by shape and triangle pair
  /// In an explicit hierarchy, only the overlaps in the first copy of each logical volume.
  std::vector<Overlap> overlaps;
  /// By placed solid of an explicit hierarchy: the siblings that it touches or overlaps.
  std::vector<std::vector<std::uint32_t>> siblings;
};

void sort_overlaps(Nesting& nesting);

/// Derives the nesting of a detector without an explicit hierarchy. Volumes are numbered from the
/// largest to the smallest. A closed sheet that crosses nothing gets a volume like any closed
/// solid, which shortens the rays within it. Every other sheet is listed in each volume that it may
/// reach.
Nesting nest(const Expansion& expansion, const std::vector<Body>& bodies, double least_tolerance);

/// Finds where the volumes of an explicit hierarchy touch, overlap, or protrude from their mothers.
/// Placed solid i has volume i + 1. Each logical volume is examined once, with its daughters.
Nesting nest_explicit(const VolumeTree& tree, const Expansion& expansion,
                      const std::vector<Body>& bodies, double least_tolerance);

}  // namespace aktis
