// What `aktis validate` found, as text and as JSON.
#pragma once

#include "drivers/app/run/difference.hpp"
#include "drivers/cli/setup.hpp"

namespace aktis::cli {

struct Validation {
  std::string backend, device;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;
  PhotonId differing_photon{};
  /// Of a run that has a readout, and whose photons agree.
  std::optional<bool> equal_readout{};

  bool is_equal() const { return !difference && equal_readout.value_or(true); }
};

std::string validation_json(const Validation& validation, const Warnings& warnings);
std::string validation_text(const Validation& validation, const Arguments& arguments);

}  // namespace aktis::cli
