#include "core/source.hpp"

namespace aktis {

std::vector<Vec3d> corners(const Source& source) { return {source.position}; }

}  // namespace aktis
