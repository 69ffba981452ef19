#include "drivers/parallel/distributor.hpp"

#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/parallel/worker.hpp"
#include "io/hdf5/reader.hpp"
#include "io/text/strings.hpp"

namespace aktis::cli {
namespace {

namespace fs = std::filesystem;

constexpr double usual_checkpoint_seconds = 600;

std::optional<Shard> shard_of(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.value("shard");
  if (!text) return {};
  const char* const end = text->data() + text->size();
  std::uint32_t index = 0, count = 0;
  const auto [slash, error] = std::from_chars(text->data(), end, index);
  if (error == std::errc{} && *slash == '/' && std::from_chars(slash + 1, end, count).ptr == end &&
      index < count) {
    return Shard{index, count};
  }
  throw InputError("--shard",
                   "expected K/N with K from 0 to N - 1, as in 0/8, not \"" + *text + '"');
}

double checkpoint_seconds_of(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.value("checkpoint");
  if (!given) return usual_checkpoint_seconds;
  const std::optional<double> seconds = text::to_number(*given);
  if (seconds && *seconds >= 0) return *seconds;
  throw InputError("--checkpoint", "expected seconds, or 0 for none, not \"" + *given + '"');
}

/// Where ranks gather their pieces if the user wants no file.
class ScratchFolder {
 public:
  ScratchFolder() : path_((fs::temp_directory_path() / "aktis.XXXXXX").string()) {
    if (::mkdtemp(path_.data()) != nullptr) return;
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + path_);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code error;
    fs::remove_all(path_, error);
  }

  fs::path file() const { return fs::path(path_) / "output.h5"; }

 private:
  std::string path_;
};

/// The tasks of a job array that forget to name their outputs apart would replace each other's.
void refuse_to_replace_sibling(const fs::path& output, const JobIdentity& share) {
  std::optional<ShardHeader> old;
  try {
    old = read_shard_header(hdf5::Reader(output));
  } catch (const InputError&) {
    return;  // there is no shard
  }
  const Shard& own = share.header.shard.value();
  if (!old || !old->shard || old->fingerprint != share.header.fingerprint ||
      old->shard->count != own.count || old->shard->index == own.index) {
    return;
  }
  throw InputError(output.string(), "it holds shard " + old->shard->text() +
                                        " of this job; give each shard its own file with -o");
}

}  // namespace

class Distributor::State {
 public:
  explicit State(const Arguments& given)
      : arguments(given),
        ranks(given.has("alone") ? Launch::alone : launch_of_this_process(), shard_of(given)),
        shard_(shard_of(given)),
        checkpoint_seconds_(checkpoint_seconds_of(given)) {}

  void prepare(const std::string& kind, const Config& config,
               const std::optional<fs::path>& output) {
    kind_ = kind;
    config_ = config.resolved;
    inputs_ = config.inputs;
    fingerprint_.emplace(config);
    if (output && !is_null_device(*output)) output_ = output;
    for (const char* option : {"resume", "checkpoint"}) {
      if (output_ || !arguments.has(option)) continue;
      throw InputError(std::string("--") + option,
                       "checkpoints lie beside the output; give -o FILE");
    }
    if (ranks.rank() > 0 || (!output_ && ranks.size() == 1)) return;
    target_ = output_ ? *output_ : scratch_.emplace().file();
    reservation_.emplace(target_, inputs_, kind_of_output(kind, shard_.has_value()));
    const Checkpoint checkpoint(end_of_links(target_));
    checkpoint.tidy();
    if (arguments.has("resume")) {
      remove_temporaries_of(end_of_links(target_));
    } else if (checkpoint.exists()) {
      throw InputError(checkpoint.folder().string(),
                       "an unfinished job has left this checkpoint; give --resume to finish it, or "
                       "delete the folder");
    }
    first_file_ = std::make_unique<PendingFile>(target_, inputs_);
  }

  void follow(Job& job) {
    std::optional<Checkpoint> checkpoint;
    if (output_) checkpoint.emplace(end_of_links(*output_));
    RemoteQueue client(ranks, share_of(job), checkpoint);
    Worker(job, client, setting_for(job)).work();
  }

  void lead(Job& job, Merge join) {
    const JobIdentity share = share_of(job);
    const Checkpoint checkpoint(end_of_links(target_));
    if (shard_ && output_) refuse_to_replace_sibling(*output_, share);
    const std::vector<UnitRange> done = resume(checkpoint, share, job);
    Coordinator coordinator(ranks, share, reservation_, checkpoint, done);
    std::optional<Outcome> outcome = work(job, coordinator, done);
    const std::vector<UnitRange> chunks = coordinator.finish();
    if (!outcome) outcome = merge_chunks(join, share, checkpoint, chunks);
    if (!target_.empty()) checkpoint.remove();
    reservation_.reset();
    ranks.leave();
    announce(*outcome, arguments, output_);
  }

  const Arguments& arguments;
  Ranks ranks;

 private:
  UnitRange range_of(const Job& job) const { return shard_.value_or(Shard{}).of(job.units()); }

