// The tables that a run produces: hits, photoelectrons, signals and photon states. Each column is
// declared here once. The device buffers, the HDF5 writer, merging and the front ends iterate over
// these lists, so a new column needs an entry here and a line in the kernel that fills it. Only
// the row types that users see, in the library's header and in Python, list the columns again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/model/process.hpp"

namespace aktis {

/// A read-only view of an array in host or device memory. A view that the simulation hands out is
/// valid only until the call that received it returns.
template <class T>
struct Column {
  const T* data = nullptr;
  std::size_t size = 0;

  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  const T& operator[](std::size_t i) const { return data[i]; }
};

template <class T>
Column<T> view_of(const std::vector<T>& values) {
  return {values.data(), values.size()};
}

// A table is a template over the storage of its columns. Besides Column, these are in common use.
template <class T>
using VectorColumn = std::vector<T>;  ///< a table that owns its rows
template <class T>
using PointerColumn = T*;  ///< a table that a kernel fills
template <class T>
using SingleValue = T;  ///< one row

struct ColumnInfo {
  const char* name;  ///< of the member, of the HDF5 dataset and of the Python attribute
  const char* unit;  ///< empty for a pure number
  const char* description;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define AKTIS_COLUMN_MEMBER(type, name, unit, description) Storage<type> name{};
#define AKTIS_COLUMN_VISIT(type, name, unit, description) \
  visit(ColumnInfo{#name, unit, description}, tables.name...);

/// Defines the template `Table<Storage>`, with a member `Storage<type> name` for each entry of
/// `COLUMNS`. `group` is the table's name in files.
///
/// `for_each_column(visit, a, b, ...)` calls `visit(info, a.name, b.name, ...)` for each column, on
/// the host. Its arguments may be any structs with members of those names.
#define AKTIS_DEFINE_TABLE(Table, group_name, COLUMNS)                    \
  template <template <class> class Storage>                               \
  struct Table {                                                          \
    static constexpr const char* group = group_name;                      \
    COLUMNS(AKTIS_COLUMN_MEMBER)                                          \
    template <class Visit, class... Tables>                               \
    static void for_each_column(const Visit& visit, Tables&&... tables) { \
      COLUMNS(AKTIS_COLUMN_VISIT)                                         \
    }                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Each entry is X(type, name, unit, description).
// clang-format off
#define AKTIS_HIT_COLUMNS(X)                                                                    \
  X(std::uint32_t, event,      "",   "the event, from 0")                                       \
  X(std::uint64_t, photon,     "",   "the primary photon, from 0 within its event")             \
  X(std::uint32_t, secondary,  "",   "0 for the primary itself, from 1 for its secondaries")    \
  X(std::uint32_t, channel,    "",   "the channel that detected the photon")                    \
  X(double,        time,       "ns", "the time of detection")                                   \
  X(float,         wavelength, "nm", "the wavelength at detection")                             \
  X(Vec3f,         position,   "mm", "the point of detection, in world coordinates")            \
  X(Vec3f,         direction,  "",   "the direction of arrival, in world coordinates")          \
  X(std::uint32_t, flags,      "",   "a bit for each process that the photon met")              \
  X(float,         weight,     "",   "the statistical weight: 1 unless the run is weighted")    \
  X(std::int32_t,  track,      "",   "the track id of the particle that emitted the photon")

#define AKTIS_PHOTOELECTRON_COLUMNS(X)                                                          \
  X(std::uint32_t, event,      "",   "the event, from 0")                                       \
  X(std::uint64_t, photon,     "",   "the hit's primary photon; all bits set for a dark count") \
  X(std::uint32_t, secondary,  "",   "0 for the primary itself, from 1 for its secondaries")    \
  X(std::uint32_t, channel,    "",   "the channel")                                             \
  X(double,        time,       "ns", "the hit's time plus the sensor's transit time")           \
  X(float,         charge,     "",   "the charge, in the unit of the sensor's description")     \
  X(std::uint32_t, flags,      "",   "the hit's flags, or the flag of a dark count")

#define AKTIS_SIGNAL_COLUMNS(X)                                                                 \
  X(std::uint32_t, event,      "",   "the event, from 0")                                       \
  X(std::uint32_t, channel,    "",   "the channel")                                             \
  X(double,        time,       "ns", "the time of the earliest photoelectron")                  \
  X(double,        charge,     "",   "the total charge of the photoelectrons")                  \
  X(std::uint64_t, count,      "",   "the number of photoelectrons")                            \
  X(std::uint32_t, flags,      "",   "the union of the photoelectrons' flags")
// clang-format on

AKTIS_DEFINE_TABLE(HitTable, "hits", AKTIS_HIT_COLUMNS);
AKTIS_DEFINE_TABLE(PhotoelectronTable, "photoelectrons", AKTIS_PHOTOELECTRON_COLUMNS);
AKTIS_DEFINE_TABLE(SignalTable, "signals", AKTIS_SIGNAL_COLUMNS);

/// Detected photons, sorted by event, photon and secondary. The column `track` is empty if the
/// sources of these photons have no track ids; files and front ends then show `no_track_id`.
using Hits = HitTable<Column>;
inline constexpr std::int32_t no_track_id = -1;

/// Sorted by event. Within an event they follow the order of the hits, and dark counts come last.
using Photoelectrons = PhotoelectronTable<Column>;

/// What each channel saw in each event, sorted by event and channel.
using Signals = SignalTable<Column>;

/// The views of a table that owns its rows.
template <template <template <class> class> class Table>
Table<Column> view_of(const Table<VectorColumn>& table) {
  Table<Column> view;
  Table<Column>::for_each_column(
      [](const ColumnInfo&, auto& to, const auto& from) { to = view_of(from); }, view, table);
  return view;
}

/// The groups of photon states in a file. Each has the columns of the one before, and more.
enum class StateGroup { initial, tracks, final };

/// States are stored as rows of PhotonState. Calls `visit(info, &PhotonState::name)` for each
/// member that `group` has as a column.
template <class Visit>
void for_each_state_column(StateGroup group, const Visit& visit) {
  using State = PhotonState;
  visit(ColumnInfo{"position", "mm", "in world coordinates"}, &State::position);
  visit(ColumnInfo{"time", "ns", "the time at this point"}, &State::time);
  visit(ColumnInfo{"direction", "", "a unit vector"}, &State::direction);
  visit(ColumnInfo{"polarization", "", "a unit vector"}, &State::polarization);
  visit(ColumnInfo{"wavelength", "nm", "the vacuum wavelength"}, &State::wavelength);
  visit(ColumnInfo{"material", "", "the material that the photon is in"}, &State::material);
  if (group == StateGroup::initial) return;
  visit(ColumnInfo{"process", "", "the process that ended the step"}, &State::process);
  visit(ColumnInfo{"solid", "", "the placed solid whose face the photon met"}, &State::solid);
  if (group == StateGroup::tracks) return;
  visit(ColumnInfo{"flags", "", "a bit for each process that the photon met"}, &State::flags);
  visit(ColumnInfo{"steps", "", "the number of steps taken"}, &State::steps);
}

}  // namespace aktis
