#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "backends/readout/digitizer.hpp"
#include "tests/support/experiment.hpp"
#include "tests/support/statistics.hpp"
#include "tests/support/warnings.hpp"

namespace aktis::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

struct Photoelectron {
  std::uint32_t event, channel, flags;
  std::uint64_t photon;
  double time;
  float charge;

  auto tied() const { return std::tie(event, channel, flags, photon, time, charge); }
  bool operator==(const Photoelectron& other) const { return tied() == other.tied(); }
};

/// Event, channel, time, charge, count and flags.
using Signal =
    std::tuple<std::uint32_t, std::uint32_t, double, double, std::uint64_t, std::uint32_t>;

struct Reading {
  std::vector<Photoelectron> electrons;
  std::vector<Signal> signals;
  ReadoutTotals totals;
  Result photons;

  void append(const Digitized& rows) {
    const Photoelectrons& p = rows.photoelectrons;
    for (std::size_t i = 0; i < p.event.size; ++i) {
      electrons.push_back(
          {p.event[i], p.channel[i], p.flags[i], p.photon[i], p.time[i], p.charge[i]});
    }
    const Signals& s = rows.signals;
    for (std::size_t i = 0; i < s.event.size; ++i) {
      signals.emplace_back(s.event[i], s.channel[i], s.time[i], s.charge[i], s.count[i],
                           s.flags[i]);
    }
  }
};

Sensor sensor_of(const std::string& solid) {
  Sensor sensor;
  sensor.solid = solid;
  sensor.where = "/" + solid;
  return sensor;
}

/// A row of cubes along x, 10 mm apart, which detect all light.
struct Bench : Experiment {
  Readout readout;

  void add_sensors(const std::string& name, int count) {
    const std::uint32_t cathode = add(coating(1));
    for (int i = 0; i < count; ++i) {
      const double x = 10.0 * static_cast<double>(detector.items.size());
      std::get<Solid>(place(Box{{9, 9, 9}}, 0, at({x, 0, 0}), cathode).content).name = name;
    }
    readout.sensors.push_back(sensor_of(name));
  }

  Reading read_on(const std::string& backend) const {
    Warnings warnings;
    const Scene scene(detector, sources, warnings);
    Simulation simulation(backend, scene, sources, settings, warnings);
    const auto digitizer =
        make_digitizer(backend, {readout, channel_names(scene), warnings}, settings.seed);
    Reading reading;
    digitizer->start(0, false, {true, true});
    ReadoutTally tally(*digitizer, simulation.emitter(),
                       [&](const Digitized& rows) { reading.append(rows); });
    simulation.run(
        {true, false, false}, [&](const Batch& batch) { reading.photons.append(batch); }, &tally);
    tally.end_events(settings.events);
    const ReadoutRemainder end = digitizer->finish();
    EXPECT_TRUE(end.open.empty());
    reading.totals = end.totals;
    EXPECT_EQ(end.totals.photoelectrons, reading.electrons.size());
    EXPECT_EQ(end.totals.signals, reading.signals.size());
    return reading;
  }

  /// Returns Serial's reading, and expects the same from every other backend.
  Reading read() const {
    Reading serial = read_on("serial");
    for (const std::string& backend : backends()) {
      if (backend != "serial") expect_same(read_on(backend), serial);
    }
    return serial;
  }

  static void expect_same(const Reading& a, const Reading& b) {
    EXPECT_TRUE(a.electrons == b.electrons);
    EXPECT_TRUE(a.signals == b.signals);
    EXPECT_EQ(a.totals.digest, b.totals.digest);
    EXPECT_EQ(a.totals.dark_counts, b.totals.dark_counts);
  }
};

/// All photons hit one sensor at one time.
Bench beam_bench(std::uint64_t photons, std::uint64_t events) {
  Bench bench;
  bench.add_sensors("pmt", 1);
  bench.sources = {beam(photons, {0, 0, -100}, {0, 0, 1})};
  bench.settings.events = events;
  return bench;
}

/// Two kinds of sensor, on more channels than a word has bits, in a medium that scatters.
Bench busy_bench(std::uint64_t photons, std::uint64_t events) {
  Bench bench;
  bench.detector.materials[0].rayleigh_length = Curve::constant(30);
  bench.add_sensors("pmt", 40);
  bench.add_sensors("sipm", 30);
  bench.sources = {point(photons / 2, {390, 8, 0}), point(photons - photons / 2, {635, 0, 8})};
  bench.settings.events = events;
  bench.readout.dark_start = -20;
  bench.readout.dark_end = 80;
  for (Sensor& sensor : bench.readout.sensors) {
    sensor.efficiency = 0.8;
    sensor.transit_time = {-1, 2};
    sensor.charge = {1, 0.6};
    sensor.dark_rate = 1e6;
  }
  bench.readout.sensors[1].charge = {2e6, 5e5};
  bench.readout.sensors[0].threshold = 1.25;
  return bench;
}

