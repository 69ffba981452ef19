// Which columns of a table of placements hold what, and in which unit.
#pragma once

#include <array>

#include "io/tables/header/preamble.hpp"
#include "io/tables/placements.hpp"

namespace aktis {

inline constexpr std::array<std::string_view, 12> placement_fields{
    "x", "y", "z", "r00", "r01", "r02", "r10", "r11", "r12", "r20", "r21", "r22"};

struct PlacementColumns {
  std::array<std::size_t, 12> columns{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};  ///< by field
  std::size_t fields = 3;  ///< 12 with a rotation
  std::size_t width = 3;   ///< cells in a row
};

/// Whether x, y and z are among the labels.
bool is_placement_header(const Labels& labels);

/// Without a header, the number of cells in the `first` row decides. Throws InputError.
PlacementColumns find_placement_columns(const Preamble& preamble, const Header& header,
                                        const Row* first, const PlacementFormat& format,
                                        Warnings& warnings);
/// The units of x, y and z. Throws InputError.
std::array<Unit, 3> position_units(const Header& header, const PlacementColumns& layout,
                                   const PlacementFormat& format, Warnings& warnings);

}  // namespace aktis
