// What the indices in a run's results stand for: the groups /channels and /names of its file.
#pragma once

#include <string_view>
#include <vector>

#include "core/model/columns.hpp"
#include "geometry/scene/scene.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis {

/// The names are views of strings that the scene owns.
struct IndexNames {
  std::vector<Channel> channels;
  std::vector<std::string_view> materials;
  std::vector<std::string_view> solids;  ///< by placed solid
  std::vector<std::string_view> surfaces{};
  std::vector<std::uint64_t> channel_ids{};  ///< from the config; empty if it gives none
};

// clang-format off
#define AKTIS_CHANNEL_COLUMNS(X)                                                                 \
  X(std::uint64_t,    id,       "",   "the user's id for the channel, or else its number")       \
  X(Vec3d,            position, "mm", "the origin of the channel's solid, in world coordinates") \
  X(Rotation<double>, rotation, "",   "the rotation from the solid's frame to the world's")      \
  X(std::uint32_t,    solid,    "",   "the number of the placed solid")
// clang-format on

AKTIS_DEFINE_TABLE(ChannelTable, "channels", AKTIS_CHANNEL_COLUMNS);

/// One row for each channel. A channel's name is that of its solid.
inline ChannelTable<VectorColumn> channel_table(const IndexNames& names) {
  ChannelTable<VectorColumn> table;
  for (const Channel& channel : names.channels) {
    const std::size_t row = table.id.size();
    table.id.push_back(names.channel_ids.empty() ? row : names.channel_ids.at(row));
    table.position.push_back(channel.placement.position);
    table.rotation.push_back(channel.placement.rotation);
    table.solid.push_back(channel.solid);
  }
  return table;
}

/// /names/solids, which has a row for every placed solid, is written only `with_solids`.
void write_index_names(hdf5::Writer& file, const IndexNames& index_names, bool with_solids = false);

class StoredIndexNames {
 public:
  explicit StoredIndexNames(const hdf5::Reader& file);
  StoredIndexNames(const StoredIndexNames&) = delete;
  StoredIndexNames& operator=(const StoredIndexNames&) = delete;

  /// The names are views into this object. A list that the file lacks is empty, and `solids` may
  /// end with the last solid that is a channel.
  const IndexNames& get() const { return index_names_; }

 private:
  std::vector<std::string> materials_, surfaces_, solids_, channel_names_;
  IndexNames index_names_;
};

}  // namespace aktis
