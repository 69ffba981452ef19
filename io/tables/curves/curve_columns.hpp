// Whether the default column of a wide table holds the property that it is read for.
#pragma once

#include <string_view>

#include "io/tables/curves/curve_blocks.hpp"
#include "io/tables/header/header.hpp"

namespace aktis {

/// Throws InputError if the header puts the values of `property`, a key of the config, in another
/// column than columns[1], or something that is no property in that one.
void require_property_column(const Header& header, const CurveColumns& columns,
                             std::string_view property);

}  // namespace aktis
