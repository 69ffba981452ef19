// The work of `aktis fit`, without its files.
#pragma once

#include <functional>

#include "drivers/app/maps/compatibility.hpp"
#include "drivers/app/reconstruction/fitter.hpp"

namespace aktis::cli {

struct Fits {
  std::vector<Fit> rows;
  bool timed = false;
  std::string backend;  ///< empty with a map
  std::string failure;  ///< if too many of the simulated photons were lost
  std::uint64_t simulated_photons = 0;
  double seconds = 0;
};

/// Holds the config's detector, and the spectra of its isotropic points, to the map. Other channels
/// cannot be accepted.
void check_fit(const MapCompatibility& compatibility, const MapLayout& map);

/// With the config's sensors. `progress` is told how many events are done.
Fits fit_events(VisibilityField& field, const std::vector<ObservedEvent>& events,
                const Config& config, const Scene& scene, Warnings& warnings,
                const std::function<void(std::uint64_t)>& progress);

/// Of those that did not converge.
void warn_of_open_fits(const Fits& fits, Warnings& warnings);

}  // namespace aktis::cli
