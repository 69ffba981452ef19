// Steps and photons as other programs write them, and files that are read in several batches.
#include <sys/resource.h>

#include <fstream>

#include "io/hdf5/writer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/input_files.hpp"
#include "tests/unit/io/sources/support.hpp"

namespace aktis::test {
namespace {

using hdf5::Handle;

class ForeignFiles : public testing::Test {
 protected:
  ParticleStep step(const std::string& text) {
    folder.write("s.csv", text);
    return read_steps(folder / "s.csv", {}, warnings).rows->at(0);
  }

  Handle create() const {
    return Handle(H5Fcreate((folder / "p.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  }
  Vec3d position() { return read_photons(folder / "p.h5", warnings).columns->position.at(0); }

  ScratchFolder folder;
  Warnings warnings;
};

/// Adds an attribute that is an ASCII string.
void set_text(hid_t owner, const char* key, const std::string& text, bool fixed_length) {
  const Handle type(H5Tcopy(H5T_C_S1)), space(H5Screate(H5S_SCALAR));
  H5Tset_size(type, fixed_length ? text.size() : H5T_VARIABLE);
  H5Tset_strpad(type, H5T_STR_NULLPAD);
  const Handle attribute(H5Acreate2(owner, key, type, space, H5P_DEFAULT, H5P_DEFAULT));
  const char* const pointer = text.c_str();
  H5Awrite(attribute, type,
           fixed_length ? static_cast<const void*>(pointer) : static_cast<const void*>(&pointer));
}

Handle add_vector(hid_t file, const char* name, hid_t properties = H5P_DEFAULT) {
  const std::array<hsize_t, 2> size{1, 3};
  const std::array<double, 3> values{2, 4, 6};
  const Handle space(H5Screate_simple(2, size.data(), nullptr));
  Handle dataset(
      H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, properties, H5P_DEFAULT));
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
  return dataset;
}

TEST_F(ForeignFiles, TextUnitsAreUnderstoodOrRefused) {
  for (const char* heading :
       {"x0,y0,z0 (cm),t0 (seconds),deposit [GeV]", "# x0/cm y0/cm z0/cm time_sec edep_GeV",
        "# positions in cm, times in s, energies in GeV\nx0,y0,z0,t0,deposit",
        "# units: cm, s, GeV\nx0,y0,z0,t0,deposit", "x0,y0,z0,t0,deposit\n# cm,cm,cm,s,GeV"}) {
    const ParticleStep read = step(heading + std::string("\n2,4,6,3,5\n"));
    EXPECT_EQ(std::tuple(read.start, read.start_time, read.energy),
              std::tuple(Vec3d{20, 40, 60}, 3e9, 5e3F))
        << heading;
  }
  EXPECT_EQ(step("# 5 GeV muons in a 2 m tank\nx0,y0,z0,event_id,deposit\n2,4,6,3,5\n").event, 3U);
  EXPECT_EQ(joined(warnings), "");
  for (const auto& [heading, cause] : std::vector<std::pair<std::string, std::string>>{
           {"x0 (cm),y0,z0,t0,deposit", "not clearly for y0"},
           {"x0,y0,z0,t0 (ticks),deposit", "t0 cannot be in \"ticks\""},
           {"x0,y0,z0,t0_samples,deposit", "may be t0"},
           {"x0,y0,z0,charge (pC),deposit", "charge cannot be in"},
           {"# units: cgs\nx0,y0,z0,t0,deposit", "\"cgs\""}}) {
    const std::string text = heading + "\n2,4,6,3,5\n";
    EXPECT_THAT(refusal([&] { step(text); }), HasSubstr(cause));
  }
  folder.write("p.csv", "x,y,z,dir_x,dir_y,dir_z,wavelength\n0,0,0,0,0,1,0.42\n");
  EXPECT_THAT(refusal([&] { read_photons(folder / "p.csv", warnings); }),
              HasSubstr("wavelength (um)"));
}

TEST_F(ForeignFiles, UnambiguousSpellingsOfEventAndParticleAreRead) {
  const auto with = [&](const std::string& label) {
    return step("x0,y0,z0,deposit," + label + "\n2,4,6,5,11\n");
  };
  for (const char* label : {"evtID", "evt_no", "Event No.", "event-nr", "EventNum", "fEventID",
                            "iEvt", "event_idx", "Event ID"}) {
    EXPECT_EQ(with(label).event, 11U) << label;
  }
  for (const char* label : {"pdg_code", "PDG ID", "PDGEncoding", "particle_pdg", "mcPDG"}) {
    EXPECT_EQ(with(label).particle, 11) << label;
  }
  EXPECT_EQ(joined(warnings), "");
  for (const char* label : {"event_weight", "particle_mass", "parent_pdg"}) {
    with(label);
    EXPECT_THAT(joined(warnings), HasSubstr(label));
  }
}

TEST_F(ForeignFiles, AColumnThatMayBeTheAbsentEventOrParticleIsRefused) {
  const auto refused = [&](const std::string& first, const std::string& second) {
    return refusal([&] { step("x0,y0,z0,deposit," + first + "," + second + "\n2,4,6,5,11,11\n"); });
  };
  for (const std::string label : {"n_event", "eid", "global_event_id", "entry", "subevent"}) {
    EXPECT_THAT(refused(label, "note"), HasSubstr(R"(no column "event", but ")" + label));
    EXPECT_EQ(refused(label, "event"), "(accepted)");
  }
  for (const std::string label : {"pid", "particle_id", "ParticleName", "particle type"}) {
    EXPECT_THAT(refused(label, "note"), HasSubstr(R"(no column "particle", but ")" + label));
    EXPECT_EQ(refused(label, "pdg"), "(accepted)");
  }
  EXPECT_THAT(refused("evt_no", "event_index"), HasSubstr(R"(no column "event")"));

  const auto photons = [&](const std::string& label) {
    folder.write("p.csv", "x,y,z,dir_x,dir_y,dir_z," + label + "\n0,0,0,0,0,1,3\n");
    return read_photons(folder / "p.csv", warnings).columns->first_event;
  };
  EXPECT_EQ(photons("evtNum"), 3U);
  EXPECT_THAT(refusal([&] { photons("nevt"); }), HasSubstr(R"(no column "event")"));
  EXPECT_EQ(refusal([&] { photons("pid"); }), "(accepted)");  // photons have no such field
}

TEST_F(ForeignFiles, Hdf5UnitsMayBeAnyKindOfText) {
  const auto write = [&](const char* key, const char* unit, bool fixed_length, bool at_root) {
    const Handle file = create(), dataset = add_vector(file, "position");
    add_vector(file, "direction");
    set_text(at_root ? file : dataset, key, unit, fixed_length);
  };
  for (const bool fixed_length : {false, true}) {
    write("units", "m", fixed_length, false);
    EXPECT_EQ(position(), (Vec3d{2000, 4000, 6000}));
    write("Unit", "centimeter", fixed_length, false);
    EXPECT_EQ(position(), (Vec3d{20, 40, 60}));
    write("length_unit", "m", fixed_length, true);
    EXPECT_EQ(position(), (Vec3d{2000, 4000, 6000}));
  }
  for (const bool at_root : {false, true}) {
    write("units", "cubit", true, at_root);
    EXPECT_THAT(refusal([&] { position(); }), HasSubstr("cubit"));
  }
}

TEST_F(ForeignFiles, Hdf5RecordsAreColumns) {
  struct Record {
    std::array<float, 3> direction;
    std::int32_t z;
    double x, y;
  };
  {
    const Record record{{0, 1, 0}, 6, 2, 4};
    const hsize_t one = 1, three = 3;
    const Handle file = create(), type(H5Tcreate(H5T_COMPOUND, sizeof record));
    H5Tinsert(type, "direction", 0, Handle(H5Tarray_create2(H5T_NATIVE_FLOAT, 1, &three)));
    H5Tinsert(type, "z", offsetof(Record, z), H5T_NATIVE_INT32);
    H5Tinsert(type, "x", offsetof(Record, x), H5T_NATIVE_DOUBLE);
    H5Tinsert(type, "y", offsetof(Record, y), H5T_NATIVE_DOUBLE);
    const Handle dataset(H5Dcreate2(file, "photons", type,
                                    Handle(H5Screate_simple(1, &one, nullptr)), H5P_DEFAULT,
                                    H5P_DEFAULT, H5P_DEFAULT));
    H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &record);
    set_text(dataset, "units", "cm", true);
  }
  EXPECT_EQ(position(), (Vec3d{20, 40, 60}));
  EXPECT_EQ(read_photons(folder / "p.h5", warnings).columns->direction.at(0), (Vec3f{0, 1, 0}));
}

TEST_F(ForeignFiles, AMissingHdf5FilterIsNamed) {
  constexpr H5Z_filter_t lzf = 32000;
  if (H5Zfilter_avail(lzf) > 0) GTEST_SKIP() << "this HDF5 has LZF";
  {
    const std::array<hsize_t, 2> chunk{1, 3};
    const Handle file = create(), properties(H5Pcreate(H5P_DATASET_CREATE));
    H5Pset_chunk(properties, 2, chunk.data());
    H5Pset_filter(properties, lzf, H5Z_FLAG_OPTIONAL, 0, nullptr);
    add_vector(file, "position", properties);
  }
  EXPECT_THAT(refusal([&] { position(); }), HasSubstr("compressed with LZF"));
}

std::size_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

TEST_F(ForeignFiles, ALongTextFileNeedsLittleMoreMemoryThanItsSteps) {
  constexpr std::size_t count = 400000;
  std::ofstream out(folder / "s.csv");
  out << "event,x0,y0,z0,deposit,material\r\n";
  for (std::size_t i = 0; i < count; ++i)
    out << i % 3 << ',' << i << ",1.00000000000000000000000000,2,3,oil\r\n";
  out.flush();
  std::vector<Material> materials(2);
  materials[1].name = "oil";
  const std::size_t before = peak_bytes();
  {
    const Steps steps = read_steps(folder / "s.csv", materials, warnings);
#ifndef __SANITIZE_ADDRESS__
    EXPECT_LT(peak_bytes() - before, 2 * count * sizeof(ParticleStep));
#endif
    ASSERT_EQ(steps.rows->size(), count);
    std::size_t row = 0;
    for (std::size_t event = 0; event < 3; ++event) {
      for (std::size_t i = event; i < count; i += 3, ++row) {
        const ParticleStep& read = (*steps.rows)[row];
        ASSERT_TRUE(read.event == event && read.start.x == static_cast<double>(i) &&
                    read.medium == 1)
            << row;
      }
    }
  }
  out << "0,0,0,0,-1,oil" << std::flush;
  EXPECT_THAT(refusal([&] { read_steps(folder / "s.csv", materials, warnings); }),
              HasSubstr("s.csv: line 400002: deposit must be"));
}

}  // namespace
}  // namespace aktis::test
