// Checks of a shape's numbers.
#pragma once

#include <string>

#include "core/base/error.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// "1.5" and "(1, 2, 3)", to six digits, for messages about shapes.
std::string to_text(double value);
std::string to_text(const Vec3d& point);

/// The caller adds the place in the input.
[[noreturn]] inline void refuse_shape(const std::string& cause) { throw InputError("", cause); }

/// Both also refuse lengths beyond limits::coordinate.
void require_positive(double length, const std::string& name);
void require_not_negative(double length, const std::string& name);

/// For the numbers in a converted file. A shape may be as large as a world that spans all
/// coordinates.
bool is_coordinate(double value);
inline bool is_size(double value) { return value > 0 && is_coordinate(value); }

}  // namespace aktis
