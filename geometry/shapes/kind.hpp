// What each header in kinds/ needs. A kind of exact solid is one type there, and one entry in
// PrimitiveKinds (shape.hpp). The type holds the solid's sizes as a config gives them, and has:
//
//   file_code             its number in converted files, which is its position in the list
//   fields(self, each)    calls `each` with the members that converted files store
//   is_valid()            whether the members that were read from a file describe a solid
//   is_convex()           true only if the solid is convex; rays in and around it are then faster
//   tessellate(segments)  its mesh, as shape.hpp describes
//   as_operand()          the solid as a leaf of a CSG tree
//   prepare()             its `Prepared`: a trivially copyable type, which kernels and set-up read,
//                         and which has the members that primitive.hpp describes
#pragma once

#include <vector>

#include "core/math/transform.hpp"
#include "geometry/mesh/mesh.hpp"
#include "geometry/shapes/first_hit.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

struct Bounds;
struct CsgNode;
struct FloatPrimitive;
struct Interval;
struct SolidFace;

}  // namespace aktis
