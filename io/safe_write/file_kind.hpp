// Recognises a file by its contents, so that an output never replaces a file of another kind.
#pragma once

#include <filesystem>
#include <string>

namespace aktis {

enum class FileKind {
  unknown,  ///< not recognised, or there is no such file
  config,
  gdml,
  converted_geometry,
  html,
  png,
  root,
  other_hdf5,  ///< damaged, or not written by Aktis; the kinds below may be HDF5 files
  run,
  run_shard,
  map,
  map_shard,
  prediction,
  pdf,
  fit,
  dense_map,
  steps,
  photons,
};

/// Calls the HDF5 library if the file has that format.
FileKind kind_of_file(const std::filesystem::path& path);

/// The kind of file that a command writes: "run", "map", "predict", "pdf" or "fit".
FileKind kind_of_output(const std::string& command, bool is_shard = false);

/// Whether a new file of the kind `next` may take the place of one of the kind `old`.
bool may_replace(FileKind next, FileKind old);

/// The kind in words for a message, such as "a light map".
const char* description(FileKind kind);

}  // namespace aktis
