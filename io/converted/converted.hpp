// A detector in Aktis's own form: one file, which holds every number exactly.
// docs/reference/gdml.md describes the format.
#pragma once

#include <filesystem>
#include <string>

#include "geometry/detector.hpp"
#include "io/config/geometry/importer.hpp"

namespace aktis {

/// The content of the file. A tree must list each logical volume after all that it holds, as
/// convert_volumes does.
std::string converted_bytes(const Detector& detector);

/// Throws InputError if the file is of another kind, of a newer format, or damaged. Warns of the
/// facets of format 1.
Detector read_converted(const std::filesystem::path& file, Warnings& warnings);

/// A key for caching, which is equal only for equal trees.
std::string tree_bytes(const CsgNode& tree);

/// An import and its warnings, on their way from one process to another.
std::string import_bytes(const Import& import, const Warnings& warnings);
/// The reverse of import_bytes. `file` is the file that was imported. Appends to `warnings`.
Import read_import(std::string_view bytes, const std::filesystem::path& file, Warnings& warnings);

}  // namespace aktis