  ShardHeader header_of(const Job& job, const UnitRange& range) {
    ShardHeader header{kind_, "", job.units(), range, shard_};
    if (!header.is_whole()) header.fingerprint = fingerprint_->text();
    return header;
  }

  JobIdentity share_of(const Job& job) {
    JobIdentity share{header_of(job, range_of(job)), config_};
    if (ranks.size() > 1 || arguments.has("resume"))
      share.header.fingerprint = fingerprint_->text();
    return share;
  }

  Worker::Setting setting_for(const Job& job) {
    return {range_of(job),
            [this, &job](const UnitRange& range) { return header_of(job, range); },
            output_ ? checkpoint_seconds_ : 0,
            output_ || ranks.size() > 1,
            std::move(first_file_),
            [](std::uint64_t) {}};
  }

  std::vector<UnitRange> resume(const Checkpoint& checkpoint, const JobIdentity& share,
                                const Job& job) {
    if (!arguments.has("resume")) return {};
    std::vector<UnitRange> done = checkpoint.read(share);
    report("note", done.empty() ? "there is no checkpoint, so the job starts at its beginning"
                                : "resuming after " + grouped(units_in(done)) + " of " +
                                      counted(share.header.range.size(), job.unit_name()));
    return done;
  }

  std::optional<Outcome> work(Job& job, Coordinator& coordinator,
                              const std::vector<UnitRange>& done) {
    Worker::Setting setting = setting_for(job);
    ProgressBar bar(ranks.size() > 1 ? 0 : setting.share.size() - units_in(done), job.unit_name());
    setting.advance = [&bar, units = std::uint64_t{0}](std::uint64_t more) mutable {
      bar.show(units += more);
    };
    return Worker(job, coordinator, std::move(setting)).work();
  }

  Outcome merge_chunks(Merge join, const JobIdentity& share, const Checkpoint& checkpoint,
                       const std::vector<UnitRange>& chunks) {
    JobIdentity fingerprinted = share;
    fingerprinted.header.fingerprint = fingerprint_->text();
    checkpoint.verify(fingerprinted, chunks);
    std::vector<fs::path> files;
    files.reserve(chunks.size());
    for (const UnitRange& chunk : chunks) files.push_back(checkpoint.file_of(chunk));
    PendingFile whole(target_, inputs_);
    Outcome outcome;
    try {
      outcome = join(files, share.header, whole);
    } catch (const InputError& error) {
      throw InputError("", error.what() + std::string(advice_on_bad_chunk));
    }
    whole.commit();
    return outcome;
  }

  static std::uint64_t units_in(const std::vector<UnitRange>& ranges) {
    std::uint64_t units = 0;
    for (const UnitRange& range : ranges) units += range.size();
    return units;
  }

  std::optional<Shard> shard_;
  double checkpoint_seconds_;
  std::string kind_, config_;
  std::vector<fs::path> inputs_;
  std::optional<Fingerprint> fingerprint_;
  std::optional<fs::path> output_;  ///< that the user wants
  std::optional<ScratchFolder> scratch_;
  fs::path target_;                         ///< of the first rank, in either of those; or empty
  std::optional<Reservation> reservation_;  ///< of the target, and with it of its checkpoint
  std::unique_ptr<PendingFile> first_file_;
};

std::vector<Option> distribution_options() {
  return {backend_option(),
          device_option(),
          {"shard", "K/N", "do only share K, from 0, of N; `aktis merge` joins their files"},
          {"checkpoint", "SECONDS", "keep the finished work this often; 0: never; default: 600"},
          {"resume", "", "finish the job from its checkpoint, if it has one"},
          {"alone", "", "do the job in this process, whatever launcher started it"}};
}

void announce(const Outcome& outcome, const Arguments& arguments,
              const std::optional<fs::path>& output) {
  report_warnings(outcome.warnings);
  const std::string wrote = output ? "\nWrote " + printable(output->string()) + "\n" : "";
  print(arguments.has("json") ? outcome.json : outcome.text + wrote);
  if (!outcome.failure.empty()) throw std::runtime_error(outcome.failure);
}

Distributor::Distributor(const Arguments& arguments) : state_(std::make_unique<State>(arguments)) {}

Distributor::~Distributor() = default;

bool Distributor::leads() const { return state_->ranks.rank() == 0; }

void Distributor::prepare(const std::string& kind, const Config& config,
                          const std::optional<fs::path>& output) {
  state_->prepare(kind, config, output);
}

Runtime Distributor::start_runtime() const {
  const Arguments& arguments = state_->arguments;
  const auto rank = static_cast<std::size_t>(state_->ranks.local_rank());
  if (rank > 0 && !arguments.has("device")) {
    for (const BackendInfo& backend : list_backends()) {
      if (backend.devices.empty() ||
          arguments.value("backend").value_or(backend.name) != backend.name) {
        continue;
      }
      return Runtime(backend.name, static_cast<int>(rank % backend.devices.size()));
    }
  }
  return cli::start_runtime(arguments);
}

void Distributor::run(Job& job, Merge join) {
  if (leads()) return state_->lead(job, join);
  state_->follow(job);
}

}  // namespace aktis::cli
