// Where a detector's items and channels lie.
#pragma once

#include "drivers/python/work.hpp"

namespace aktis::python {

/// The position, rotation, solid and id of each channel.
Arrays channel_arrays(const IndexNames& index_names);

/// The position and rotation of each copy of the item or physical volume of this name.
Arrays placement_arrays(const library::LoadedDetector& detector, const std::string& item);

/// Of an item's "rotation", as one row.
Array rotation_matrix(const std::string& json);

/// With `mend`, the matrices are taken as those of a table of placements are.
void move_item(const Call& call, const std::string& item, const std::vector<std::uint32_t>& copies,
               std::vector<Transform> placements, bool mend);

}  // namespace aktis::python
