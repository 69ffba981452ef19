// A detector in Aktis's own form: one file, which holds every number exactly. docs/gdml.md
// describes the format.
#pragma once

#include <filesystem>
#include <string>

#include "geometry/detector.hpp"

namespace aktis {

/// The content of the file. A tree must list each logical volume after all that it holds, as
/// convert_volumes does.
std::string converted_bytes(const Detector& detector);

/// Throws InputError if the file is of another kind, of a newer format, or damaged.
Detector read_converted(const std::filesystem::path& file);

}  // namespace aktis
