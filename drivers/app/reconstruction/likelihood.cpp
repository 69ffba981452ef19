#include "drivers/app/reconstruction/likelihood.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/assert.hpp"
#include "core/math/transform.hpp"

namespace aktis {
namespace {

/// A channel that no simulated photon reached counts as reached by this share of one.
constexpr double unseen_photons = 0.1;
/// The share of a channel's light that may come at any time, so that stray hits cannot dominate.
constexpr double stray_light = 1e-3;
constexpr double tiny = 1e-300;

/// The standard normal density and distribution, from a table.
class NormalTable {
 public:
  static constexpr double reach = 5;

  struct Value {
    double density, below;
  };

  NormalTable() {
    for (int i = 0; i <= 2 * reach * steps + 1; ++i) {
      const double x = i / steps - reach;
      table_.push_back({std::exp(-x * x / 2) / std::sqrt(2 * pi), below(x)});
    }
  }

  static double below(double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; }

  /// The values at x, whose magnitude must be below `reach`.
  Value operator()(double x) const {
    AKTIS_EXPECT(std::abs(x) < reach);
    const double place = (x + reach) * steps;
    const auto i = static_cast<std::size_t>(place);
    const double f = place - static_cast<double>(i);
    return {table_[i].density + f * (table_[i + 1].density - table_[i].density),
            table_[i].below + f * (table_[i + 1].below - table_[i].below)};
  }

 private:
  static constexpr double steps = 64;
  std::vector<Value> table_;
};

/// An entry's histogram of times, smoothed by a Gaussian of `width`, at `time`.
NormalTable::Value smoothed(const SparseRows<float>& times, std::uint64_t entry,
                            const Binning& bins, double width, double time) {
  static const NormalTable normal;
  const double start = (time - bins.centre(0)) / width, step = bins.width() / width;
  NormalTable::Value sum{0, 0};
  for (std::uint64_t i = times.indptr[entry]; i < times.indptr[entry + 1]; ++i) {
    const double x = start - times.indices[i] * step;
    if (x <= -NormalTable::reach) break;
    const NormalTable::Value value = x < NormalTable::reach ? normal(x) : NormalTable::Value{0, 1};
    sum.density += times.data[i] * value.density;
    sum.below += times.data[i] * value.below;
  }
  return {sum.density / width, sum.below};
}

/// The sum over n of P(charge < threshold | n) x^n / n!.
LogSeries silence_of(const Sensor& sensor) {
  constexpr int max_terms = 1000;
  LogSeries series{0, {0}};
  for (int n = 1; sensor.threshold && n < max_terms; ++n) {
    const double margin = *sensor.threshold - n * sensor.charge.mean;
    const double spread = sensor.charge.stddev * std::sqrt(n);
    const double probability = spread > 0   ? NormalTable::below(margin / spread)
                               : margin > 0 ? 1
                                            : 0;
    if (probability < 1e-9) break;
    series.coefficients.push_back(std::log(probability) - std::lgamma(n + 1.0));
  }
  return series.coefficients.size() > 1 ? series : LogSeries{};
}

/// The significant terms of the sum over n > 0 of p(charge | n) x^(n - fewer) / (n - fewer)!.
LogSeries charge_series(const ChannelModel& channel, double charge, int fewer) {
  const double count = std::max(charge / channel.charge_mean, 1.0);
  const double spread = channel.charge_stddev / std::abs(channel.charge_mean);
  const double reach = 5 * spread * (std::sqrt(count) + spread);
  const double first = std::max(std::round(count - reach), 1.0);
  const auto terms = static_cast<int>(std::min(std::round(count + reach) - first + 1, 1e5));
  LogSeries series{first - fewer, {}};
  for (int i = 0; i < terms; ++i) {
    const double n = first + i, miss = charge / channel.charge_mean - n;
    const double density =
        terms > 1 ? -miss * miss / (2 * n * spread * spread) - std::log(n) / 2 : 0;
    series.coefficients.push_back(density - std::lgamma(n - fewer + 1));
  }
  return series;
}

/// The part of a sensor's jitter that the map's times lack. They are already spread over a bin and
/// across a voxel.
double smoothing_of(const VisibilityField& field, const Sensor& sensor) {
  const MapLayout& layout = field.layout();
  if (layout.time.bins == 0) return 0;
  const double bin = layout.time.width();
  const double diagonal =
      field.is_point_sampled() ? 0 : norm(layout.grid.voxel_size()) / layout.speed;
  const double jitter = sensor.transit_time.stddev;
  const double missing = jitter * jitter - (bin * bin + diagonal * diagonal / 3) / 12;
  return std::sqrt(std::max(missing, bin * bin / 3));
}

}  // namespace

double LogSeries::at(double x) const {
  const double step = std::log(x);
  if (coefficients.size() == 1) return coefficients[0] + first_power * step;
  const auto term = [&](std::size_t i) { return coefficients[i] + static_cast<double>(i) * step; };
  double largest = term(0), sum = 0;
  for (std::size_t i = 1; i < coefficients.size(); ++i) largest = std::max(largest, term(i));
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    if (term(i) > largest - 20) sum += std::exp(term(i) - largest);
  }
  return first_power * step + largest + std::log(sum);
}

