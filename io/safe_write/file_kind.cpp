#include "io/safe_write/file_kind.hpp"

#include <zlib.h>

#include <algorithm>
#include <memory>

#include "core/base/error.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis {
namespace {

/// The first bytes of a file, unpacked if it is gzipped.
std::string head_of(const std::filesystem::path& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rbe"), gzclose);
  std::string head(1U << 16U, '\0');
  const int size = file ? gzread(file.get(), head.data(), static_cast<unsigned>(head.size())) : 0;
  head.resize(static_cast<std::size_t>(std::max(size, 0)));
  return head;
}

FileKind kind_of_hdf5(const hdf5::Reader& file) {
  if (const auto kind = file.text_attribute("portion_kind")) return kind_of_output(*kind, true);
  if (const auto kind = file.text_attribute("kind")) return kind_of_output(*kind);
  if (file.has("names/processes")) return FileKind::run;
  if (file.has("vis") && file.has("numvox")) return FileKind::dense_map;
  if (file.has("steps")) return FileKind::steps;
  return file.has("photons") ? FileKind::photons : FileKind::other_hdf5;
}

}  // namespace

FileKind kind_of_file(const std::filesystem::path& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return FileKind::unknown;
  const std::string head = head_of(path);
  const auto starts = [&](std::string_view text) { return head.rfind(text, 0) == 0; };
  const auto has = [&](std::string_view text) { return head.find(text) != std::string::npos; };
  if (starts("\x89HDF")) {
    try {
      return kind_of_hdf5(hdf5::Reader(path));
    } catch (const InputError&) {
      return FileKind::other_hdf5;
    }
  }
  if (starts("Aktis geometry, format ")) return FileKind::converted_geometry;
  if (starts("\x89PNG")) return FileKind::png;
  if (starts({"root\0", 5})) return FileKind::root;
  if (starts("<!DOCTYPE html>")) return FileKind::html;
  if (starts("# format:")) return has("x0") ? FileKind::steps : FileKind::photons;
  if (has("<gdml")) return FileKind::gdml;
  return has("\"geometry\"") || has("\"materials\"") ? FileKind::config : FileKind::unknown;
}

FileKind kind_of_output(const std::string& command, bool is_shard) {
  if (command == "run") return is_shard ? FileKind::run_shard : FileKind::run;
  if (command == "map") return is_shard ? FileKind::map_shard : FileKind::map;
  if (command == "predict") return FileKind::prediction;
  if (command == "pdf") return FileKind::pdf;
  return command == "fit" ? FileKind::fit : FileKind::other_hdf5;
}

bool may_replace(FileKind next, FileKind old) {
  return old == next || old == FileKind::unknown ||
         (old == FileKind::other_hdf5 && next > FileKind::other_hdf5);
}

const char* description(FileKind kind) {
  // clang-format off
  switch (kind) {
    case FileKind::config: return "a config";
    case FileKind::gdml: return "a GDML file";
    case FileKind::converted_geometry: return "a converted geometry";
    case FileKind::html: return "an HTML page";
    case FileKind::png: return "a PNG picture";
    case FileKind::root: return "a ROOT file";
    case FileKind::other_hdf5: return "an HDF5 file";
    case FileKind::run: return "the output of a run";
    case FileKind::run_shard: return "a shard of a run";
    case FileKind::map: return "a light map";
    case FileKind::map_shard: return "a shard of a light map";
    case FileKind::prediction: return "the output of `predict`";
    case FileKind::pdf: return "the output of `pdf`";
    case FileKind::fit: return "the output of `fit`";
    case FileKind::dense_map: return "an exported map";
    case FileKind::steps: return "a table of steps";
    case FileKind::photons: return "a table of photons";
    case FileKind::unknown: break;
  }
  // clang-format on
  return "a file";
}

}  // namespace aktis
