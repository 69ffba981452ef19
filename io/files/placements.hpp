// Tables of placements: x,y,z, optionally followed by r00,...,r22.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/transform.hpp"

namespace aktis {

/// At least one placement, each with a true rotation, in the order of the rows. Throws InputError.
std::vector<Transform> read_placements(const std::filesystem::path& file, Warnings& warnings);

/// read_placements for a table's text, as read_text gives it. `name` is for messages.
std::vector<Transform> parse_placements(std::string_view text, const std::string& name,
                                        Warnings& warnings);

/// Replaces each matrix by the nearest rotation. Throws InputError, at the `place` of its index,
/// for one that is far from any.
void mend_rotations(std::vector<Transform>& placements,
                    const std::function<std::string(std::size_t)>& place, Warnings& warnings);

}  // namespace aktis
