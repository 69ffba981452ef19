#include "drivers/parallel/coordinator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/base/assert.hpp"

namespace aktis::parallel {
namespace {

constexpr double growth = 4;
// To be worth a file, a range should take longer than it takes to merge one from each worker.
constexpr double least_seconds = 0.1, merge_seconds = 0.005;

namespace fs = std::filesystem;

enum class Topic : std::uint64_t { greeting, request, range, chunk };

/// The start of each message, which text may follow. It is sent as raw bytes, since all ranks run
/// one program on one kind of machine.
struct Head {
  Topic topic = Topic::greeting;
  Throughput throughput{};
  UnitRange range{};
  std::uint64_t units = 0;
  Shard shard{0, 0};  ///< a count of 0 for none
};

std::string pack(const Head& head, const std::string& text = {}) {
  return std::string(reinterpret_cast<const char*>(&head), sizeof head) + text;
}

Head head_of(const Message& message) {
  Head head;
  std::memcpy(&head, message.bytes.data(), std::min(sizeof head, message.bytes.size()));
  return head;
}

std::string greeting(const JobIdentity& identity) {
  const ShardHeader& header = identity.header;
  return pack({Topic::greeting, {}, {}, header.units, header.shard.value_or(Shard{0, 0})},
              header.kind + '\n' + header.fingerprint + '\n' + identity.config);
}

JobIdentity identity_in(const Message& message) {
  const Head head = head_of(message);
  JobIdentity identity;
  identity.header.units = head.units;
  if (head.shard.count > 0) identity.header.shard = head.shard;
  std::istringstream text(message.bytes.substr(sizeof head));
  std::getline(text, identity.header.kind);
  std::getline(text, identity.header.fingerprint);
  std::getline(text, identity.config, '\0');
  return identity;
}

}  // namespace

Schedule::Schedule(const std::vector<UnitRange>& ranges, std::size_t workers)
    : left_(ranges.begin(), ranges.end()), speeds_(workers) {
  AKTIS_EXPECT(workers > 0);
  for (const UnitRange& range : ranges) units_left_ += range.size();
  equal_share_ = std::max<std::uint64_t>(1, (units_left_ + workers - 1) / workers);
}

UnitRange Schedule::next(std::size_t worker, const Throughput& throughput) {
  if (left_.empty()) return {};
  UnitRange& front = left_.front();
  UnitRange range = front;
  if (speeds_.size() > 1) {
    const double size = size_for(worker, throughput);
    if (size < static_cast<double>(range.size())) {
      range.end = std::min(range.end, range.first + static_cast<std::uint64_t>(size));
    }
  }
  units_left_ -= range.size();
  front.first = range.end;
  if (front.size() == 0) left_.pop_front();
  return range;
}

double Schedule::size_for(std::size_t worker, const Throughput& throughput) {
  const auto min_units =
      static_cast<double>(std::clamp<std::uint64_t>(throughput.min_units, 1, equal_share_));
  if (throughput.units == 0) return min_units;
  const auto units = static_cast<double>(throughput.units);
  const double speed = speeds_.at(worker) = units / std::max(throughput.seconds, 1e-6);
  double all = 0;
  for (const double other : speeds_) all += other > 0 ? other : speed;
  const double half_share = static_cast<double>(units_left_) * speed / all / 2;
  const double least =
      speed * (least_seconds + merge_seconds * static_cast<double>(speeds_.size()));
  return std::max(min_units, std::min(growth * units, std::max(half_share, least)));
}

Coordinator::Coordinator(const Ranks& ranks, JobIdentity share,
                         const std::optional<Reservation>& output, Checkpoint checkpoint,
                         std::vector<UnitRange> chunks)
    : ranks_(ranks),
      share_(std::move(share)),
      output_(output),
      checkpoint_(std::move(checkpoint)),
      schedule_(gaps(share_.header.range, chunks), static_cast<std::size_t>(ranks.size())),
      chunks_(std::move(chunks)) {
  if (ranks.size() > 1) checkpoint_.create();
}

Coordinator::~Coordinator() {
  stop_ = true;
  if (server_.joinable()) server_.join();
}

UnitRange Coordinator::next(const Throughput& throughput) {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (ranks_.size() > 1 && !server_.joinable()) server_ = std::thread(&Coordinator::serve, this);
  return schedule_.next(0, throughput);
}

std::unique_ptr<PendingFile> Coordinator::new_file(std::uint64_t first) {
  checkpoint_.create();
  return std::make_unique<PendingFile>(checkpoint_.file_of({first, first}));
}

void Coordinator::submit(const UnitRange& chunk, PendingFile& file) {
  output_.value().confirm();
  checkpoint_.create();
  file.commit_as(checkpoint_.file_of(chunk));
  const std::scoped_lock lock(mutex_);
  chunks_.push_back(chunk);
}

std::vector<UnitRange> Coordinator::finish() {
  if (server_.joinable()) server_.join();
  if (failure_) std::rethrow_exception(failure_);
  std::sort(chunks_.begin(), chunks_.end(),
            [](const UnitRange& a, const UnitRange& b) { return a.first < b.first; });
  return chunks_;
}

void Coordinator::serve() {
  try {
    for (int working = ranks_.size() - 1; working > 0;) {
      const std::optional<Message> message = ranks_.receive(stop_);
      if (!message) return;
      if (answer(*message)) --working;
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
  }
}

bool Coordinator::answer(const Message& message) {
  const Head head = head_of(message);
  if (head.topic == Topic::greeting) {
    const std::string cause = foreign_cause(identity_in(message), share_);
    if (cause.empty()) return false;
    throw InputError(fmt::format("rank {}", message.from),
                     "all ranks must have the same job, but " + cause);
  }
  if (head.topic == Topic::chunk && message.bytes.size() > sizeof head) {
    const fs::path path = checkpoint_.file_of(head.range);
    std::ofstream file(path, std::ios::binary);
    file << std::string_view(message.bytes).substr(sizeof head) << std::flush;
    if (!file) throw std::runtime_error("cannot write " + path.string());
  }
  std::unique_lock lock(mutex_);
  if (head.topic == Topic::chunk) {
    chunks_.push_back(head.range);
    return false;
  }
  const UnitRange range = schedule_.next(static_cast<std::size_t>(message.from), head.throughput);
  lock.unlock();
  ranks_.send(message.from, pack({Topic::range, {}, range}));
  return range.size() == 0;
}

RemoteQueue::RemoteQueue(const Ranks& ranks, const JobIdentity& share,
                         std::optional<Checkpoint> checkpoint)
    : ranks_(ranks), checkpoint_(std::move(checkpoint)) {
  ranks_.send(0, greeting(share));
}

UnitRange RemoteQueue::next(const Throughput& throughput) {
  ranks_.send(0, pack({Topic::request, throughput}));
  const std::atomic<bool> never{false};
  return head_of(ranks_.receive(never).value()).range;
}

std::unique_ptr<PendingFile> RemoteQueue::new_file(std::uint64_t first) {
  if (!checkpoint_) return std::make_unique<PendingFile>(fs::temp_directory_path() / "aktis.piece");
  if (!fs::is_directory(checkpoint_->folder())) {
    throw InputError(checkpoint_->folder().string(),
                     "this rank cannot see the folder; the output must be the same for all ranks, "
                     "on a file system that they share");
  }
  return std::make_unique<PendingFile>(checkpoint_->file_of({first, first}));
}

void RemoteQueue::submit(const UnitRange& chunk, PendingFile& file) {
  std::ostringstream bytes;
  if (checkpoint_) {
    file.commit_as(checkpoint_->file_of(chunk));
  } else if (!(bytes << std::ifstream(file.temporary(), std::ios::binary).rdbuf())) {
    throw std::runtime_error("cannot read " + file.temporary());
  }
  ranks_.send(0, pack({Topic::chunk, {}, chunk}, bytes.str()));
}

}  // namespace aktis::parallel
