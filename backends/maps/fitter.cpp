#include "backends/maps/fitter.hpp"

#include <cmath>

#include "backends/maps/minimize.hpp"

namespace aktis {
namespace {

// In the logarithm of the likelihood, where one standard deviation is 0.5.
constexpr double rough_tolerance = 0.1, fine_tolerance = 0.002;

/// The parameters are the position, the logarithm of the brightness and, with `timed`, the time.
/// The result is put back into `flash`.
Minimum improve(EventLikelihood& likelihood, const VoxelGrid& grid, Flash& flash, const Vec3d& step,
                double time_step, double tolerance) {
  const Flash start = flash;
  const auto flash_at = [&](const double* x) {
    return Flash{{x[0], x[1], x[2]},
                 start.photoelectrons * std::exp(x[3]),
                 start.time ? std::optional(*start.time + x[4]) : std::nullopt};
  };
  std::vector<Parameter> parameters;
  parameters.reserve(5);
  for (int axis = 0; axis < 3; ++axis) {
    parameters.push_back({start.position[axis], step[axis], grid.lower[axis], grid.upper[axis]});
  }
  parameters.push_back({0, 2 / std::sqrt(likelihood.photoelectrons()), -20, 20});
  if (start.time) parameters.push_back({0, time_step, -1e6 * time_step, 1e6 * time_step});
  Minimum minimum =
      minimize([&](const double* x) { return -likelihood(flash_at(x)); }, parameters, tolerance);
  flash = flash_at(minimum.at.data());
  return minimum;
}

}  // namespace

Fitter::Fitter(LightField& field, const DetectorModel& model) : field_(&field), model_(&model) {
  constexpr int refinements = 5;
  for (int i = 0; i < refinements && seeds_.empty(); ++i) {
    if (lay_seeds(std::ldexp(field.seeds(), 3 * i))) break;
  }
  if (seeds_.empty()) throw InputError("fit", "no light from the grid reaches any channel");
}

bool Fitter::lay_seeds(double count) {
  const VoxelGrid& grid = field_->layout().grid;
  const Vec3d extent = grid.upper - grid.lower;
  const double apart = std::cbrt(extent.x * extent.y * extent.z / count);
  const auto along = [&](int axis) {
    const double most = std::min<double>(grid.counts[axis], count);
    return static_cast<std::uint32_t>(std::clamp(std::round(extent[axis] / apart), 1.0, most));
  };
  const VoxelGrid lattice{grid.lower, grid.upper, {along(0), along(1), along(2)}};
  spacing_ = lattice.voxel_size();
  for (std::uint32_t i = 0; i < lattice.voxels(); ++i) {
    const std::uint32_t voxel = voxel_at(grid, lattice.centre(i));
    const VoxelRow row = field_->row(voxel);
    if (row.end_entry() > row.first_entry()) seeds_.push_back(grid.centre(voxel));
  }
  return lattice.voxels() == grid.voxels();
}

Fit Fitter::fit(const ObservedEvent& event) {
  field_->trim();
  EventLikelihood likelihood(*field_, *model_, event);
  Flash flash{seeds_.front(), likelihood.photoelectrons(), std::nullopt};
  double best = EventLikelihood::impossible;
  for (const Vec3d& seed : seeds_) {
    const double value = likelihood({seed, flash.photoelectrons, std::nullopt});
    if (value > best) std::tie(best, flash.position) = std::pair(value, seed);
  }

  // Charges alone lead to the right place from afar; times then sharpen it.
  const MapLayout& layout = field_->layout();
  improve(likelihood, layout.grid, flash, 0.5 * spacing_, 0, rough_tolerance);
  double time_step = 0;
  if (layout.time.bins > 0) {
    flash.time = likelihood.likely_time(flash.position);
    time_step = model_->channels[event.signals.front().channel].smoothing;
    improve(likelihood, layout.grid, flash, 0.15 * spacing_, time_step, rough_tolerance);
  }
  const Minimum minimum =
      improve(likelihood, layout.grid, flash, 0.05 * spacing_, time_step / 4, fine_tolerance);
  const double yield = likelihood.yield(flash.position);
  return {event.event,
          flash.position,
          flash.time.value_or(0),
          yield > 0 ? flash.photoelectrons / yield : 0,
          -minimum.value,
          minimum.converged && yield > 0};
}

}  // namespace aktis
