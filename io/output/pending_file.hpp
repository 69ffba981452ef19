// A file that takes its name only once it is complete.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace aktis {

/// An empty temporary file beside the target, removed again unless it is committed.
class PendingFile {
 public:
  /// Follows symbolic links. Throws InputError if `target` cannot be written, is not a regular
  /// file, or is one of `inputs`.
  PendingFile(const std::filesystem::path& target,
              const std::vector<std::filesystem::path>& inputs);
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
  void commit() { commit_as(target_); }
  /// Likewise, to another place in the same file system.
  void commit_as(const std::filesystem::path& path);

 private:
  std::filesystem::path target_;
  std::string name_, temporary_;
  int descriptor_ = -1;
  bool committed_ = false;
};

/// Unlike std::filesystem::canonical, it follows a link whose end does not exist yet.
std::filesystem::path end_of_links(std::filesystem::path path);

/// Whether a PendingFile for `target` would have such a name.
bool is_temporary_of(const std::filesystem::path& file, const std::filesystem::path& target);

/// Whether `path` is /dev/null, under any name.
bool is_null_device(const std::filesystem::path& path);

/// Removes the temporary file of each PendingFile alive. A signal handler may call it.
void remove_pending_files() noexcept;

}  // namespace aktis
