// The assembly of a run, for a front end that hands in some of a run's events at a time.
#include "drivers/app/run/run.hpp"

#include <gtest/gtest.h>

#include <tuple>

#include "tests/support/experiment.hpp"
#include "tests/support/files.hpp"

namespace aktis::app {
namespace {

struct SignalSink final : RunSink {
  using Row = std::tuple<std::uint32_t, std::uint32_t, double, double, std::uint64_t>;

  SignalSink() {
    keep.hits = true;
    keep_readout.signals = true;
  }

  void add(const Batch& /*batch*/) override {}
  void add(const Digitized& digitized) override {
    const Signals& s = digitized.signals;
    for (std::size_t i = 0; i < s.event.size; ++i) {
      rows.emplace_back(s.event[i], s.channel[i], s.time[i], s.charge[i], s.count[i]);
    }
  }

  std::vector<Row> rows;
};

TEST(RunJob, ReadsOutSomeEventsAsTheWholeRunDoes) {
  const test::ScratchFolder folder;
  std::string photons = "event,x,y,z,dir_x,dir_y,dir_z\n";
  for (const char* event : {"1", "2", "5", "9"}) {
    for (int i = 0; i < 30; ++i) photons.append(event).append(",0,0,0,0,0,1\n");
  }
  folder.write("photons.csv", photons);
  folder.write("config.json", R"({
    "materials": {"air": {"refractive_index": 1}},
    "surfaces": {"cathode": {"detect": 0.5, "absorb": 0.5}},
    "geometry": {"world": "air", "items": [{"name": "ball", "inside": "air", "surface": "cathode",
                                            "shape": {"type": "sphere", "radius": 100}}]},
    "sources": [{"type": "photons", "file": "photons.csv", "wavelength": 400}],
    "readout": {"dark_window": [0, 1000], "sensors": {"ball": {"dark_rate": 2e7}}},
    "run": {"batch": 50}})");
  const std::vector<std::uint32_t> events{1, 2, 5, 6, 9};  // 6 has only dark counts

  for (const std::string& backend : test::backends()) {
    SCOPED_TRACE(backend);
    const Runtime runtime(backend);
    Warnings warnings;
    LoadedDetector detector(read_config(folder / "config.json", {}, warnings), &runtime, warnings);
    SignalSink whole, part;
    RunJob(detector, detector.config(), {&whole}, warnings).run();
    detector.restart(detector.config().run);
    RunJob(detector, detector.config(), {&part, {}, {}, events}, warnings).run();

    ASSERT_EQ(whole.rows.size(), 10);
    std::vector<SignalSink::Row> expected;
    expected.reserve(events.size());
    for (const std::uint32_t event : events) expected.push_back(whole.rows[event]);
    EXPECT_EQ(part.rows, expected);
  }
}

}  // namespace
}  // namespace aktis::app
