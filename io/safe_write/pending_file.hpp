// Atomic replacement of an output: it is written under a temporary name, and renamed when complete.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/safe_write/file_kind.hpp"

namespace aktis {

/// A lock on an output path. While it lives, no other process or thread can reserve that path; the
/// thread that holds it may reserve the path again.
class Reservation {
 public:
  /// Follows symbolic links. Throws InputError if `target` is reserved, cannot be written, is not a
  /// regular file, is one of `inputs`, or holds what a file of `kind` must not replace.
  Reservation(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs,
              std::optional<FileKind> kind = {});

  /// Throws std::runtime_error if another job has taken the target meanwhile.
  void confirm() const;

 private:
  class Lock;

  std::string name_;
  std::shared_ptr<const Lock> lock_;
};

/// An empty temporary file beside the target, removed again unless it is committed.
class PendingFile {
 public:
  /// Reserves the target. Without a `kind`, a file of another kind is noticed only by `commit`.
  PendingFile(const std::filesystem::path& target, const std::vector<std::filesystem::path>& inputs,
              std::optional<FileKind> kind = {});
  /// Reserves nothing: this is for one chunk of a job that has already reserved its output.
  explicit PendingFile(const std::filesystem::path& chunk);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  /// Where to write.
  const std::string& temporary() const { return temporary_; }
  /// What messages call the file.
  const std::string& name() const { return name_; }

  /// Starts moving what was written to disk, so that `commit` has less to wait for.
  void start_sync() const;

  /// Syncs what was written to disk, and only then puts it in the target's place.
  void commit();
  /// As `commit`, but to another path in the same file system.
  void commit_as(const std::filesystem::path& path);

 private:
  void create();

  std::optional<Reservation> reservation_;
  std::optional<FileKind> kind_;
  std::filesystem::path target_;
  std::string name_, temporary_;
  int descriptor_ = -1;
  bool committed_ = false;
};

/// Unlike std::filesystem::canonical, it follows a link whose end does not exist yet.
std::filesystem::path end_of_links(std::filesystem::path path);

/// Whether `file` is named like the temporary file of a PendingFile for `target`.
bool is_temporary_of(const std::filesystem::path& file, const std::filesystem::path& target);

/// Removes the temporary files that killed jobs left. The caller must have reserved `target`.
void remove_temporaries_of(const std::filesystem::path& target);

/// Whether `path` is /dev/null, under any name.
bool is_null_device(const std::filesystem::path& path);

/// Removes the files of every live PendingFile and Reservation. Safe to call from a signal handler.
void remove_pending_files() noexcept;

}  // namespace aktis
