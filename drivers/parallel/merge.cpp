#include "drivers/parallel/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/format.hpp"
#include "drivers/app/maps/map.hpp"
#include "drivers/app/run/run.hpp"
#include "drivers/parallel/fingerprint.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis::parallel {
namespace {

struct ShardFile {
  std::string name;
  ShardHeader header;

  const Shard& shard() const { return header.shard.value(); }
};

ShardHeader shard_in(const hdf5::Reader& file) {
  const std::optional<ShardHeader> header = read_shard_header(file);
  if (!header) file.fail("it is not a shard: only files made with --shard K/N can be merged");
  const UnitRange share = header->shard.value_or(Shard{}).of(header->units);
  if (!header->shard || header->range.first != share.first || header->range.end != share.end) {
    file.fail("it is a chunk of a checkpoint, not a shard; finish its job with --resume");
  }
  return *header;
}

/// Sorts them by index, and checks that all belong to the first one's job.
std::vector<ShardFile> read_shards(const std::vector<std::string>& names) {
  std::vector<ShardFile> files;
  std::optional<JobIdentity> first;
  for (const std::string& name : names) {
    const hdf5::Reader file(name);
    const JobIdentity identity{shard_in(file), file.text("config")};
    if (!first) first = identity;
    const Shard &own = *identity.header.shard, &other = *first->header.shard;
    const std::string cause =
        own.count == other.count
            ? mismatch(identity, *first)
            : fmt::format("it is shard {}, and that is {}", own.text(), other.text());
    if (!cause.empty()) file.fail(fmt::format("it does not match {}: {}", names.front(), cause));
    files.push_back({name, identity.header});
  }
  std::stable_sort(files.begin(), files.end(), [](const ShardFile& a, const ShardFile& b) {
    return a.shard().index < b.shard().index;
  });
  return files;
}

void refuse_repeated(const std::vector<ShardFile>& files) {
  for (std::size_t i = 1; i < files.size(); ++i) {
    if (files[i].shard().index != files[i - 1].shard().index) continue;
    throw InputError(files[i].name, fmt::format("shard {} is repeated: {} is that shard too",
                                                files[i].shard().text(), files[i - 1].name));
  }
}

void refuse_missing(const std::vector<ShardFile>& files) {
  constexpr std::uint64_t max_shown = 20;
  const std::uint64_t count = files.front().shard().count, missing = count - files.size();
  if (missing == 0) return;
  std::string list;
  auto present = files.begin();
  for (std::uint64_t index = 0, shown = 0; index < count && shown < max_shown; ++index) {
    if (present != files.end() && present->shard().index == index) {
      ++present;
    } else {
      list += (shown++ == 0 ? "" : ", ") + Shard{index, count}.text();
    }
  }
  if (missing > max_shown) list += fmt::format(" and {} more", grouped(missing - max_shown));
  throw InputError(
      "merge", fmt::format("{} {} {} missing from the job of {}", missing == 1 ? "shard" : "shards",
                           list, missing == 1 ? "is" : "are", files.front().name));
}

/// Checks what the merge has not read, which is all but the long columns. Also, a job may have
/// replaced a file meanwhile.
void verify(const ShardFile& merged) {
  const hdf5::Reader file(merged.name);
  file.verify_small_contents();
  const ShardHeader now = shard_in(file);
  if (now.fingerprint != merged.header.fingerprint || now.shard->text() != merged.shard().text()) {
    file.fail("it was replaced while it was being merged");
  }
}

}  // namespace

app::Merge merge_of_kind(const std::string& kind) {
  return kind == "run" ? app::merge_runs : kind == "map" ? app::merge_maps : nullptr;
}

app::Outcome merge_shards(const std::vector<std::string>& shards,
                          const std::filesystem::path& output) {
  const std::vector<ShardFile> files = read_shards(shards);
  refuse_repeated(files);
  refuse_missing(files);
  ShardHeader whole = files.front().header;
  whole.range = {0, whole.units};
  whole.shard.reset();
  const app::Merge merge = merge_of_kind(whole.kind);
  if (merge == nullptr) {
    throw InputError(files.front().name,
                     fmt::format("this Aktis cannot merge the files of `{}`", whole.kind));
  }
  std::vector<std::filesystem::path> paths;
  paths.reserve(files.size());
  for (const ShardFile& file : files) paths.emplace_back(file.name);
  PendingFile target(output, paths, kind_of_output(whole.kind));
  app::Outcome outcome = merge(paths, whole, target);
  for (const ShardFile& file : files) verify(file);
  target.commit();
  return outcome;
}

}  // namespace aktis::parallel
