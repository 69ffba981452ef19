#include "drivers/app/reconstruction/fitter.hpp"

#include <cmath>

#include "drivers/app/reconstruction/minimize.hpp"

namespace aktis {
namespace {

// Tolerances in the log-likelihood, in which one standard deviation is 0.5.
constexpr double rough_tolerance = 0.1, fine_tolerance = 0.002;

/// With a single voxel along an axis and no times, nothing depends on that coordinate.
bool is_fitted(const MapLayout& layout, int axis) {
  return layout.grid.counts[axis] > 1 || layout.time.bins > 0;
}

/// Maximises the likelihood from `flash`, and updates it. The parameters are the position, the
/// logarithm of the brightness, and the time if the flash has one.
Minimum maximize_likelihood(EventLikelihood& likelihood, const VoxelGrid& grid, Flash& flash,
                            const Vec3d& step, double time_step, double tolerance) {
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
  for (std::size_t i = 3; i < parameters.size(); ++i) {
    if (std::abs(minimum.at[i]) > 0.99 * parameters[i].upper) minimum.converged = false;
  }
  return minimum;
}

}  // namespace

Fitter::Fitter(VisibilityField& field, const DetectorModel& model, std::function<void()> poll)
    : field_(&field), model_(&model), poll_(std::move(poll)) {
  constexpr int refinements = 5;
  for (int i = 0; i < refinements && start_points_.empty(); ++i) {
    if (choose_start_points(std::ldexp(field.start_points(), 3 * i))) break;
  }
  if (start_points_.empty()) throw InputError("fit", "no light from the grid reaches any channel");
}

bool Fitter::choose_start_points(double count) {
  const VoxelGrid& grid = field_->layout().grid;
  const Vec3d extent = grid.upper - grid.lower;
  const double spacing = std::cbrt(extent.x * extent.y * extent.z / count);
  const auto along = [&](int axis) {
    const double max_count = std::min<double>(grid.counts[axis], count);
    return static_cast<std::uint32_t>(
        std::clamp(std::round(extent[axis] / spacing), 1.0, max_count));
  };
  const VoxelGrid lattice{grid.lower, grid.upper, {along(0), along(1), along(2)}};
  spacing_ = lattice.voxel_size();
  for (std::uint32_t i = 0; i < lattice.voxels(); ++i) {
    const std::uint32_t voxel = voxel_at(grid, lattice.centre(i));
    const VoxelRow row = field_->row(voxel);
    if (row.end_entry() > row.first_entry()) start_points_.push_back(grid.centre(voxel));
  }
  return lattice.voxels() == grid.voxels();
}

/// Visibility is constant beyond the outermost centres, so the search may stop short of the side.
bool Fitter::is_on_edge(EventLikelihood& likelihood, const Flash& flash,
                        double log_likelihood) const {
  const VoxelGrid& grid = field_->layout().grid;
  const std::uint32_t voxel = voxel_at(grid, flash.position);
  if (field_->row(voxel).photons() == 0) return true;
  const Vec3<std::uint32_t> cell = grid.cell(voxel);
  for (int axis = 0; axis < 3; ++axis) {
    if (!is_fitted(field_->layout(), axis)) continue;
    const double centre = grid.centre(voxel)[axis];
    const bool upwards = flash.position[axis] > centre;
    if (cell[axis] != (upwards ? grid.counts[axis] - 1 : 0)) {
      const std::uint32_t next = upwards ? cell[axis] + 1 : cell[axis] - 1;
      if (field_->row(grid.number(cell.with(axis, next))).photons() > 0) continue;
    }
    Flash moved = flash;
    moved.position =
        flash.position.with(axis, centre + (upwards ? 0.5 : -0.5) * grid.voxel_size()[axis]);
    if (likelihood(moved) >= log_likelihood - rough_tolerance) return true;
  }
  return false;
}

Fit Fitter::fit(const ObservedEvent& event) {
  field_->trim_cache();
  EventLikelihood likelihood(*field_, *model_, event, poll_);
  Flash flash{start_points_.front(), likelihood.photoelectrons(), std::nullopt};
  double best = EventLikelihood::impossible;
  for (const Vec3d& start : start_points_) {
    const double value = likelihood({start, flash.photoelectrons, std::nullopt});
    if (value > best) std::tie(best, flash.position) = std::pair(value, start);
  }

  // Charges alone converge from far away; times then refine the result.
  const MapLayout& layout = field_->layout();
  maximize_likelihood(likelihood, layout.grid, flash, 0.5 * spacing_, 0, rough_tolerance);
  double time_step = 0;
  if (layout.time.bins > 0) {
    flash.time = likelihood.likely_time(flash.position);
    time_step = model_->channels[event.signals.front().channel].smoothing;
    maximize_likelihood(likelihood, layout.grid, flash, 0.15 * spacing_, time_step,
                        rough_tolerance);
  }
  const Minimum minimum = maximize_likelihood(likelihood, layout.grid, flash, 0.05 * spacing_,
                                              time_step / 4, fine_tolerance);
  for (int axis = 0; axis < 3; ++axis) {
    if (is_fitted(layout, axis)) continue;
    flash.position = flash.position.with(axis, layout.grid.centre(0)[axis]);
  }
  const double yield = likelihood.yield(flash.position);
  const bool on_edge = is_on_edge(likelihood, flash, -minimum.value);
  return {event.event,
          flash.position,
          flash.time.value_or(0),
          yield > 0 ? flash.photoelectrons / yield : 0,
          -minimum.value,
          minimum.converged && yield > 0 && !on_edge,
          on_edge};
}

}  // namespace aktis
