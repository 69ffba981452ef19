#include "io/output/pending_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <random>
#include <system_error>

#include "core/error.hpp"
#include "io/output/text.hpp"

namespace aktis {
namespace {

namespace fs = std::filesystem;

/// The temporary files' names, where a signal handler can read them without a lock.
std::array<std::atomic<const char*>, 64> pending_names{};

void exchange_pending_name(const char* from, const char* to) {
  for (auto& slot : pending_names) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

[[noreturn]] void refuse(const fs::path& target, const std::string& cause) {
  throw InputError(target.string(), "cannot write the output here: " + cause);
}

/// Refuses a target that exists and must not be replaced.
void check_replaceable(const fs::path& target, const std::vector<fs::path>& inputs) {
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (status.type() == fs::file_type::not_found) return;
  if (error) refuse(target, error.message());
  if (fs::is_directory(status)) refuse(target, "it is a folder; name a file in it");
  if (!fs::is_regular_file(status)) refuse(target, "it is a device, pipe or socket, not a file");
  for (const fs::path& input : inputs) {
    if (fs::equivalent(target, input, error)) {
      refuse(target, "that would replace " + input.string() + ", an input of this run");
    }
  }
  if (::access(target.c_str(), W_OK) != 0) refuse(target, std::generic_category().message(errno));
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

std::string temporary_name(const fs::path& target) {
  // A name near the file system's limit leaves no room for a suffix.
  const std::string name = target.filename().string();
  const std::string tag = hexadecimal(std::random_device{}()).substr(8);
  return (folder_of(target) / ((name.size() < 200 ? name : "aktis") + "." + tag + ".part"))
      .string();
}

[[noreturn]] void report_creation_failure(const fs::path& target, int code) {
  const std::string folder = folder_of(target).string();
  if (code == ENOSPC || code == EDQUOT || code == EIO) {
    throw std::system_error(code, std::generic_category(), "cannot write " + target.string());
  }
  if (code == ENOENT) refuse(target, "the folder " + folder + " does not exist or takes no files");
  refuse(target, "no file can be made in " + folder + ": " + std::generic_category().message(code));
}

/// Makes a rename last. Some file systems cannot, and the file is in place all the same.
void sync_folder(const fs::path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

}  // namespace

PendingFile::PendingFile(const fs::path& target, const std::vector<fs::path>& inputs)
    : name_(target.string()) {
  check_replaceable(target, inputs);
  if (!target.has_filename()) refuse(target, "the path has no file name");
  target_ = end_of_links(target);
  temporary_ = temporary_name(target_);

  exchange_pending_name(nullptr, temporary_.c_str());
  descriptor_ = ::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const int code = errno;
    exchange_pending_name(temporary_.c_str(), nullptr);
    report_creation_failure(target_, code);
  }
  struct stat old {};
  if (::stat(target_.c_str(), &old) == 0) {
    ::fchmod(descriptor_, (old.st_mode & 0777U) | S_IRUSR | S_IWUSR);
  }
}

PendingFile::~PendingFile() {
  ::close(descriptor_);
  if (!committed_) ::unlink(temporary_.c_str());
  exchange_pending_name(temporary_.c_str(), nullptr);
}

void PendingFile::start_sync() const {
#ifdef __linux__
  ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);  // commit reports any failure
#endif
}

void PendingFile::commit_as(const fs::path& path) {
  const bool synced = ::fsync(descriptor_) == 0 || errno == EINVAL;  // EINVAL: it has no such call
  if (!synced || ::rename(temporary_.c_str(), path.c_str()) != 0) {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), "cannot write " + path.string());
  }
  committed_ = true;
  sync_folder(folder_of(path));
}

fs::path end_of_links(fs::path path) {
  std::error_code error;
  while (fs::is_symlink(path, error)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

bool is_temporary_of(const fs::path& file, const fs::path& target) {
  const std::string tag = file.stem().extension().string();
  return file.extension() == ".part" && file.stem().stem() == target.filename() &&
         tag.size() == 9 && tag.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

bool is_null_device(const fs::path& path) {
  struct stat file {};
  struct stat null {};
  return ::stat(path.c_str(), &file) == 0 && ::stat("/dev/null", &null) == 0 &&
         S_ISCHR(file.st_mode) && file.st_rdev == null.st_rdev;
}

void remove_pending_files() noexcept {
  for (const auto& slot : pending_names) {
    if (const char* name = slot.load()) ::unlink(name);
  }
}

}  // namespace aktis
