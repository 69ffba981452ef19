#include "io/output/legend_file.hpp"

#include <iterator>
#include <numeric>

namespace aktis {

void write_legend(hdf5::File& file, const Legend& legend, bool with_solids) {
  std::vector<Vec3d> positions;
  std::vector<Rotation<double>> rotations;
  std::vector<std::uint32_t> solids;
  std::vector<std::string_view> names;
  for (const Channel& channel : legend.channels) {
    positions.push_back(channel.placement.position);
    rotations.push_back(channel.placement.rotation);
    solids.push_back(channel.solid);
    names.push_back(legend.solids.at(channel.solid));
  }
  std::vector<std::uint64_t> indices(legend.channels.size());
  std::iota(indices.begin(), indices.end(), 0);
  file.add_column("channels/id", legend.channel_ids.empty() ? indices : legend.channel_ids);
  file.add_column("channels/position", positions, "mm");
  file.add_column("channels/rotation", rotations);
  file.add_column("channels/solid", solids);
  file.add_texts("channels/name", names);
  file.add_texts("names/processes", {std::begin(process_names), std::end(process_names)});
  file.add_texts("names/materials", legend.materials);
  file.add_texts("names/surfaces", legend.surfaces);
  if (with_solids) file.add_texts("names/solids", legend.solids);
}

StoredLegend::StoredLegend(const hdf5::Reader& file) {
  const auto read_names = [&](const char* dataset, std::vector<std::string>& names) {
    if (file.has(dataset)) names = file.texts(dataset);
    return std::vector<std::string_view>(names.begin(), names.end());
  };
  legend_.materials = read_names("names/materials", materials_);
  legend_.surfaces = read_names("names/surfaces", surfaces_);
  legend_.solids = read_names("names/solids", solids_);
  read_channels(file);
}

void StoredLegend::read_channels(const hdf5::Reader& file) {
  channel_names_ = file.texts("channels/name");
  const std::size_t count = channel_names_.size();
  const auto solids = file.column<std::uint32_t>("channels/solid", 0, count);
  const auto positions = file.column<Vec3d>("channels/position", 0, count);
  const auto rotations = file.column<Rotation<double>>("channels/rotation", 0, count);
  if (file.has("channels/id")) {
    legend_.channel_ids = file.column<std::uint64_t>("channels/id", 0, count);
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (solids[i] >= limits::placed_solids) file.fail("channels/solid is damaged");
    legend_.channels.push_back({solids[i], {rotations[i], positions[i]}});
    if (solids[i] >= legend_.solids.size()) legend_.solids.resize(std::size_t{solids[i]} + 1);
    legend_.solids[solids[i]] = channel_names_[i];
  }
}

}  // namespace aktis
