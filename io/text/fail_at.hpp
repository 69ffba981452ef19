// Refuses input with a formatted message. Files for a GPU's compiler must not include this.
#pragma once

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/format.hpp"

namespace aktis {

/// Throws an InputError at `where`, whose cause is fmt::format(cause, args...).
template <class... Args>
[[noreturn]] void fail_at(const std::string& where, fmt::format_string<Args...> cause,
                          Args&&... args) {
  throw InputError(where, fmt::format(cause, std::forward<Args>(args)...));
}

}  // namespace aktis
