// What `aktis validate` found, as text and as JSON.
#pragma once

#include "drivers/difference.hpp"
#include "drivers/setup.hpp"

namespace aktis::cli {

struct Verdict {
  std::string backend, device;
  std::uint64_t photons_per_event = 0;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;

  PhotonId differing_photon() const { return PhotonId::of(difference->photon, photons_per_event); }
};

std::string verdict_json(const Verdict& verdict, const Warnings& warnings);
std::string verdict_text(const Verdict& verdict, const Arguments& arguments);

}  // namespace aktis::cli
