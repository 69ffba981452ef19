#include "io/safe_write/lock_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <iterator>
#include <optional>
#include <random>
#include <sstream>
#include <system_error>
#include <vector>

namespace aktis {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

[[noreturn]] void throw_errno(int code = errno) {
  throw std::system_error(code, std::generic_category());
}

/// The first bytes of a lock file. Opening it afresh makes an NFS client ask the server.
struct LockContents {
  explicit LockContents(const std::string& path) noexcept {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size = descriptor < 0 ? -1 : ::read(descriptor, bytes.data(), bytes.size());
    if (size < 0) error = errno;
    if (descriptor >= 0) ::close(descriptor);
  }

  bool is_gone() const { return error == ENOENT || error == ESTALE; }
  std::string_view text() const { return {bytes.data(), size < 0 ? 0 : static_cast<size_t>(size)}; }

  std::array<char, 1024> bytes{};
  ssize_t size = 0;
  int error = 0;
};

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name[0] == '\0' ? "-" : name.data();
}

/// An id of this boot and PID namespace, or "-" where Linux's /proc does not tell.
std::string pid_namespace() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code error;
  const fs::path space = fs::read_symlink("/proc/self/ns/pid", error);
  return boot.empty() || error ? "-" : boot + "/" + space.string();
}

/// When a process started, which tells it from later ones with the same PID. It is "ended" if the
/// process is gone or exiting, and "-" if /proc hides it.
std::string start_time_of(pid_t process) {
  if (::kill(process, 0) != 0 && errno == ESRCH) return "ended";
  std::string line;
  std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
  std::istringstream after_name(line.substr(line.rfind(')') + 1));
  const std::vector<std::string> fields(std::istream_iterator<std::string>(after_name), {});
  constexpr std::size_t state = 0, flags = 6, start_time = 19;
  constexpr unsigned long exiting = 4;
  if (fields.size() <= start_time) return "-";
  const bool ended = fields[state] == "Z" || (std::stoul(fields[flags]) & exiting) != 0;
  return ended ? "ended" : fields[start_time];
}

/// The first line of a lock file that this process holds. A random token makes each one unique.
std::string own_lock_line() {
  return fmt::format("{} {} {} {} {}\n", host_name(), ::getpid(), pid_namespace(),
                     start_time_of(::getpid()), std::random_device{}());
}

/// The process that the first line of a lock file names.
struct LockHolder {
  std::string host, space, start;  ///< as host_name, pid_namespace and start_time_of give them
  pid_t process = 0;

  /// Empty for a file that its holder has created but not yet written.
  static std::optional<LockHolder> named_in(std::string_view text) {
    LockHolder holder;
    std::string token;
    std::istringstream words{std::string(text)};
    words >> holder.host >> holder.process >> holder.space >> holder.start >> token;
    return words && holder.process > 0 ? std::optional(holder) : std::nullopt;
  }

  /// Empty if this process cannot tell, as for a holder on another machine.
  std::optional<bool> is_alive() const {
    if (space == "-" || space != pid_namespace() || host != host_name()) return {};
    const std::string now = start_time_of(process);
    if (now == "-" || start == "-") return {};
    return now == start;
  }
};

[[noreturn]] void throw_held(const LockContents& lock) {
  const std::optional<LockHolder> holder = LockHolder::named_in(lock.text());
  throw LockIsHeld(holder ? fmt::format("process {} on {}", holder->process, holder->host)
                          : "a process that has just begun or ended");
}

void require_unchanged(const std::string& path, const LockContents& before) {
  const LockContents now(path);
  if (now.error != 0 && !now.is_gone()) throw_errno(now.error);
  if (now.is_gone() || now.text() != before.text()) throw_held(now.is_gone() ? before : now);
}

}  // namespace

LockFile::LockFile(const fs::path& path, std::chrono::milliseconds timeout)
    : path_(fs::absolute(path).string()), holder_(own_lock_line()) {
  while ((descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) < 0) {
    if (errno != EEXIST) throw_errno();
    remove_abandoned(timeout);
    was_abandoned_ = true;
  }
  try {
    for (std::string_view rest = holder_; !rest.empty();) {
      const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
      if (written < 0) throw_errno();
      rest.remove_prefix(static_cast<std::size_t>(written));
    }
    heartbeat_ = std::thread(&LockFile::run_heartbeat, this, stop_heartbeat_.get_future());
  } catch (...) {
    ::close(descriptor_);
    ::unlink(path_.c_str());
    throw;
  }
}

LockFile::~LockFile() {
  stop_heartbeat_.set_value();
  heartbeat_.join();
  ::close(descriptor_);
  remove();
}

bool LockFile::is_lost() const noexcept {
  const LockContents now(path_);
  return now.is_gone() || (now.error == 0 && now.text().substr(0, holder_.size()) != holder_);
}

void LockFile::remove() const noexcept {
  if (!is_lost()) ::unlink(path_.c_str());
}

void LockFile::remove_abandoned(std::chrono::milliseconds timeout) const {
  const LockContents found(path_);
  const std::optional<LockHolder> holder = LockHolder::named_in(found.text());
  const std::optional<bool> alive = holder ? holder->is_alive() : std::nullopt;
  if (alive.value_or(false)) throw_held(found);
  for (auto waited = 0ms; !alive && waited < timeout; waited += 100ms) {
    require_unchanged(path_, found);
    std::this_thread::sleep_for(100ms);
  }
  // Removal has a lock of its own. Otherwise, if two processes both found the lock abandoned, the
  // slower one would remove the other's new lock.
  const LockFile remover(path_ + "~", timeout);
  require_unchanged(path_, found);
  if (::unlink(path_.c_str()) != 0) throw_errno();
}

void LockFile::run_heartbeat(const std::future<void>& stop) const {
  const auto offset = static_cast<off_t>(holder_.size());
  for (std::uint64_t count = 1; stop.wait_for(1s) == std::future_status::timeout; ++count) {
    const fmt::format_int digits(count);
    if (::pwrite(descriptor_, digits.data(), digits.size(), offset) > 0) ::fsync(descriptor_);
  }
}

}  // namespace aktis