DetectorModel::DetectorModel(const VisibilityField& field, const Readout& readout,
                             const std::vector<const Sensor*>& sensors)
    : dark_start(readout.dark_start), dark_end(readout.dark_end) {
  for (const Sensor* sensor : sensors) {
    if (sensor->charge.mean == 0) {
      throw InputError(sensor->where, "a fit needs a mean charge other than 0");
    }
    channels.push_back({sensor->efficiency, sensor->transit_time.mean, smoothing_of(field, *sensor),
                        sensor->charge.mean, sensor->charge.stddev, sensor->dark_rate * 1e-9,
                        silence_of(*sensor)});
  }
}

EventLikelihood::EventLikelihood(VisibilityField& field, const DetectorModel& model,
                                 const ObservedEvent& event, const std::function<void()>& poll)
    : field_(&field),
      model_(&model),
      event_(&event),
      poll_(poll),
      signal_of_(model.channels.size(), none) {
  for (const Observation& observed : event.signals) {
    AKTIS_EXPECT(observed.channel < model.channels.size());
    const ChannelModel& channel = model.channels[observed.channel];
    signal_of_[observed.channel] = static_cast<std::uint32_t>(signals_.size());
    signals_.push_back({std::max(observed.charge / channel.charge_mean, 1.0),
                        charge_series(channel, observed.charge, 0),
                        charge_series(channel, observed.charge, 1)});
    photoelectrons_ += signals_.back().count;
  }
}

double EventLikelihood::operator()(const Flash& flash) {
  poll_();
  const double yield = interpolate(flash);
  if (yield <= 0) return impossible;
  const double photons = flash.photoelectrons / yield;
  double sum = -flash.photoelectrons;
  for (std::size_t i = 0; i < signal_of_.size(); ++i) {
    const ChannelModel& channel = model_->channels[i];
    if (signal_of_[i] != none) {
      sum += log_signal(signal_of_[i], photons, flash.time.has_value());
    } else if (!channel.silence.coefficients.empty()) {
      sum += channel.silence.at(photons * visibility_[i] + dark_counts(channel, HUGE_VAL) + tiny);
    }
  }
  return sum;
}

double EventLikelihood::yield(const Vec3d& position) { return interpolate({position, 1, {}}); }

