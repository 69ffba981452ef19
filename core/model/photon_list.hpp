// Photons that are given one by one, as checked input.
#pragma once

#include <memory>

#include "core/model/columns.hpp"

namespace aktis {

/// Each column is as long as `position`, or empty where that is allowed. All numbers are finite.
struct PhotonColumns {
  std::vector<Vec3d> position;
  std::vector<Vec3f> direction;     ///< not zero; of any length
  std::vector<Vec3f> polarization;  ///< across the direction; zero, or empty, for a random one
  std::vector<float> wavelength;    ///< or empty, for the source's own
  std::vector<double> time;         ///< or empty, for 0
  std::vector<std::int32_t> track;  ///< or empty
  /// Each event's first row, and then the number of rows. If empty, every event has all rows.
  std::vector<std::uint64_t> first_of_event;
  std::uint64_t first_event = 0;  ///< the event of `first_of_event[0]`; earlier ones are empty
};

// clang-format off
#define AKTIS_PHOTON_COLUMNS(X)                            \
  X(Vec3d,        position,     "mm", "where it starts")   \
  X(Vec3f,        direction,    "",   "where it heads")    \
  X(Vec3f,        polarization, "",   "zero if random")    \
  X(float,        wavelength,   "nm", "in vacuum")         \
  X(double,       time,         "ns", "when it starts")    \
  X(std::int32_t, track,        "",   "what emitted it")
// clang-format on

AKTIS_DEFINE_TABLE(PhotonTable, "photons", AKTIS_PHOTON_COLUMNS);

/// The least and the greatest coordinates and wavelengths of some photons.
struct PhotonRanges {
  Vec3d lower{HUGE_VAL, HUGE_VAL, HUGE_VAL}, upper{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  float shortest = HUGE_VALF, longest = 0;

  void add(const Column<Vec3d>& positions, const Column<float>& wavelengths);
  void add(const PhotonRanges& more);
};

/// Rows with the meaning of PhotonColumns, wherever they lie and whatever their types are there.
class PhotonRows {
 public:
  template <class>
  using Count = std::size_t;

  PhotonRows() = default;
  PhotonRows(const PhotonRows&) = delete;
  PhotonRows& operator=(const PhotonRows&) = delete;
  virtual ~PhotonRows() = default;

  /// Writes the rows [first, first + count) to each column of `to` that is not null, which must be
  /// one that is stored. Threads may call it at once. Throws InputError for rows that their owner
  /// has made invalid since they were checked.
  virtual void copy(std::size_t first, std::size_t count,
                    const PhotonTable<PointerColumn>& to) const = 0;

  std::size_t size = 0;
  /// How many values each column has: none, one that holds for all rows, or one for each.
  PhotonTable<Count> stored;
  PhotonRanges ranges;
  Column<std::uint64_t> first_of_event;
  std::uint64_t first_event = 0;
};

struct PhotonList {
  /// Throws std::invalid_argument for columns that do not fit together.
  explicit PhotonList(std::shared_ptr<const PhotonColumns> own);
  explicit PhotonList(std::shared_ptr<const PhotonRows> borrowed) : rows(std::move(borrowed)) {}

  std::shared_ptr<const PhotonColumns> columns;  ///< null if the rows lie in a caller's arrays
  std::shared_ptr<const PhotonRows> rows;
};

}  // namespace aktis
