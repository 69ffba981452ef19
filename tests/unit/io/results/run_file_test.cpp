#include "io/results/run_writer.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "io/results/run_reader.hpp"
#include "io/results/version.hpp"
#include "io/safe_write/pending_file.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

using testing::ThrowsMessage;

constexpr Keep only_hits{true, false, false};
constexpr Keep everything{true, true, true};
constexpr std::uint64_t per_event = 1000;

/// The state of photon `i` after `step` steps. Its members differ, so that a mix-up shows.
PhotonState point(std::uint64_t i, std::uint32_t step) {
  const auto x = static_cast<double>(i);
  const auto s = static_cast<float>(step);
  return {{x, x + 0.25, s},
          x + 0.5,
          {s, 1, 2},
          {3, s, 4},
          400 + s,
          step == 0 ? Process::emitted : Process::rayleigh,
          128,
          step,
          1,
          step == 0 ? none : 2};
}

/// Photons that are all detected; photon i takes 1 + i % 2 steps.
void append_photons(RunWriter& file, std::uint64_t first, std::uint64_t count) {
  HitTable<VectorColumn> hits;
  std::vector<PhotonId> ids;
  std::vector<PhotonState> initial, final, points;
  for (std::uint64_t i = first; i < first + count; ++i) {
    hits.event.push_back(i / per_event);
    hits.photon.push_back(i % per_event);
    hits.channel.push_back(i % 2);
    hits.time.push_back(static_cast<double>(i) + 0.5);
    hits.position.push_back({static_cast<float>(i), -1, -2});
    ids.push_back({hits.photon.back(), hits.event.back()});
    const std::uint32_t steps = 1 + i % 2;
    initial.push_back(point(i, 0));
    final.push_back(point(i, steps));
    for (std::uint32_t step = 0; step <= steps; ++step) points.push_back(point(i, step));
  }
  hits.flags.assign(count, 129);
  hits.wavelength.assign(count, 420);
  hits.weight.assign(count, 1);
  hits.direction.assign(count, {0, 0, 1});
  Hits::for_each_column([&](const ColumnInfo&, auto& column) { column.resize(count); }, hits);
  file.append(Batch{first, count, view_of(hits), view_of(ids), view_of(initial), view_of(final),
                    view_of(points)});
}

void write(const fs::path& target, const Keep& keep, const std::vector<std::uint64_t>& batches) {
  PendingFile pending(target, {});
  RunWriter file(pending, {keep});
  std::uint64_t first = 0;
  for (const std::uint64_t count : batches) {
    append_photons(file, first, count);
    first += count;
  }
  RunRecord record;
  record.summary.settings.seed = 77;
  record.config = "{\"format\": 1}";
  record.summary.totals.photons = first;
  const Transform turned{rotation_about({0, 0, 1}, 90), {4, 5, 6}};
  file.finish(record, {{{1, {}}, {2, turned}}, {"air", "water"}, {"tank", "pmt", "caf\xe9"}});
  pending.commit();
}