double EventLikelihood::likely_time(const Vec3d& position) {
  std::vector<double> times;
  for (const VoxelShare& share : stencil(position)) {
    const VoxelRow row = field_->row(share.voxel);
    const SparseRows<float>& histograms = row.rows->times;
    for (std::uint64_t entry = row.first_entry(); entry < row.end_entry(); ++entry) {
      const std::uint32_t channel = row.rows->visibility.indices[entry];
      if (signal_of_[channel] == none) continue;
      // The first of n comes at about the quantile 1 / (n + 1).
      double wanted = 1 / (signals_[signal_of_[channel]].count + 1);
      for (std::uint64_t i = histograms.indptr[entry]; i < histograms.indptr[entry + 1]; ++i) {
        wanted -= histograms.data[i];
        if (wanted > 0) continue;
        times.push_back(event_->signals[signal_of_[channel]].time -
                        delay(position, share.voxel, channel) -
                        field_->layout().time.centre(histograms.indices[i]));
        break;
      }
    }
  }
  if (times.empty()) return event_->signals.front().time;
  const auto middle = times.begin() + static_cast<std::ptrdiff_t>(times.size() / 2);
  std::nth_element(times.begin(), middle, times.end());
  return *middle;
}

Stencil EventLikelihood::stencil(const Vec3d& position) {
  return stencil_at(field_->layout().grid, position,
                    [&](std::uint32_t voxel) { return field_->row(voxel).photons() > 0; });
}

double EventLikelihood::interpolate(const Flash& flash) {
  visibility_.assign(signal_of_.size(), 0);
  for (Signal& signal : signals_) signal.rate = signal.earlier = 0;
  min_visibility_ = 0;
  double yield = 0;
  for (const VoxelShare& share : stencil(flash.position)) {
    const VoxelRow row = field_->row(share.voxel);
    min_visibility_ += share.weight * unseen_photons / static_cast<double>(row.photons());
    for (std::uint64_t entry = row.first_entry(); entry < row.end_entry(); ++entry) {
      const std::uint32_t channel = row.rows->visibility.indices[entry];
      const ChannelModel& model = model_->channels[channel];
      const double part = share.weight * model.efficiency * row.rows->visibility.data[entry];
      visibility_[channel] += part;
      yield += part;
      const std::uint32_t signal = signal_of_[channel];
      if (!flash.time || signal == none) continue;
      const double since =
          event_->signals[signal].time - *flash.time - delay(flash.position, share.voxel, channel);
      const NormalTable::Value value =
          smoothed(row.rows->times, entry, field_->layout().time, model.smoothing, since);
      signals_[signal].rate += part * value.density;
      signals_[signal].earlier += part * value.below;
    }
  }
  return yield;
}

double EventLikelihood::delay(const Vec3d& position, std::uint32_t voxel,
                              std::uint32_t channel) const {
  const MapLayout& layout = field_->layout();
  const Vec3d& target = layout.channel_positions[channel];
  return (norm(target - position) - norm(target - layout.grid.centre(voxel))) / layout.speed +
         model_->channels[channel].transit_time;
}

double EventLikelihood::log_signal(std::size_t index, double photons, bool timed) const {
  const Observation& observed = event_->signals[index];
  const Signal& signal = signals_[index];
  const ChannelModel& channel = model_->channels[observed.channel];
  const double light = photons * std::max(visibility_[observed.channel], min_visibility_);
  const double mean = light + dark_counts(channel, HUGE_VAL);
  if (!timed) return signal.by_mean.at(mean);

  const Binning& bins = field_->layout().time;
  const bool in_window = observed.time >= model_->dark_start && observed.time <= model_->dark_end;
  const double rate = photons * signal.rate + stray_light * light / (bins.upper - bins.lower) +
                      (in_window ? channel.dark_rate : 0);
  const double later = mean - photons * signal.earlier - dark_counts(channel, observed.time);
  return std::log(rate) + signal.by_later.at(std::max(later, 0.0) + stray_light * light);
}

double EventLikelihood::dark_counts(const ChannelModel& channel, double before) const {
  return channel.dark_rate *
         (std::clamp(before, model_->dark_start, model_->dark_end) - model_->dark_start);
}

}  // namespace aktis
