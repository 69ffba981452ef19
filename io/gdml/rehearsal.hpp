// Tries out work that may crash.
#pragma once

#include <functional>
#include <string>

namespace aktis::gdml {

/// Does `work` in a child process, which leaves no trace in this one. If it throws or crashes
/// there, throws an InputError, at `where` unless it was one already. Where no child can be made,
/// it does nothing.
void rehearse(const std::function<void()>& work, const std::string& where);

}  // namespace aktis::gdml
