#include "io/results/summary.hpp"

#include <gmock/gmock.h>

#include <algorithm>

namespace aktis {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Summary sample_summary() {
  Summary summary;
  summary.backend = "cuda";
  summary.device = "GPU";
  summary.events = 2;
  Totals& totals = summary.totals;
  totals.photons = 2000;
  totals.steps = 5000;
  totals.fates = {1100, 500, 300, 97, 2, 1};
  totals.detected_by_channel = {1000, 0, 100};
  totals.absorbed_by_material = {0, 300};
  totals.absorbed_by_surface = {499, 1};
  totals.time_mean = 12.5;
  totals.time_stddev = 2.5;
  totals.wavelength_mean = 410;
  totals.digest = 0xabc;
  totals.transport_seconds = 0.5;
  summary.geometry.triangles = 12;
  summary.geometry.placed_triangles = 36;
  summary.geometry.bytes = 4096;
  summary.startup_seconds = 0.25;
  summary.setup_seconds = 0.125;
  summary.total_seconds = 1;
  summary.warnings = {{"oddity", "c.json: /run", "odd"}};
  summary.settings.seed = 7;
  summary.settings.max_lost_fraction = 0.01;
  return summary;
}

IndexNames sample_index_names() {
  return {{{1, {}}, {2, {}}, {3, {}}}, {"air", "oil"}, {"tank", "pmt", "a\xff", "pmt"}, {"black"}};
}

TEST(Summary, AsJsonHasThePromisedFields) {
  std::string json = summary_json(sample_summary(), sample_index_names());
  json.erase(std::remove_if(json.begin(), json.end(), [](char c) { return c <= ' '; }), json.end());
  EXPECT_EQ(
      json,
      R"({"backend":"cuda","device":"GPU","seed":7,"events":2,"photons":2000,"secondaries":0,)"
      R"("steps":5000,"fates":{"detected":1100,"surface_absorbed":500,"bulk_absorbed":300,)"
      R"("escaped":97,"step_limit":2,"lost":1},"detected_by_solid":{"pmt":1100,"a\\xff":0},)"
      R"j("absorbed_by_surface":{"black":499,"(bare)":1},"absorbed_by_material":{"oil":300},)j"
      R"("detected_time":{"mean":12.5,"stddev":2.5},"detected_wavelength":{"mean":410.0},)"
      R"("geometry":{"channels":3,"triangles":12,"placed_triangles":36,"bytes":4096},)"
      R"("seconds":{"startup":0.25,"setup":0.125,"transport":0.5,"total":1.0},)"
      R"("digest":"0000000000000abc","warnings":["c.json:/run:odd"],)"
      R"("diagnostics":[{"code":"oddity","place":"c.json:/run","message":"odd"}]})");
}

TEST(Summary, KeepsWeightsApartFromCounts) {
  Summary summary = sample_summary();
  summary.weighted = true;
  summary.totals.weight = 2.75;
  summary.totals.weight_squared = 0.25;
  summary.totals.weight_by_channel = {10U << 22U, 0, 1U << 22U};
  std::string json = summary_json(summary, sample_index_names());
  json.erase(std::remove_if(json.begin(), json.end(), [](char c) { return c <= ' '; }), json.end());
  EXPECT_THAT(json, HasSubstr(R"("detected":1100,)"));
  EXPECT_THAT(json, HasSubstr(R"("detected_weight":{"sum":2.75,"sum_of_squares":0.25,)"
                              R"("by_solid":{"pmt":2.75,)"));
  EXPECT_THAT(summary_text(summary, sample_index_names()), HasSubstr("2.75 detected, +- 0.5"));
}

TEST(Summary, AsTextGivesCountsAndShares) {
  const std::string text = summary_text(sample_summary(), sample_index_names());
  EXPECT_THAT(text, HasSubstr("2,000 photons in 2 events on cuda (GPU)"));
  EXPECT_THAT(text, ContainsRegex("by pmt +1,100 +55.000%"));
  EXPECT_THAT(text, ContainsRegex("lost +1 +0.050%"));
  EXPECT_THAT(text, HasSubstr("0.004 million photons/s"));
}

TEST(Summary, AsTextFoldsManySolids) {
  const std::vector<std::string> names = {"a", "b", "c", "d", "e", "f", "g",
                                          "h", "i", "j", "k", "l", "m"};
  IndexNames index_names{{}, {}, {names.begin(), names.end()}};
  Summary summary;
  for (std::uint32_t i = 0; i < names.size(); ++i) {
    index_names.channels.push_back({i, {}});
    summary.totals.detected_by_channel.push_back(i + 1);
  }
  const std::string text = summary_text(summary, index_names);
  EXPECT_THAT(text, ContainsRegex("by m +13 "));
  EXPECT_THAT(text, ContainsRegex("by 3 others +6 "));
}

TEST(Summary, OfNoPhotonsHasOnlyNumbers) {
  EXPECT_THAT(summary_text({}, {}), Not(ContainsRegex("nan|inf")));
  EXPECT_THAT(summary_json({}, {}), Not(HasSubstr("null")));
}

}  // namespace
}  // namespace aktis
