#include "drivers/parallel/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/format.hpp"
#include "io/hdf5/reader.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::parallel {
namespace {

namespace fs = std::filesystem;

/// In the order of their names; none if there is no such folder.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files(fs::directory_iterator(folder, error), {});
  std::sort(files.begin(), files.end());
  return files;
}

bool is_chunk(const fs::path& file) { return file.extension() == ".piece"; }

std::string share_text(const std::optional<Shard>& shard) {
  return shard ? "shard " + shard->text() : "the whole job";
}

}  // namespace

InputError bad_chunk(const InputError& error) {
  return {"", fmt::format("{}\n  Delete that file, and --resume will do its work again.",
                          error.what())};
}

std::string foreign_cause(const JobIdentity& identity, const JobIdentity& share) {
  const std::string own = share_text(identity.header.shard),
                    wanted = share_text(share.header.shard);
  return own == wanted ? mismatch(identity, share)
                       : fmt::format("it is of {}, not of {}", own, wanted);
}

Checkpoint::Checkpoint(const fs::path& output) : folder_(output.string() + ".checkpoint") {}

bool Checkpoint::exists() const {
  const std::vector<fs::path> files = files_in(folder_);
  return std::any_of(files.begin(), files.end(), is_chunk);
}

void Checkpoint::create() const {
  std::error_code error;
  fs::create_directory(folder_, error);
  if (error) throw std::system_error(error, "cannot make the folder " + folder_.string());
}

fs::path Checkpoint::file_of(const UnitRange& chunk) const {
  return folder_ / fmt::format("{}-{}.piece", hexadecimal(chunk.first), hexadecimal(chunk.end));
}

UnitRange Checkpoint::range_of(const fs::path& chunk, const JobIdentity& share) const {
  std::optional<JobIdentity> identity;
  try {
    const hdf5::Reader file(chunk);
    const std::optional<ShardHeader> header = read_shard_header(file);
    if (!header) file.fail("it is not a chunk of a job");
    if (chunk != file_of(header->range)) file.fail("it has been renamed");
    identity = JobIdentity{*header, file.text("config")};
  } catch (const InputError& error) {
    throw bad_chunk(error);
  }
  const std::string cause = foreign_cause(*identity, share);
  if (cause.empty()) return identity->header.range;
  throw InputError(chunk.string(), fmt::format("this chunk is of another job: {}. Resume with that "
                                               "job's config and options, or delete {}.",
                                               cause, folder_.string()));
}

std::vector<UnitRange> Checkpoint::read(const JobIdentity& share) const {
  std::vector<UnitRange> chunks;
  for (const fs::path& path : files_in(folder_)) {
    if (!is_chunk(path)) continue;
    const UnitRange range = range_of(path, share), &all = share.header.range;
    const std::uint64_t free = chunks.empty() ? all.first : chunks.back().end;
    if (range.first < free || range.end > all.end) {
      throw InputError(path.string(), "it overlaps another chunk; delete it");
    }
    chunks.push_back(range);
  }
  return chunks;
}

void Checkpoint::verify(const JobIdentity& share, const std::vector<UnitRange>& chunks) const {
  if (!gaps(share.header.range, chunks).empty()) {
    throw std::logic_error("the chunks in " + folder_.string() + " leave out part of the job");
  }
  for (const UnitRange& chunk : chunks) range_of(file_of(chunk), share);
}

void Checkpoint::remove_unfinished() const {
  std::error_code error;
  for (const fs::path& file : files_in(folder_)) {
    if (is_temporary_of(file, file.stem().stem()) && is_chunk(file.stem().stem())) {
      fs::remove(file, error);
    }
  }
}

void Checkpoint::remove() const {
  std::error_code error;
  if (!fs::is_directory(folder_, error)) return;
  for (const fs::path& file : files_in(folder_)) {
    if (is_chunk(file)) fs::remove(file, error);
  }
  fs::remove(folder_, error);
}

std::vector<UnitRange> gaps(const UnitRange& all, const std::vector<UnitRange>& chunks) {
  std::vector<UnitRange> result;
  std::uint64_t next = all.first;
  for (const UnitRange& chunk : chunks) {
    if (chunk.first > next) result.push_back({next, chunk.first});
    next = chunk.end;
  }
  if (all.end > next) result.push_back({next, all.end});
  return result;
}

}  // namespace aktis::parallel
