// The implementation of CellTally, for any Kokkos execution space.
#pragma once

#include <array>

#include "backends/device/key_sort.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "backends/device/runtime/side_stream.hpp"
#include "backends/maps/make/cell_tally.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "core/base/search.hpp"

namespace aktis {

/// Computes each hit's sort key and its terms of the CellSums.
struct ReadHits {
  Hits hits;
  std::size_t first_row;
  CellKeys layout;
  Binning time;
  std::uint32_t first_event;
  std::uint64_t* keys;
  CellSums* terms;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::size_t row = first_row + i;
    const std::uint64_t key = layout.key(hits.event.data[row] - first_event, hits.channel.data[row],
                                         time.bin(hits.time.data[row]));
    AKTIS_EXPECT(i >> CellKeys::row_bits == 0);
    keys[i] = key << CellKeys::row_bits | i;
    terms[i] = terms_of(row);
  }

  AKTIS_FUNCTION CellSums terms_of(std::size_t row) const {
    const auto same_primary = [&](std::size_t other) {
      return hits.photon.data[other] == hits.photon.data[row] &&
             hits.event.data[other] == hits.event.data[row];
    };
    std::size_t other = row;
    while (other > 0 && same_primary(other - 1)) --other;
    std::uint64_t on_channel = 0, on_any = 0;
    for (; other < hits.event.size && same_primary(other); ++other) {
      const std::uint32_t weight = IntegerSums::weight_ticks(hits.weight.data[other]);
      on_any += weight;
      if (hits.channel.data[other] == hits.channel.data[row]) on_channel += weight;
    }
    const std::uint32_t weight = IntegerSums::weight_ticks(hits.weight.data[row]);
    const auto times_weight = [&](std::uint64_t ticks) {
      return static_cast<std::uint64_t>(
          std::rint(static_cast<double>(ticks) * weight / IntegerSums::ticks_per_weight));
    };
    return {weight, times_weight(on_channel), times_weight(on_any)};
  }
};

/// The number of cells so far, and the sums of all their hits.
struct RunningSums {
  std::uint64_t cells = 0;
  CellSums sums;

  AKTIS_FUNCTION RunningSums& operator+=(const RunningSums& other) {
    cells += other.cells;
    sums += other.sums;
    return *this;
  }
};

/// Writes the running sums at the end of each cell.
struct ScanCells {
  using value_type = RunningSums;

  const std::uint64_t* keys;
  const CellSums* terms;
  std::uint32_t size;
  TallyCell* ends;
  std::uint32_t* count;

  AKTIS_FUNCTION void operator()(std::uint32_t i, RunningSums& running, bool final) const {
    const std::uint64_t key = keys[i] >> CellKeys::row_bits;
    running.sums += terms[keys[i] & ((1U << CellKeys::row_bits) - 1)];
    if (i + 1 < size && keys[i + 1] >> CellKeys::row_bits == key) return;
    if (final) ends[running.cells] = {key, running.sums};
    ++running.cells;
    if (final && i + 1 == size) *count = static_cast<std::uint32_t>(running.cells);
  }
};

AKTIS_FUNCTION CellSums sums_before(const TallyCell* ends, std::uint32_t cell) {
  return cell > 0 ? ends[cell - 1].sums : CellSums{};
}

struct SubtractCells {
  const TallyCell* ends;
  TallyCell* cells;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    cells[i] = {ends[i].key, ends[i].sums - sums_before(ends, i)};
  }
};

struct AddToVoxels {
  const TallyCell* ends;
  std::uint32_t count;
  CellKeys layout;
  CellSums* voxels;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    voxels[i] += sums_before(ends, first_cell(i + 1)) - sums_before(ends, first_cell(i));
  }

  AKTIS_FUNCTION std::uint32_t first_cell(std::uint32_t voxel) const {
    return partition_index(0U, count,
                           [&](std::uint32_t i) { return ends[i].key < layout.key(voxel, 0, 0); });
  }
};

template <class Space>
class KokkosCellTally final : public CellTally {
 public:
  KokkosCellTally(const CellKeys& layout, const Binning& time) : layout_(layout), time_(time) {}
  ~KokkosCellTally() override {
    for (const CellBuffer& buffer : buffers_) buffer.wait();
    if (summed_.valid()) summed_.wait();
  }

