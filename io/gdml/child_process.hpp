// Runs work that may crash, such as Geant4's GDML parser, in a subprocess.
#pragma once

#include <functional>
#include <string>

namespace aktis::gdml {

/// Returns work(), done in a child process, which leaves no trace in this one. An exception is
/// thrown again here, and a crash becomes an InputError at `where`. Where no child can be made, the
/// work is done in this process.
std::string in_child_process(const std::function<std::string()>& work, const std::string& where);

}  // namespace aktis::gdml
