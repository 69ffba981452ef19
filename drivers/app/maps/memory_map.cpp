#include "drivers/app/maps/memory_map.hpp"

#include "drivers/app/shared_runtime.hpp"
#include "io/results/index_names_file.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::python {

MemoryMap::MemoryMap(std::string name, LightMap map, const IndexNames& index_names,
                     MapFileHeader header)
    : contents_(std::make_shared<Contents>(Contents{
          std::move(name), StoredField(std::move(map)), std::move(header), index_names, {}})) {
  IndexNames& own = contents_->index_names;
  for (auto* const list : {&own.materials, &own.solids, &own.surfaces}) {
    for (std::string_view& view : *list) view = contents_->names.emplace_back(view);
  }
}

MemoryMap MemoryMap::load(const std::filesystem::path& file) {
  const library::ProcessLock turn = library::lock_process();
  const MapReader reader(file);
  const hdf5::Reader& stored = reader.file();
  return {stored.name(), reader.whole(MapReader::Times::read), StoredIndexNames(stored).get(),
          reader.header()};
}

void MemoryMap::save(const std::filesystem::path& file) const {
  const library::ProcessLock turn = library::lock_process();
  const LightMap& map = field().map();
  PendingFile pending(file, {}, FileKind::map);
  hdf5::Writer target(pending.temporary(), pending.name());
  MapWriter writer(target, map.layout);
  writer.append(map.rows);
  writer.close();
  write_index_names(target, contents_->index_names);
  write_map_header(target, contents_->header);
  target.close();
  pending.commit();
}

Arrays MemoryMap::arrays() const {
  const auto& [layout, rows] = field().map();
  Arrays arrays;
  arrays["grid/corners"] = shared<Vec3d>({layout.grid.lower, layout.grid.upper}).whole();
  arrays["grid/voxels"] = shared<Vec3<std::uint32_t>>({layout.grid.counts}).whole();
  arrays["channels/position"] = shared(contents_, layout.channel_positions).whole();
  arrays["voxels/photons"] = shared(contents_, rows.photons).whole();
  add_sparse("visibility", contents_, rows.visibility, arrays);
  arrays["visibility/error"] = shared(contents_, rows.error).whole();
  if (layout.time.bins > 0) {
    add_sparse("time", contents_, rows.times, arrays);
    std::vector<double> edges(layout.time.bins + 1, layout.time.upper);
    for (std::uint32_t i = 0; i < layout.time.bins; ++i) {
      edges[i] = layout.time.lower + i * layout.time.width();
    }
    arrays["time/edges"] = shared(std::move(edges)).whole();
  }
  for (auto& entry : arrays) entry.second.writable = false;
  return arrays;
}

}  // namespace aktis::python
