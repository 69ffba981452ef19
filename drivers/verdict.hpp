// What `aktis validate` found, as text and as JSON.
#pragma once

#include "drivers/difference.hpp"
#include "drivers/setup.hpp"

namespace aktis::cli {

struct Verdict {
  std::string backend, device;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;
  PhotonId differing_photon{};
  /// Of a run that has a readout, and whose photons agree.
  std::optional<bool> equal_readout{};

  bool is_equal() const { return !difference && equal_readout.value_or(true); }
};

std::string verdict_json(const Verdict& verdict, const Warnings& warnings);
std::string verdict_text(const Verdict& verdict, const Arguments& arguments);

}  // namespace aktis::cli