TEST(RunFile, HoldsHitsAndWhatExplainsThem) {
  const ScratchFolder folder;
  write(folder / "out.h5", only_hits, {2, 1});
  const StoredFile file = read_hdf5(folder / "out.h5");
  EXPECT_THAT(file.at("hits/event").numbers, ElementsAre(0, 0, 0));
  EXPECT_THAT(file.at("hits/photon").numbers, ElementsAre(0, 1, 2));
  EXPECT_THAT(file.at("hits/secondary").numbers, ElementsAre(0, 0, 0));
  EXPECT_THAT(file.at("hits/channel").numbers, ElementsAre(0, 1, 0));
  EXPECT_THAT(file.at("hits/time").numbers, ElementsAre(0.5, 1.5, 2.5));
  EXPECT_THAT(file.at("hits/wavelength").numbers, ElementsAre(420, 420, 420));
  EXPECT_THAT(file.at("hits/position").numbers, ElementsAre(0, -1, -2, 1, -1, -2, 2, -1, -2));
  EXPECT_THAT(file.at("hits/direction").numbers, ElementsAre(0, 0, 1, 0, 0, 1, 0, 0, 1));
  EXPECT_THAT(file.at("hits/flags").numbers, ElementsAre(129, 129, 129));
  EXPECT_THAT(file.at("hits/weight").numbers, ElementsAre(1, 1, 1));
  EXPECT_EQ(file.at("hits/time").type, "f64");
  EXPECT_THAT(file.at("hits/time@units").texts, ElementsAre("ns"));

  EXPECT_THAT(file.at("channels/position").numbers, ElementsAre(0, 0, 0, 4, 5, 6));
  EXPECT_EQ(file.at("channels/rotation").numbers,
            (std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 1, 0, 0, 0, 0, 1}));
  EXPECT_THAT(file.at("channels/solid").numbers, ElementsAre(1, 2));
  EXPECT_THAT(file.at("channels/name").texts, ElementsAre("pmt", "caf\\xe9"));
  EXPECT_EQ(file.at("names/processes").texts.at(7), "rayleigh");
  EXPECT_THAT(file.at("@format").numbers, ElementsAre(1));
  EXPECT_THAT(file.at("@seed").numbers, ElementsAre(77));
  EXPECT_THAT(file.at("@program_version").texts, ElementsAre(program_version()));
  EXPECT_THAT(file.at("config").texts, ElementsAre("{\"format\": 1}"));
  EXPECT_THAT(file.at("summary").texts, ElementsAre(HasSubstr("\"photons\": 3,")));
  EXPECT_EQ(file.count("photons/event") + file.count("tracks/indptr"), 0U);
  EXPECT_LT(fs::file_size(folder / "out.h5"), 30'000U);
  EXPECT_THAT(folder.names(), ElementsAre("out.h5"));
}

TEST(RunFile, HoldsStatesAndTracksOnRequest) {
  const ScratchFolder folder;
  write(folder / "out.h5", {false, false, true}, {1, 1});
  const StoredFile file = read_hdf5(folder / "out.h5");
  EXPECT_EQ(file.count("hits/time"), 0U);
  EXPECT_THAT(file.at("photons/initial/position").numbers, ElementsAre(0, 0.25, 0, 1, 1.25, 0));
  EXPECT_THAT(file.at("photons/final/direction").numbers, ElementsAre(1, 1, 2, 2, 1, 2));
  EXPECT_THAT(file.at("photons/final/polarization").numbers, ElementsAre(3, 1, 4, 3, 2, 4));
  EXPECT_THAT(file.at("photons/final/steps").numbers, ElementsAre(1, 2));
  EXPECT_THAT(file.at("photons/final/flags").numbers, ElementsAre(128, 128));
  EXPECT_THAT(file.at("photons/final/material").numbers, ElementsAre(1, 1));
  EXPECT_THAT(file.at("tracks/indptr").numbers, ElementsAre(0, 2, 5));
  EXPECT_THAT(file.at("tracks/wavelength").numbers, ElementsAre(400, 401, 400, 401, 402));
  EXPECT_THAT(file.at("tracks/process").numbers, ElementsAre(6, 7, 6, 7, 7));
  EXPECT_THAT(file.at("tracks/solid").numbers, ElementsAre(none, 2, none, 2, 2));
  EXPECT_THAT(file.at("names/materials").texts, ElementsAre("air", "water"));
  EXPECT_THAT(file.at("names/solids").texts, ElementsAre("tank", "pmt", "caf\\xe9"));
}

