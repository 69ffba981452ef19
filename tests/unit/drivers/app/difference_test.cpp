#include "drivers/app/run/validate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "drivers/cli/validation_report.hpp"

namespace aktis::app {
namespace {

using Track = std::vector<PhotonState>;
using Fault = std::function<void(std::uint64_t photon, Track& track, std::uint32_t& channel)>;

/// A backend of 10 photons an event, each detected after three steps, but for `fault`.
Runner backend(const Fault& fault = {}) {
  return [fault](std::uint64_t first, std::uint64_t count, const Keep&,
                 const Simulation::Receiver& receive) {
    for (std::uint64_t i = first; i < first + count; ++i) {
      Track track(4);
      for (std::uint32_t step = 0; step < 4; ++step) track[step].time = step;
      std::uint32_t channel = 5;
      if (fault) fault(i, track, channel);
      const auto event = static_cast<std::uint32_t>(i / 10);
      const std::uint64_t photon = i % 10;
      const std::uint32_t zero = 0;
      const float one = 1;
      const PhotonState& last = track.back();
      const Hits hits{{&event, 1},
                      {&photon, 1},
                      {&zero, 1},
                      {&channel, 1},
                      {&last.time, 1},
                      {&last.wavelength, 1},
                      {&last.direction, 1},
                      {&last.direction, 1},
                      {&last.flags, 1},
                      {&one, 1},
                      {}};
      const PhotonId id{photon, event};
      Batch batch;
      batch.first = i;
      batch.count = 1;
      batch.hits = hits;
      batch.ids = {&id, 1};
      batch.initial = {track.data(), 1};
      batch.final = {&last, 1};
      batch.points = {track.data(), track.size()};
      receive(batch);
    }
    return Totals{};
  };
}

TEST(Difference, IsAbsentBetweenEqualBackends) {
  EXPECT_FALSE(first_difference(backend(), backend(), 7, 30));
}

TEST(Difference, NamesTheFirstPhotonAndStepThatAreOneBitOff) {
  const Runner drifting = backend([](std::uint64_t photon, Track& track, std::uint32_t&) {
    if (photon < 23) return;
    for (const int step : {2, 3}) track[step].time = std::nextafter(track[step].time, 9.0);
  });
  const std::optional<Difference> difference = first_difference(drifting, backend(), 7, 30);
  ASSERT_TRUE(difference);
  EXPECT_EQ(difference->photon, 23U);
  EXPECT_EQ(difference->step, 2U);
  ASSERT_EQ(difference->fields.size(), 1U);
  EXPECT_EQ(difference->fields[0].field, "time");
  EXPECT_EQ(difference->fields[0].value, "2.0000000000000004");
  EXPECT_EQ(difference->fields[0].reference, "2");
}

TEST(Difference, TellsMinusZeroFromZeroAtEmission) {
  const Runner signed_zero =
      backend([](std::uint64_t, Track& track, std::uint32_t&) { track[0].position.y = -0.0; });
  const std::optional<Difference> difference = first_difference(signed_zero, backend(), 0, 3);
  ASSERT_TRUE(difference);
  EXPECT_EQ(difference->step, 0U);
  EXPECT_EQ(difference->fields.at(0).value, "(0, -0, 0)");
}

TEST(Difference, FindsAWrongHitBehindEqualTracks) {
  const Runner miswired = backend([](std::uint64_t photon, Track&, std::uint32_t& channel) {
    if (photon == 36) channel = 6;
  });
  const std::optional<Difference> difference = first_difference(miswired, backend(), 7, 30);
  ASSERT_TRUE(difference);
  EXPECT_EQ(difference->photon, 36U);
  EXPECT_FALSE(difference->step);
  EXPECT_EQ(difference->fields.at(0).field, "hit channel");
}

TEST(Difference, FindsThePrimaryOfASecondaryThatDiffersWithoutAHit) {
  const Runner straying = [](std::uint64_t first, std::uint64_t count, const Keep& keep,
                             const Simulation::Receiver& receive) {
    Totals totals = backend()(first, count, keep, receive);
    totals.digest = first <= 29 && 29 < first + count ? 1 : 0;
    return totals;
  };
  const std::optional<Difference> difference = first_difference(straying, backend(), 7, 30);
  ASSERT_TRUE(difference);
  EXPECT_EQ(difference->photon, 29U);
  EXPECT_EQ(difference->fields.at(0).field, "digest with secondaries");
}

TEST(Difference, IsPrintedWithBothValuesAndTheCommandThatReplaysIt) {
  const Runner late = backend([](std::uint64_t photon, Track& track, std::uint32_t&) {
    if (photon == 23) track[3].time = 3.5;
  });
  const Validation validation{"cuda", "card", 23, first_difference(late, backend(), 0, 30), {3, 2}};
  EXPECT_EQ(cli::validation_text(validation, {"aktis", "c.json", {}, {{"set", {"/run/seed=2"}}}}),
            "cuda (card) and serial first differ in photon 3 of event 2, at step 3:\n\n"
            "  time  cuda    3.5\n"
            "        serial  3\n\n"
            "To see its steps on serial:\n"
            "  aktis trace c.json --set /run/seed=2 --event 2 --photon 3\n");
  std::string json = cli::validation_json(validation).text();
  json.erase(std::remove_if(json.begin(), json.end(), [](char c) { return c <= ' '; }), json.end());
  EXPECT_EQ(json, R"({"backend":"cuda","device":"card","equal":false,"equal_photons":23,)"
                  R"("equal_readout":null,"difference":{"event":2,"photon":3,"step":3,)"
                  R"("fields":{"time":{"value":"3.5","reference":"3"}}}})");
}

}  // namespace
}  // namespace aktis::app
