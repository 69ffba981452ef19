// aktis merge
#include <algorithm>

#include "core/base/format.hpp"
#include "drivers/parallel/distributor.hpp"
#include "drivers/parallel/fingerprint.hpp"
#include "io/hdf5/reader.hpp"

namespace aktis::cli {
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
    file.fail("it is a piece of a checkpoint, not a shard; finish its job with --resume");
  }
  return *header;
}

/// In order, and all of the first one's job.
std::vector<ShardFile> read_shards(const std::vector<std::string>& names) {
  std::vector<ShardFile> files;
  std::optional<JobIdentity> first;
  for (const std::string& name : names) {
    const hdf5::Reader file(name);
    const JobIdentity identity{shard_in(file), file.text("config")};
    if (!first) first = identity;
    const Shard &own = *identity.header.shard, &other = *first->header.shard;
    const std::string cause = own.count == other.count
                                  ? mismatch(identity, *first)
                                  : "it is shard " + own.text() + ", and that is " + other.text();
    if (!cause.empty()) file.fail("it does not match " + names.front() + ": " + cause);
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
    throw InputError(files[i].name, "shard " + files[i].shard().text() + " is repeated: " +
                                        files[i - 1].name + " is that shard too");
  }
}

void refuse_missing(const std::vector<ShardFile>& files) {
  constexpr std::uint64_t most_shown = 20;
  const std::uint64_t count = files.front().shard().count, missing = count - files.size();
  if (missing == 0) return;
  std::string list;
  auto present = files.begin();
  for (std::uint64_t index = 0, shown = 0; index < count && shown < most_shown; ++index) {
    if (present != files.end() && present->shard().index == index) {
      ++present;
    } else {
      list += (shown++ == 0 ? "" : ", ") + Shard{index, count}.text();
    }
  }
  if (missing > most_shown) list += " and " + grouped(missing - most_shown) + " more";
  throw InputError("merge", (missing == 1 ? "shard " + list + " is" : "shards " + list + " are") +
                                " missing from the job of " + files.front().name);
}

/// After the join, which has read all the long columns. A job may have replaced a file meanwhile.
void verify(const ShardFile& joined) {
  const hdf5::Reader file(joined.name);
  file.verify_small_contents();
  const ShardHeader now = shard_in(file);
  if (now.fingerprint != joined.header.fingerprint || now.shard->text() != joined.shard().text()) {
    file.fail("it was replaced while it was being merged");
  }
}

Merge join_of(const std::vector<Command>& commands, const ShardFile& file) {
  for (const Command& command : commands) {
    if (command.name == file.header.kind && command.join != nullptr) return command.join;
  }
  throw InputError(file.name, "this Aktis cannot merge the files of `" + file.header.kind + "`");
}

ExitStatus merge(const std::vector<Command>& commands, const Arguments& arguments) {
  const std::optional<std::string> output = arguments.value("output");
  if (!output) throw InputError("merge", "name the merged file with -o FILE");
  const std::vector<ShardFile> files = read_shards(arguments.operands);
  refuse_repeated(files);
  refuse_missing(files);

  std::vector<std::filesystem::path> paths;
  paths.reserve(files.size());
  for (const ShardFile& file : files) paths.emplace_back(file.name);
  ShardHeader whole = files.front().header;
  whole.range = {0, whole.units};
  whole.shard.reset();
  PendingFile target(*output, paths, kind_of_output(whole.kind));
  const Outcome outcome = join_of(commands, files.front())(paths, whole, target);
  for (const ShardFile& file : files) verify(file);
  target.commit();
  announce(outcome, arguments, *output);
  return ExitStatus::done;
}

}  // namespace

Command merge_command(const std::vector<Command>& commands) {
  return {"merge",
          "join the files of all shards into that of the whole job",
          {{"output,o", "FILE", "the HDF5 file to write"}},
          [commands](const Arguments& arguments) { return merge(commands, arguments); },
          "FILE..."};
}

}  // namespace aktis::cli