TEST(RunFile, KeepsEveryRowWhereverBatchesAndChunksEnd) {
  using Batches = std::vector<std::uint64_t>;
  for (const Batches& batches : {Batches{}, Batches{65535}, Batches{65536}, Batches{65535, 0, 2},
                                 Batches{7, 200'000, 62'137}}) {
    const ScratchFolder folder;
    write(folder / "out.h5", {true, true, false}, batches);
    const StoredFile file = read_hdf5(folder / "out.h5");
    std::vector<double> events, times, positions;
    for (const std::uint64_t count : batches) {
      for (std::uint64_t i = 0; i < count; ++i) {
        const std::uint64_t event = times.size() / per_event;
        const auto index = static_cast<double>(times.size());
        events.push_back(static_cast<double>(event));
        positions.insert(positions.end(), {index, -1, -2});
        times.push_back(index + 0.5);
      }
    }
    EXPECT_EQ(file.at("hits/time").numbers, times);
    EXPECT_EQ(file.at("hits/position").numbers, positions);
    EXPECT_EQ(file.at("photons/final/time").numbers, times);
    EXPECT_EQ(file.at("photons/event").numbers, events);
    EXPECT_EQ(file.at("photons/photon").numbers, file.at("hits/photon").numbers);
  }
}

TEST(RunFile, StillWritesAllThatTheSampleOfFormat1Has) {
  const ScratchFolder folder;
  write(folder / "out.h5", everything, {3});
  const StoredFile file = read_hdf5(folder / "out.h5");
  const StoredFile sample = read_hdf5(AKTIS_SOURCE_DIR "/tests/data/run_format_1.h5");
  EXPECT_THAT(sample.at("@format").numbers, ElementsAre(1));
  for (const auto& [path, stored] : sample) {
    ASSERT_EQ(file.count(path), 1U) << path;
    EXPECT_EQ(file.at(path).type, stored.type) << path;
    if (path.find("@units") != std::string::npos) {
      EXPECT_EQ(file.at(path).texts, stored.texts) << path;
    }
  }
  std::vector<std::string> processes = file.at("names/processes").texts;
  processes.resize(sample.at("names/processes").texts.size());
  EXPECT_EQ(processes, sample.at("names/processes").texts);
}

TEST(RunFile, ColumnsAreInTheManual) {
  std::ostringstream text;
  text << std::ifstream(AKTIS_SOURCE_DIR "/docs/reference/output.md").rdbuf();
  const std::string manual = text.str();
  const auto listed_under = [&](const std::string& heading) {
    const std::size_t start = manual.find("### " + heading + "\n");
    const std::string section = manual.substr(start, manual.find("\n#", start) - start);
    return [section](const ColumnInfo& info, auto... /*member*/) {
      EXPECT_THAT(section, HasSubstr(std::string("`") + info.name + "`"));
    };
  };
  Hits::for_each_column(listed_under("/hits"));
  for_each_state_column(StateGroup::final, listed_under("/photons"));
}

