// A failed call ends all ranks, by MPI's default error handler.
#include <fmt/format.h>
#include <mpi.h>

#include <chrono>
#include <climits>
#include <exception>
#include <stdexcept>
#include <thread>

#include "core/base/error.hpp"
#include "drivers/parallel/ranks.hpp"

namespace aktis::parallel {
namespace {

MPI_Comm job_ranks = MPI_COMM_NULL;

bool is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// Waits are polls with this pause, since MPI's own would keep a core busy.
void pause() { std::this_thread::sleep_for(std::chrono::microseconds(500)); }

}  // namespace

Ranks::Ranks(Launch launch, const std::optional<Shard>& shard) {
  if (launch == Launch::alone) return;
  int threads = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threads);
  if (threads < MPI_THREAD_SERIALIZED) {
    throw std::runtime_error("this MPI library does not support MPI_THREAD_SERIALIZED");
  }
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  if (size_ == 1 && launch == Launch::several && !shard) {
    throw InputError("",
                     "several processes were started, but MPI sees each alone. Use the mpirun of "
                     "the MPI that Aktis was built with, or srun --mpi=pmix; or give --alone, if "
                     "each has a job of its own.");
  }
  MPI_Comm machine{};
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &local_rank_);
  MPI_Comm_free(&machine);
  const auto colour = static_cast<int>(shard.value_or(Shard{}).index % INT_MAX);
  MPI_Comm_split(MPI_COMM_WORLD, colour, rank_, &job_ranks);
  MPI_Comm_rank(job_ranks, &rank_);
  MPI_Comm_size(job_ranks, &size_);
}

Ranks::~Ranks() {
  if (std::uncaught_exceptions() == 0) leave();
}

void Ranks::leave() const {
  if (is_running()) MPI_Finalize();
}

void Ranks::send(int to, const std::string& bytes) const {
  if (bytes.size() > INT_MAX) throw std::runtime_error("too much to send to another rank; give -o");
  MPI_Request request{};
  MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, 0, job_ranks, &request);
  for (int done = 0; MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE), done == 0;) pause();
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

std::optional<Message> Ranks::receive(const std::atomic<bool>& stop) const {
  MPI_Status status{};
  for (int found = 0; MPI_Iprobe(MPI_ANY_SOURCE, 0, job_ranks, &found, &status), found == 0;) {
    if (stop) return {};
    pause();
  }
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, std::string(static_cast<std::size_t>(size), '\0')};
  MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.from, 0, job_ranks, MPI_STATUS_IGNORE);
  return message;
}

void fail_all_ranks(const std::string& message, int status, void (*report)(const std::string&)) {
  if (!is_running()) return report(message);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  // If all ranks have this error, the first one reports it and ends the others meanwhile.
  if (rank > 0) std::this_thread::sleep_for(std::chrono::seconds(2));
  report(rank > 0 ? fmt::format("rank {}: {}", rank, message) : message);
  MPI_Abort(MPI_COMM_WORLD, status);
}

}  // namespace aktis::parallel