  void begin(std::uint32_t first_event, std::uint32_t voxels) override {
    first_event_ = first_event;
    voxels_ = voxels;
    begun_ = true;
    cells.clear();
  }

  Column<CellSums> voxel_sums() override {
    synchronize();
    return voxel_sums_.download(space_, voxels_);
  }

  void add(std::uint64_t /*first*/, std::uint64_t /*count*/, const Hits& hits) override {
    constexpr std::size_t max_rows = std::size_t{1} << CellKeys::row_bits;
    for (std::size_t row = 0; row < hits.event.size; row += max_rows) {
      add_rows(hits, row, static_cast<std::uint32_t>(std::min(max_rows, hits.event.size - row)));
    }
  }

 private:
  /// The cells of one launch. There are two, so that a short launch need not wait while the cells
  /// of the one before are copied.
  struct CellBuffer {
    Buffer<TallyCell, Space> cells{"cells"};
    std::shared_future<void> copied;

    void wait() const {
      if (copied.valid()) copied.wait();
    }
  };

  /// Waits for the side stream, which may still be adding to the voxels from before the last
  /// `begin`.
  void synchronize() {
    if (summed_.valid()) std::exchange(summed_, {}).get();
    if (!std::exchange(begun_, false)) return;
    voxel_sums_.reserve(voxels_);
    voxel_sums_.zero(space_, voxels_);
  }

  void add_rows(const Hits& hits, std::size_t first_row, std::uint32_t rows) {
    synchronize();
    if (rows > capacity_) capacity_ = rows + rows / 4;
    Kokkos::parallel_for("aktis::read hits", range_policy(space_, rows),
                         ReadHits{hits, first_row, layout_, time_, first_event_,
                                  keys_.reserve(capacity_), terms_.reserve(capacity_)});
    current_ = 1 - current_;
    CellBuffer& buffer = buffers_[current_];
    buffer.wait();
    summed_ = side_.start([this, rows, voxels = voxels_, &buffer](const Space& space) {
      return fetch(space, sum(space, rows, voxels), buffer.cells);
    });
    buffer.copied = cells.add(summed_);
  }

  /// Sorts and sums the hits that were read, and returns the number of cells.
  std::uint32_t sum(const Space& space, std::uint32_t rows, std::uint32_t voxels) {
    constexpr int first = CellKeys::row_bits;
    sort_.reserve(capacity_);
    const std::uint64_t* keys =
        sort_(space, {keys_.data(), rows, first, first + layout_.bits(voxels)});
    Kokkos::parallel_scan(
        "aktis::scan cells", range_policy(space, rows),
        ScanCells{keys, terms_.data(), rows, ends_.reserve(capacity_), count_.reserve(1)});
    const std::uint32_t count = count_.download(space, 1)[0];
    Kokkos::parallel_for("aktis::add to voxels", range_policy(space, voxels),
                         AddToVoxels{ends_.data(), count, layout_, voxel_sums_.data()});
    return count;
  }

  Column<TallyCell> fetch(const Space& space, std::uint32_t count, Buffer<TallyCell, Space>& into) {
    if (count > cell_capacity_) cell_capacity_ = count + count / 4;
    Kokkos::parallel_for("aktis::subtract cells", range_policy(space, count),
                         SubtractCells{ends_.data(), into.reserve(cell_capacity_)});
    return into.download(space, count);
  }

  Space space_;
  SideStream<Space> side_;
  CellKeys layout_;
  Binning time_;
  std::uint32_t first_event_ = 0, voxels_ = 0;
  bool begun_ = false;  ///< `begin` was called, and `voxel_sums_` is not yet cleared
  std::size_t capacity_ = 0, cell_capacity_ = 0;
  Buffer<std::uint64_t, Space> keys_{"cell keys"};
  KeySort<Space> sort_;
  Buffer<CellSums, Space> terms_{"cell terms"}, voxel_sums_{"voxel sums"};
  Buffer<TallyCell, Space> ends_{"cell ends"};
  Buffer<std::uint32_t, Space> count_{"cell count"};
  std::shared_future<Column<TallyCell>> summed_;
  std::array<CellBuffer, 2> buffers_;
  std::size_t current_ = 0;
};

}  // namespace aktis
