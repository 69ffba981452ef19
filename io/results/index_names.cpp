#include "io/results/index_names.hpp"

#include <algorithm>

namespace aktis {

void write_index_names(hdf5::Writer& file, const IndexNames& index_names, bool with_solids) {
  const ChannelTable<VectorColumn> channels = channel_table(index_names);
  ChannelTable<VectorColumn>::for_each_column(
      [&](const ColumnInfo& info, const auto& values) {
        file.add_column(std::string("channels/") + info.name, values, info.unit);
      },
      channels);
  std::vector<std::string_view> names;
  names.reserve(channels.solid.size());
  for (const std::uint32_t solid : channels.solid) names.push_back(index_names.solids.at(solid));
  file.add_texts("channels/name", names);
  file.add_texts("names/processes", {std::begin(process_names), std::end(process_names)});
  file.add_texts("names/materials", index_names.materials);
  file.add_texts("names/surfaces", index_names.surfaces);
  if (with_solids) file.add_texts("names/solids", index_names.solids);
}

StoredIndexNames::StoredIndexNames(const hdf5::Reader& file) {
  const auto read_names = [&](const char* dataset, std::vector<std::string>& names) {
    if (file.has(dataset)) names = file.texts(dataset);
    return std::vector<std::string_view>(names.begin(), names.end());
  };
  index_names_.materials = read_names("names/materials", materials_);
  index_names_.surfaces = read_names("names/surfaces", surfaces_);
  index_names_.solids = read_names("names/solids", solids_);

  channel_names_ = file.texts("channels/name");
  const std::size_t count = channel_names_.size();
  const auto solids = file.column<std::uint32_t>("channels/solid", 0, count);
  const auto positions = file.column<Vec3d>("channels/position", 0, count);
  const auto rotations = file.column<Rotation<double>>("channels/rotation", 0, count);
  if (file.has("channels/id")) {
    index_names_.channel_ids = file.column<std::uint64_t>("channels/id", 0, count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (solids[i] >= limits::placed_solids) file.fail("channels/solid is damaged");
    index_names_.channels.push_back({solids[i], {rotations[i], positions[i]}});
    index_names_.solids.resize(std::max(index_names_.solids.size(), std::size_t{solids[i]} + 1));
    index_names_.solids[solids[i]] = channel_names_[i];
  }
}

}  // namespace aktis
