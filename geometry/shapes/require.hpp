// Checks of a shape's numbers. Each throws InputError with no `where`.
#pragma once

#include <string>

#include "core/base/error.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// For messages.
std::string to_text(double value);
std::string to_text(const Vec3d& point);

[[noreturn]] inline void refuse_shape(const std::string& cause) { throw InputError("", cause); }

/// Both also refuse lengths beyond limits::coordinate.
void require_positive(double length, const std::string& name);
void require_not_negative(double length, const std::string& name);

}  // namespace aktis