TEST(RunFile, LeavesTheOldFileUntilItIsFinished) {
  const ScratchFolder folder;
  folder.write("out.h5", "old");
  {
    const PendingFile pending(folder / "out.h5", {});
    RunWriter file(pending, {only_hits});
    append_photons(file, 0, 70'000);
    EXPECT_EQ(folder.read("out.h5"), "old");
  }
  EXPECT_EQ(folder.read("out.h5"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("out.h5"));
}

[[noreturn]] void write_with_room_for(rlim_t bytes, const fs::path& target, std::uint64_t photons) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit tight{bytes, limit.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    write(target, everything, {photons});
  } catch (const std::runtime_error& error) {
    setrlimit(RLIMIT_FSIZE, &limit);
    std::fputs(error.what(), stderr);
    std::exit(1);
  }
  std::exit(0);
}

TEST(RunFileDeathTest, AFullDiskIsAnErrorWhereverItStrikes) {
  for (const std::uint64_t photons : {10, 70'000}) {
    const ScratchFolder folder;
    write(folder / "out.h5", everything, {photons});
    const rlim_t size = fs::file_size(folder / "out.h5");
    folder.write("out.h5", "old");
    for (const rlim_t room : {rlim_t{0}, rlim_t{100}, size / 5, size / 2, size - 3000, size - 1}) {
      EXPECT_EXIT(write_with_room_for(room, folder / "out.h5", photons), testing::ExitedWithCode(1),
                  "^cannot write .*out.h5: File too large$");
      EXPECT_EQ(folder.read("out.h5"), "old");
      EXPECT_THAT(folder.names(), ElementsAre("out.h5"));
    }
  }
}

TEST(RunReader, OpensTheSampleOfFormat1) {
  const char* const path = AKTIS_SOURCE_DIR "/tests/data/run_format_1.h5";
  const StoredFile sample = read_hdf5(path);
  const RunReader run(path);
  EXPECT_EQ(run.file().column<double>("hits/time"), sample.at("hits/time").numbers);
  ASSERT_EQ(run.index_names().channels.size(), sample.at("channels/name").texts.size());
  EXPECT_EQ(run.index_names().solids.at(run.index_names().channels[0].solid),
            sample.at("channels/name").texts[0]);
  EXPECT_EQ(run.summary(), sample.at("summary").texts.at(0));
}

TEST(RunReader, FindsAnEventAndATrack) {
  const ScratchFolder folder;
  write(folder / "out.h5", everything, {2500});
  const RunReader run(folder / "out.h5");
  const RunReader::Rows rows = run.rows_of_event("hits", 2);
  EXPECT_EQ(rows.first, 2000U);
  EXPECT_EQ(run.column<double>("hits/time", rows).back(), 2499.5);
  EXPECT_EQ(run.rows_of_event("hits", 3).count + run.rows_of_event("signals", 0).count, 0U);
  EXPECT_THAT(run.column<float>("tracks/wavelength", run.points_of(7)), ElementsAre(400, 401, 402));
  EXPECT_EQ(run.index_names().channels.at(1).placement.position.y, 5);
}

TEST(RunReader, NamesWhatItCannotRead) {
  const ScratchFolder folder;
  write(folder / "out.h5", only_hits, {3});
  folder.write("cut.h5", folder.read("out.h5").substr(0, 5000));
  folder.write("text.h5", "hits");
  for (const char* name : {"cut.h5", "text.h5", "missing.h5", ""}) {
    EXPECT_THAT([&] { RunReader(folder / name); }, ThrowsMessage<InputError>(HasSubstr(name)));
  }
  const RunReader run(folder / "out.h5");
  EXPECT_THAT([&] { run.points_of(0); },
              ThrowsMessage<InputError>(HasSubstr("no dataset tracks/indptr")));
}

TEST(RunRecord, KeepsTheCodesOfItsWarnings) {
  const ScratchFolder folder;
  Summary summary;
  summary.warnings = {{"mesh-repaired", "a.stl", "one"}, {"geant4-warning", "", "two"}};
  hdf5::Writer file(folder / "new.h5", "new.h5");
  write_summary(file, summary);
  file.close();
  const Warnings read = read_summary(hdf5::Reader(folder / "new.h5")).warnings;
  ASSERT_EQ(read.size(), 2U);
  EXPECT_EQ(read[0].code + read[0].place + read[0].message, "mesh-repaireda.stlone");
  EXPECT_EQ(read[1].code, "geant4-warning");

  // A shard of format 1 may have the texts alone.
  {
    const hdf5::Handle old(H5Fopen((folder / "new.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    ASSERT_GE(H5Ldelete(old, "portion/diagnostics", H5P_DEFAULT), 0);
  }
  const Warnings texts = read_summary(hdf5::Reader(folder / "new.h5")).warnings;
  ASSERT_EQ(texts.size(), 2U);
  EXPECT_EQ(texts[0].code, "stored-warning");
  EXPECT_EQ(texts[0].text(), "a.stl: one");
}

}  // namespace
}  // namespace aktis::test
