#include <stdexcept>

#include "core/base/error.hpp"
#include "drivers/parallel/ranks.hpp"

namespace aktis::parallel {

Ranks::Ranks(Launch launch, const std::optional<Shard>& shard) {
  if (launch != Launch::several || shard) return;
  throw InputError("",
                   "several processes were started, but this build has no MPI, so each would do "
                   "all the work. Build with AKTIS_ENABLE_MPI, or give each its --shard; or give "
                   "--alone, if each has a job of its own.");
}

Ranks::~Ranks() = default;

void Ranks::leave() const {}

void Ranks::send(int /*to*/, const std::string& /*bytes*/) const {
  throw std::logic_error("there is no other rank");
}

std::optional<Message> Ranks::receive(const std::atomic<bool>& /*stop*/) const {
  throw std::logic_error("there is no other rank");
}

void fail_all_ranks(const std::string& message, int /*status*/,
                    void (*report)(const std::string&)) {
  report(message);
}

}  // namespace aktis::parallel
