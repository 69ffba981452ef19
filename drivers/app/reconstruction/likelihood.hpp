// The likelihood of an event, given a flash. docs/methods/maps.md has the formulas.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "backends/maps/stencil.hpp"
#include "core/model/readout.hpp"
#include "drivers/app/reconstruction/visibility_field.hpp"

namespace aktis {

/// A power series with positive terms, kept in logarithms.
struct LogSeries {
  double first_power = 0;
  std::vector<double> coefficients;

  /// The logarithm of its value, for a positive x.
  double at(double x) const;
};

/// A channel as the likelihood sees it. Tabulated spreads count as Gaussians.
struct ChannelModel {
  double efficiency = 1;
  double transit_time = 0;
  double smoothing = 0;  ///< the Gaussian width that turns a row's times into the channel's
  double charge_mean = 1, charge_stddev = 0;
  double dark_rate = 0;  ///< in 1/ns
  /// exp(mean) times the probability of no signal, as a series in the mean number of
  /// photoelectrons. It is empty where that is 1.
  LogSeries silence;
};

struct DetectorModel {
  /// `sensors` has one for each channel. Throws InputError for one whose mean charge is 0.
  DetectorModel(const VisibilityField& field, const Readout& readout,
                const std::vector<const Sensor*>& sensors);

  std::vector<ChannelModel> channels;
  double dark_start, dark_end;
};

/// An instantaneous, isotropic flash. Its brightness is the mean number of photoelectrons, which is
/// less correlated with the position than the number of photons is.
struct Flash {
  Vec3d position;
  double photoelectrons = 1;
  std::optional<double> time;  ///< without it, only charges count
};

class EventLikelihood {
 public:
  /// All arguments must outlive it. Each evaluation calls `poll`.
  EventLikelihood(VisibilityField& field, const DetectorModel& model, const ObservedEvent& event,
                  const std::function<void()>& poll);

  /// The log-likelihood, up to a term that depends only on the event. It is `impossible` where the
  /// field has no light.
  double operator()(const Flash& flash);
  static constexpr double impossible = -1e100;

  /// The event's number of photoelectrons, estimated from its charges.
  double photoelectrons() const { return photoelectrons_; }
  /// The mean number of photoelectrons for each photon emitted at a point.
  double yield(const Vec3d& position);
  /// The median of the emission times that the signals imply for a flash at a point.
  double likely_time(const Vec3d& position);

 private:
  /// An observed channel. `rate` and `earlier` are the density and the cumulative probability of a
  /// photoelectron at the observed time, for each photon of the current flash.
  struct Signal {
    double count;  ///< of photoelectrons, roughly
    LogSeries by_mean, by_later;
    double rate = 0, earlier = 0;
  };

  Stencil stencil(const Vec3d& position);
  /// Fills `visibility_` and, if the flash has a time, each signal's rate and what came earlier.
  /// Returns the yield.
  double interpolate(const Flash& flash);
  /// How much later light reaches a channel from `position` than from the centre of `voxel`.
  double delay(const Vec3d& position, std::uint32_t voxel, std::uint32_t channel) const;
  double log_signal(std::size_t index, double photons, bool timed) const;
  double dark_counts(const ChannelModel& channel, double before) const;

  VisibilityField* field_;
  const DetectorModel* model_;
  const ObservedEvent* event_;
  const std::function<void()>& poll_;
  std::vector<Signal> signals_;
  std::vector<std::uint32_t> signal_of_;  ///< by channel; none for a silent one
  std::vector<double> visibility_;        ///< by channel, times its efficiency
  double min_visibility_ = 0;
  double photoelectrons_ = 0;
};

}  // namespace aktis
