#include "drivers/app/maps/memory_map.hpp"

#include "io/safe_write/pending_file.hpp"

namespace aktis::app {

MemoryMap::MemoryMap(std::string name, LightMap map, IndexNames index_names, MapFileHeader header)
    : name_(std::move(name)),
      header_(std::move(header)),
      map_(std::move(map)),
      index_names_(std::move(index_names)) {
  for (auto* const list : {&index_names_.materials, &index_names_.solids, &index_names_.surfaces}) {
    for (std::string_view& view : *list) view = strings_.emplace_back(view);
  }
}

std::shared_ptr<MemoryMap> MemoryMap::load(const std::filesystem::path& file,
                                           MapReader::Times times) {
  const MapReader reader(file);
  LightMap map = reader.whole(times);
  return std::make_shared<MemoryMap>(reader.file().name(), std::move(map),
                                     StoredIndexNames(reader.file()).get(), reader.header());
}

void MemoryMap::save(const std::filesystem::path& file) const {
  PendingFile pending(file, {}, FileKind::map);
  hdf5::Writer target(pending.temporary(), pending.name());
  MapWriter writer(target, map().layout);
  writer.append(map().rows);
  writer.close();
  write_index_names(target, index_names_);
  write_map_header(target, header_);
  target.close();
  pending.commit();
}

}  // namespace aktis::app