double normal_below(double x, double mean, double stddev) {
  return std::erfc((mean - x) / stddev / std::sqrt(2.0)) / 2;
}

/// The signals of a reading's photoelectrons, summed on the host for reference.
std::vector<Signal> added_up(const Reading& reading, const Readout& readout) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Signal> sums;
  for (const Photoelectron& e : reading.electrons) {
    auto& [event, channel, time, charge, count, flags] =
        sums.try_emplace({e.event, e.channel}, e.event, e.channel, e.time, 0, 0, 0).first->second;
    time = std::min(time, e.time);
    charge += e.charge;
    ++count;
    flags |= e.flags;
  }
  std::vector<Signal> signals;
  for (const auto& [key, signal] : sums) {
    const std::optional<double>& threshold = readout.sensors[key.second < 40 ? 0 : 1].threshold;
    if (!threshold || std::get<3>(signal) >= *threshold) signals.push_back(signal);
  }
  return signals;
}

TEST(Readout, AnIdealSensorRepeatsItsHits) {
  const Reading reading = beam_bench(5, 2).read();
  ASSERT_EQ(reading.electrons.size(), 10U);
  const Hit& hit = reading.photons.hits.at(7);
  EXPECT_TRUE(reading.electrons[7] == (Photoelectron{1, 0, hit.flags, 2, hit.time, 1}));
  EXPECT_THAT(reading.signals, testing::ElementsAre(Signal{0, 0, hit.time, 5, 5, hit.flags},
                                                    Signal{1, 0, hit.time, 5, 5, hit.flags}));
}

