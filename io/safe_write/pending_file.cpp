#include "io/safe_write/pending_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <map>
#include <random>
#include <system_error>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "io/safe_write/lock_file.hpp"

namespace aktis {
namespace {

namespace fs = std::filesystem;

/// The files that a signal handler has to remove, in a form that it can read without a mutex.
template <class T>
using SignalSafeSlots = std::array<std::atomic<const T*>, 64>;
SignalSafeSlots<char> pending_names{};
SignalSafeSlots<LockFile> held_locks{};

template <class T>
void replace_slot(SignalSafeSlots<T>& slots, const std::common_type_t<T>* from,
                  const std::common_type_t<T>* to) {
  for (auto& slot : slots) {
    const T* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

[[noreturn]] void refuse_output(const fs::path& target, const std::string& cause) {
  throw InputError(target.string(), "cannot write the output here: " + cause);
}

/// Refuses a target that exists and must not be replaced.
void check_replaceable(const fs::path& target, const std::vector<fs::path>& inputs) {
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (status.type() == fs::file_type::not_found) return;
  if (error) refuse_output(target, error.message());
  if (fs::is_directory(status)) refuse_output(target, "it is a folder; name a file in it");
  if (!fs::is_regular_file(status)) {
    refuse_output(target, "it is a device, pipe or socket, not a file");
  }
  for (const fs::path& input : inputs) {
    if (fs::equivalent(target, input, error)) {
      refuse_output(target, "that would replace " + input.string() + ", an input of this run");
    }
  }
  if (::access(target.c_str(), W_OK) == 0) return;
  refuse_output(target, std::generic_category().message(errno));
}

void check_kind(const fs::path& target, FileKind next, FileKind old) {
  if (may_replace(next, old)) return;
  refuse_output(target, fmt::format("that would replace {} by {}; name another file, or delete "
                                    "this one first",
                                    description(old), description(next)));
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

fs::path lock_name(const fs::path& target) {
  std::string name = target.filename().string();
  if (name.size() >= 200) name = hexadecimal(std::hash<std::string>{}(name));
  return folder_of(target) / (name + ".aktis-lock");
}

[[noreturn]] void report_creation_failure(const fs::path& target, int code) {
  const std::string folder = folder_of(target).string();
  if (code == ENOSPC || code == EDQUOT || code == EFBIG || code == EIO) {
    throw std::system_error(code, std::generic_category(), "cannot write " + target.string());
  }
  if (code == ENOENT) {
    refuse_output(target, "the folder " + folder + " does not exist or takes no files");
  }
  refuse_output(target,
                "no file can be made in " + folder + ": " + std::generic_category().message(code));
}

}  // namespace

class Reservation::Lock {
 public:
  explicit Lock(const fs::path& target) : file(lock_name(target)) {
    replace_slot(held_locks, nullptr, &file);
  }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock() { replace_slot(held_locks, &file, nullptr); }

  /// The lock on `target` that this thread already holds, or else a new one.
  static std::shared_ptr<const Lock> on(const fs::path& target) {
    thread_local std::map<fs::path, std::weak_ptr<const Lock>> own;
    for (auto entry = own.begin(); entry != own.end();) {
      entry = entry->second.expired() ? own.erase(entry) : std::next(entry);
    }
    std::weak_ptr<const Lock>& known = own[fs::absolute(target)];
    if (auto lock = known.lock()) return lock;
    auto lock = std::make_shared<const Lock>(target);
    if (lock->file.was_abandoned()) remove_temporaries_of(target);
    known = lock;
    return lock;
  }

  const LockFile file;
};

Reservation::Reservation(const fs::path& target, const std::vector<fs::path>& inputs,
                         std::optional<FileKind> kind)
    : name_(target.string()) {
  check_replaceable(target, inputs);
  if (!target.has_filename()) refuse_output(target, "the path has no file name");
  const fs::path file = end_of_links(target);
  try {
    lock_ = Lock::on(file);
  } catch (const LockIsHeld& held) {
    refuse_output(target, std::string("another job is writing it: ") + held.what() +
                              ". Give each job its own output, or wait until that one has ended.");
  } catch (const std::system_error& error) {
    report_creation_failure(file, error.code().value());
  }
  if (kind) check_kind(target, *kind, kind_of_file(file));
}

void Reservation::confirm() const {
  if (!lock_->file.is_lost()) return;
  throw std::runtime_error("cannot write " + name_ +
                           ": this job's lock on it was deleted, or another job took it over while "
                           "this one was suspended");
}

PendingFile::PendingFile(const fs::path& target, const std::vector<fs::path>& inputs,
                         std::optional<FileKind> kind)
    : reservation_(std::in_place, target, inputs, kind),
      kind_(kind),
      target_(end_of_links(target)),
      name_(target.string()) {
  create();
}

PendingFile::PendingFile(const fs::path& chunk) : target_(chunk), name_(chunk.string()) {
  create();
}

void PendingFile::create() {
  std::string name = target_.filename().string();
  if (name.size() >= 200) name = "aktis";  // so that the suffix fits the file system's limit
  temporary_ = folder_of(target_) / fmt::format("{}.{:08x}.part", name, std::random_device{}());
  replace_slot(pending_names, nullptr, temporary_.c_str());
  descriptor_ = ::open(temporary_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const int code = errno;
    replace_slot(pending_names, temporary_.c_str(), nullptr);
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
  replace_slot(pending_names, temporary_.c_str(), nullptr);
}

void PendingFile::start_sync() const {
#ifdef __linux__
  ::sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);  // commit reports any failure
#endif
}

void PendingFile::commit() {
  const FileKind old = kind_of_file(target_);
  if (old != FileKind::unknown) check_kind(name_, kind_ ? *kind_ : kind_of_file(temporary_), old);
  commit_as(target_);
}

void PendingFile::commit_as(const fs::path& path) {
  const auto fail = [&path] {
    const int code = errno;
    throw std::system_error(code, std::generic_category(), "cannot write " + path.string());
  };
  if (::fsync(descriptor_) != 0 && errno != EINVAL) fail();  // EINVAL: fsync is unsupported
  if (reservation_) reservation_->confirm();
  if (::rename(temporary_.c_str(), path.c_str()) != 0) fail();
  committed_ = true;
  // This makes the rename durable. Some file systems cannot, and the file is in place all the same.
  const int folder = ::open(folder_of(path).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  ::fsync(folder);
  ::close(folder);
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

void remove_temporaries_of(const fs::path& target) {
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_of(target), error)) {
    if (is_temporary_of(entry.path(), target)) fs::remove(entry.path(), error);
  }
}

bool is_null_device(const fs::path& path) {
  struct stat file {
  }, null{};
  return ::stat(path.c_str(), &file) == 0 && ::stat("/dev/null", &null) == 0 &&
         S_ISCHR(file.st_mode) && file.st_rdev == null.st_rdev;
}

void remove_pending_files() noexcept {
  for (const auto& slot : pending_names) {
    if (const char* name = slot.load()) ::unlink(name);
  }
  for (const auto& slot : held_locks) {
    if (const LockFile* lock = slot.load()) lock->remove();
  }
}

}  // namespace aktis
