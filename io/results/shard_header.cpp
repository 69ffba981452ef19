#include "io/results/shard_header.hpp"

#include <fmt/format.h>

#include "core/base/assert.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis {

constexpr std::uint64_t shard_format = 1;

UnitRange Shard::of(std::uint64_t units) const {
  AKTIS_EXPECT(index < count && count <= UINT32_MAX);  // so that no product overflows
  const auto start = [&](std::uint64_t k) { return units / count * k + units % count * k / count; };
  return {start(index), start(index + 1)};
}

std::string Shard::text() const { return fmt::format("{}/{}", index, count); }

void write_shard_header(hdf5::Writer& file, const ShardHeader& header) {
  if (header.is_whole()) return;
  file.add_attribute("portion_format", shard_format);
  file.add_attribute("portion_kind", header.kind);
  file.add_attribute("portion_fingerprint", header.fingerprint);
  file.add_attribute("portion_units", header.units);
  file.add_attribute("portion_first", header.range.first);
  file.add_attribute("portion_end", header.range.end);
  if (!header.shard) return;
  file.add_attribute("shard", header.shard->index);
  file.add_attribute("shards", header.shard->count);
}

std::optional<ShardHeader> read_shard_header(const hdf5::Reader& file) {
  const auto format = file.count_attribute("portion_format");
  if (!format) return {};
  if (*format > shard_format) file.fail("a newer version of Aktis wrote it; use that version");
  const auto present = [&](const auto& value, const std::string& key) {
    if (!value) file.fail("it is damaged: the attribute " + key + " is missing");
    return *value;
  };
  const auto count = [&](const char* key) { return present(file.count_attribute(key), key); };
  const auto text = [&](const char* key) { return present(file.text_attribute(key), key); };
  ShardHeader header{text("portion_kind"),
                     text("portion_fingerprint"),
                     count("portion_units"),
                     {count("portion_first"), count("portion_end")},
                     {}};
  if (file.count_attribute("shards")) header.shard = Shard{count("shard"), count("shards")};
  const bool bad_shard = header.shard && (header.shard->index >= header.shard->count ||
                                          header.shard->count > UINT32_MAX);
  if (bad_shard || header.range.first > header.range.end || header.range.end > header.units) {
    file.fail("it is damaged: its attributes describe no part of a job");
  }
  return header;
}

}  // namespace aktis
