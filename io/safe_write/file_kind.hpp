// Tells the kinds of files apart by their contents, so that none replaces one of another kind.
#pragma once

#include <filesystem>
#include <string>

namespace aktis {

enum class FileKind {
  unknown,  ///< or there is no file
  config,
  gdml,
  converted_geometry,
  html,
  png,
  root,
  other_hdf5,  ///< damaged, or not by Aktis; all that follow may be HDF5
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

/// It uses the HDF5 library, if the file is of that format.
FileKind kind_of_file(const std::filesystem::path& path);

/// That of the output of "run", "map", "predict", "pdf" or "fit".
FileKind kind_of_output(const std::string& command, bool is_shard = false);

bool may_replace(FileKind next, FileKind old);

/// As in "a light map".
const char* description(FileKind kind);

}  // namespace aktis
