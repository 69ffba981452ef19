// The state and the helpers that the readers of a config's sections share.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "geometry/detector.hpp"
#include "io/config/geometry/importer.hpp"
#include "io/config/in_memory_inputs.hpp"
#include "io/config/json/node.hpp"
#include "io/tables/curves/curve_file.hpp"

namespace aktis::config {

namespace ranges {
inline constexpr Range coordinate{-limits::coordinate, limits::coordinate};
inline constexpr Range size{1e-9, limits::coordinate};
inline constexpr Range size_or_zero{0, limits::coordinate};
inline constexpr Range angle{-1e6, 1e6};
inline constexpr Range time{-limits::time, limits::time};
}  // namespace ranges

/// The contents of a config's files, kept so that a changed config need not read them again.
struct InputCache {
  struct Rows {
    SourceKind kind;
    std::weak_ptr<const ColumnFile> table;  ///< the in-memory table that they came from, if any
  };
  struct Imported {
    ImportRequest request;
    Import import;  ///< without shapes, and before the config's changes
  };

  std::map<std::pair<std::string, Quantity>, Curve> curves;  ///< by their key and JSON text
  std::map<std::string, Rows> rows;                          ///< steps and photons, by their inputs
  std::shared_ptr<const Imported> imported;
};

class Context {
 public:
  Context(const std::filesystem::path& config, Warnings& warnings)
      : folder(config.parent_path()), inputs_{config}, warnings_(&warnings) {}

  /// The file that `name` names, relative to the config's folder.
  std::filesystem::path path(const Node& name) const { return folder / name.name(); }
  /// As `path`, and records the file as an input. Every spelling of a file gives the first one.
  std::filesystem::path input(const Node& name) { return add_input(path(name)); }
  /// Records a file that another input names, and returns its first spelling.
  std::filesystem::path add_input(const std::filesystem::path& file);
  const std::vector<std::filesystem::path>& inputs() const { return inputs_; }
  Warnings& warnings() { return *warnings_; }

  /// Reads a curve: a constant, a list of points or a table file.
  Curve curve(const Node& node, Quantity quantity);

  /// The cache of the previous reading; null if there is none, or if `node` has been overridden.
  const InputCache* previous_cache_for(const Node& node) const {
    return node.is_overridden() ? nullptr : previous_cache;
  }

  /// The in-memory input that replaces the file `name`, or null. Records it as used.
  template <class T>
  std::shared_ptr<const T> find_in_memory(InMemoryInputs::Named<T> InMemoryInputs::*kind,
                                          const Node& name) {
    const auto found = (in_memory.*kind).find(name.name());
    if (found == (in_memory.*kind).end()) return nullptr;
    return (used_in_memory.*kind).insert(*found).first->second;
  }

  std::filesystem::path folder;
  InMemoryInputs in_memory, used_in_memory;
  const InputCache* previous_cache = nullptr;  ///< of the reading before a LiveConfig's change
  InputCache cache;                            ///< filled by this reading
  bool caches_import = false;
  bool makes_solids = true;  ///< if false, shapes and placements are left out
  bool keeps_open_solids = false;
  Importer importer;                           ///< may be empty
  std::map<std::uint32_t, double> mesh_units;  ///< as in Config
  /// The tables of placements that have been read, by their file or by all their keys.
  std::map<std::string, std::vector<Transform>> placement_tables;

 private:
  std::vector<std::filesystem::path> inputs_;
  std::map<std::filesystem::path, std::size_t> input_indices_;  ///< by canonical path
  Warnings* warnings_;
};

/// Null if there is no such entry.
template <class Map>
const typename Map::mapped_type* find_or_null(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

/// Returns work(), and puts the place of `node` before the message of any InputError.
template <class Work>
auto with_place_of(const Node& node, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    node.fail(error.what());
  }
}

/// As with_place_of, for reading the table `file`, which is also blamed if memory runs out.
template <class Read>
auto read_table_at(const Node& node, const std::string& file, const Read& read) {
  try {
    return with_place_of(node, read);
  } catch (const std::bad_alloc&) {
    node.fail("{}: out of memory while reading its rows; use a file with fewer", file);
  }
}

/// The value that the string at `node` stands for, among pairs of a name and a value.
template <class Table>
auto choose(const Node& node, std::string_view kind, const Table& table) {
  Words names;
  names.reserve(std::size(table));
  for (const auto& entry : table) names.push_back(entry.first);
  return table[node.choice(kind, names)].second;
}

/// The names of the entries of some lists, sorted and each once, for unknown_word.
template <class... Lists>
Words names_in(const Lists&... lists) {
  std::set<std::string_view> names;
  const auto add = [&names](const auto& list) {
    for (const auto& entry : list) names.insert(entry.name);
  };
  (add(lists), ...);
  return {names.begin(), names.end()};
}

/// The unit that the string at `node` names, which must be one of `names`.
Unit read_unit(const Node& node, std::string_view kind, const Words& names);

/// Finds the index of a material, a surface or a part by its name.
class NameIndex {
 public:
  explicit NameIndex(std::string kind) : kind_(std::move(kind)) {}

  /// Gives `name` the next index, counting from 0.
  std::uint32_t add(const std::string& name);
  bool contains(const std::string& name) const { return indices_.count(name) != 0; }
  /// For an unknown name, the message also suggests `others`.
  std::uint32_t at(const Node& name, const Words& others = {}) const;

 private:
  std::string kind_;
  std::map<std::string, std::uint32_t> indices_;
};

}  // namespace aktis::config
