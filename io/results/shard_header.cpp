#include "io/results/shard_header.hpp"

#include "io/hdf5/reader.hpp"

namespace aktis {
namespace {

constexpr std::uint64_t portion_format = 1;

}  // namespace

UnitRange Shard::of(std::uint64_t units) const {
  // Both `index` and `count` are below 2^32, so nothing overflows.
  const auto start = [&](std::uint64_t k) { return units / count * k + units % count * k / count; };
  return {start(index), start(index + 1)};
}

std::string Shard::text() const { return std::to_string(index) + "/" + std::to_string(count); }

void write_shard_header(hdf5::Writer& file, const ShardHeader& portion) {
  if (portion.is_whole()) return;
  file.add_attribute("portion_format", portion_format);
  file.add_attribute("portion_kind", portion.kind);
  file.add_attribute("portion_fingerprint", portion.fingerprint);
  file.add_attribute("portion_units", portion.units);
  file.add_attribute("portion_first", portion.range.first);
  file.add_attribute("portion_end", portion.range.end);
  if (!portion.shard) return;
  file.add_attribute("shard", portion.shard->index);
  file.add_attribute("shards", portion.shard->count);
}

std::optional<ShardHeader> read_shard_header(const hdf5::Reader& file) {
  const auto format = file.count_attribute("portion_format");
  if (!format) return {};
  if (*format > portion_format) file.fail("a newer version of Aktis wrote it; use that version");
  const auto present = [&](const auto& value, const std::string& key) {
    if (!value) file.fail("it is damaged: the attribute " + key + " is missing");
    return *value;
  };
  const auto count = [&](const char* key) { return present(file.count_attribute(key), key); };
  const auto text = [&](const char* key) { return present(file.text_attribute(key), key); };
  ShardHeader portion{text("portion_kind"),
                      text("portion_fingerprint"),
                      count("portion_units"),
                      {count("portion_first"), count("portion_end")},
                      {}};
  if (file.count_attribute("shards")) portion.shard = Shard{count("shard"), count("shards")};
  const bool bad_shard = portion.shard && (portion.shard->index >= portion.shard->count ||
                                           portion.shard->count > UINT32_MAX);
  if (bad_shard || portion.range.first > portion.range.end || portion.range.end > portion.units) {
    file.fail("it is damaged: its attributes describe no part of a job");
  }
  return portion;
}

}  // namespace aktis