TEST(Readout, FollowsItsEfficiencyAndGaussians) {
  Bench bench = beam_bench(100, 1000);
  Sensor& sensor = bench.readout.sensors[0];
  sensor.efficiency = 0.7;
  sensor.transit_time = {30, 0.002};
  sensor.charge = {1.6e-12, 5e-13};
  bench.sources[0].time = 4e9;
  const Reading reading = bench.read();
  const double arrival = reading.photons.hits.at(0).time;
  EXPECT_TRUE(binomial(reading.electrons.size(), 100'000, 0.7));
  EXPECT_TRUE(uniform(
      {each(reading.electrons, [&](auto& e) { return normal_below(e.time - arrival, 30, 0.002); }),
       each(reading.electrons, [](auto& e) { return normal_below(e.charge, 1.6e-12, 5e-13); })}));
}

TEST(Readout, DrawsFromTables) {
  Bench bench = beam_bench(100'000, 1);
  Sensor& sensor = bench.readout.sensors[0];
  sensor.efficiency = 0.5;
  // A triangle with a quarter of the area, a gap, and a ramp.
  sensor.transit_time = {0, 0, {10, 11, 12, 20, 23}, {0, 1, 0, 0, 2}};
  sensor.charge = {0, 0, {-1, 3}, {5, 5}};
  const Reading reading = bench.read();
  const auto below = [arrival = reading.photons.hits.at(0).time](const Photoelectron& e) {
    const double t = e.time - arrival;
    EXPECT_TRUE(t <= 12.001 || t >= 19.999) << t;
    if (t < 11) return (t - 10) * (t - 10) / 8;
    return t < 15 ? (2 - (12 - t) * (12 - t)) / 8 : 0.25 + (t - 20) * (t - 20) / 12;
  };
  EXPECT_TRUE(uniform({each(reading.electrons, below),
                       each(reading.electrons, [](auto& e) { return (e.charge + 1.0) / 4; })}));
}

TEST(Readout, TheThresholdActsOnAChannelsSum) {
  Bench bench = beam_bench(4, 20'000);
  bench.readout.sensors[0].charge = {1, 0.5};
  bench.readout.sensors[0].threshold = 4.5;
  const Reading reading = bench.read();
  EXPECT_EQ(reading.electrons.size(), 80'000U);
  EXPECT_TRUE(binomial(reading.signals.size(), 20'000, 1 - normal_below(4.5, 4, 1)));
}

TEST(Readout, DarkCountsArePoissonInEventsWithoutPhotons) {
  constexpr std::uint32_t events = 3000;
  Bench bench = busy_bench(0, events);
  bench.readout.sensors[0].dark_rate = 7e6;
  bench.readout.sensors[1].dark_rate = 2e4;
  const Reading reading = bench.read();
  EXPECT_EQ(reading.totals.dark_counts, reading.electrons.size());
  EXPECT_TRUE(reading.signals == added_up(reading, bench.readout));

  std::vector<Photoelectron> pmts;
  std::vector<std::uint32_t> counts(std::size_t{events} * 40), sums(events);
  for (const Photoelectron& e : reading.electrons) {
    ASSERT_TRUE(e.flags == dark_flag && e.photon == no_photon);
    if (e.channel >= 40) continue;
    pmts.push_back(e);
    ++counts[e.event * 40 + e.channel];
    ++sums[e.event];
  }
  double probability = std::exp(-0.7);
  for (std::uint32_t k = 0; k < 6; probability *= 0.7 / ++k) {
    EXPECT_TRUE(binomial(std::count(counts.begin(), counts.end(), k), counts.size(), probability))
        << k;
  }
  EXPECT_TRUE(has_mean(each(sums, [](double n) { return (n - 28) * (n - 28); }), 28));
  EXPECT_TRUE(
      binomial(reading.electrons.size() - pmts.size(), reading.electrons.size(), 0.06 / 28.06));
  // The time's low digits spread each channel over its share of [0, 1].
  const auto channel = [](const Photoelectron& e) {
    return (e.channel + std::fmod(e.time + 20, 1e-3) * 1e3) / 40;
  };
  EXPECT_TRUE(uniform({each(pmts, [](auto& e) { return (e.time + 20) / 100; }), each(pmts, channel),
                       each(pmts, [](auto& e) { return normal_below(e.charge, 1, 0.6); })}));
}

TEST(Readout, SignalsAreTheSumsOfPhotoelectronsForAnyBatch) {
  Bench bench = busy_bench(700, 9);
  const Reading reading = bench.read();
  ASSERT_GT(reading.totals.photoelectrons - reading.totals.dark_counts, 1000U);
  ASSERT_GT(reading.totals.dark_counts, 30U);
  EXPECT_TRUE(reading.signals == added_up(reading, bench.readout));
  EXPECT_TRUE(std::is_sorted(
      reading.electrons.begin(), reading.electrons.end(),
      [](auto& a, auto& b) { return std::tie(a.event, a.photon) < std::tie(b.event, b.photon); }));
  for (const std::uint64_t batch : {3, 233, 700, 1500}) {
    bench.settings.batch = batch;
    Bench::expect_same(bench.read(), reading);
  }
  bench.settings.seed = 2;
  EXPECT_NE(bench.read().totals.digest, reading.totals.digest);
}

TEST(Readout, TakesMoreEventsInABatchThanItHoldsAtOnce) {
  Bench bench = busy_bench(1, 300'000);
  for (Sensor& sensor : bench.readout.sensors) sensor.dark_rate = 1e4;
  bench.detector.materials[0] = clear(1);
  bench.settings.batch = 300'000;
  const Reading reading = bench.read();
  EXPECT_TRUE(reading.signals == added_up(reading, bench.readout));
  bench.settings.batch = 70'000;
  Bench::expect_same(bench.read(), reading);
}

TEST(Readout, NeedsNoMemoryForEachEventAndChannel) {
  // A byte for each would be 6 GB.
  Readout readout{"", {sensor_of("sipm")}, 0, 100};
  readout.sensors[0].dark_rate = 1;
  Warnings warnings;
  const SensorTables tables(readout, std::vector<std::string_view>(100'000, "sipm"), warnings);
  const auto digitizer = make_digitizer(backends().front(), tables, 1);
  digitizer->start(0, false, {});
  digitizer->add({}, 60'000, {});
  EXPECT_TRUE(binomial(digitizer->finish().totals.dark_counts, 6'000'000'000, 1e-7));
}

TEST(SensorTables, NameWhatDoesNotMatchTheChannels) {
  const std::vector<std::string_view> names{"pmt", "veto", "pmt"};
  Warnings warnings;
  Readout readout{"/sensors", {sensor_of("pmt")}, 0, 1e9};
  EXPECT_EQ(SensorTables(readout, names, warnings).sensor(2).solid, "pmt");
  EXPECT_THAT(texts(warnings), testing::ElementsAre(HasSubstr("no sensor is given for \"veto\"")));
  const auto make = [&] { SensorTables(readout, names, warnings); };
  readout.sensors[0].dark_rate = 6e6;
  EXPECT_THAT(make, ThrowsMessage<InputError>(HasSubstr("/pmt: an event would have more than")));
  readout.sensors = {sensor_of("tube")};
  EXPECT_THAT(make, ThrowsMessage<InputError>(HasSubstr(R"(those that can are "pmt", "veto")")));
}

}  // namespace
}  // namespace aktis::test
