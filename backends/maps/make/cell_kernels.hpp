// The CellTally, for any Kokkos execution space.
#pragma once

#include <array>

#include "backends/device/buffers.hpp"
#include "backends/device/key_sort.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/device/side_stream.hpp"
#include "backends/maps/make/cell_tally.hpp"
#include "backends/transport/scoring/integer_sums.hpp"

namespace aktis {

/// Copies from each hit what the tally needs: its key, and its own terms.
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
    keys[i] = key << CellKeys::row_bits | i;
    terms[i] = terms_of(row);
  }

  AKTIS_FUNCTION CellSums terms_of(std::size_t row) const {
    const auto related = [&](std::size_t other) {
      return hits.photon.data[other] == hits.photon.data[row] &&
             hits.event.data[other] == hits.event.data[row];
    };
    std::size_t other = row;
    while (other > 0 && related(other - 1)) --other;
    std::uint64_t on_channel = 0, on_any = 0;
    for (; other < hits.event.size && related(other); ++other) {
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
    std::uint32_t low = 0;
    for (std::uint32_t high = count; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      const bool later = ends[middle].key < layout.key(voxel, 0, 0);
      low = later ? middle + 1 : low;
      high = later ? high : middle;
    }
    return low;
  }
};

template <class Space>
class KokkosCellTally final : public CellTally {
 public:
  KokkosCellTally(const CellKeys& layout, const Binning& time) : layout_(layout), time_(time) {}
  ~KokkosCellTally() override {
    for (const Delivery& delivery : deliveries_) delivery.wait();
    if (summed_.valid()) summed_.wait();
  }

  void begin(std::uint32_t first_event, std::uint32_t voxels) override {
    first_event_ = first_event;
    voxels_ = voxels;
    begun_ = true;
    cells.clear();
  }

  Column<CellSums> voxel_sums() override {
    catch_up();
    return voxel_sums_.download(space_, voxels_);
  }

  void add(std::uint64_t /*first*/, std::uint64_t /*count*/, const Hits& hits) override {
    constexpr std::size_t most = std::size_t{1} << CellKeys::row_bits;
    for (std::size_t row = 0; row < hits.event.size; row += most) {
      add_rows(hits, row, static_cast<std::uint32_t>(std::min(most, hits.event.size - row)));
    }
  }

 private:
  /// Two take turns, so that a short launch need not wait while the last one's cells are copied.
  struct Delivery {
    Buffer<TallyCell, Space> cells{"cells"};
    std::shared_future<void> copied;

    void wait() const {
      if (copied.valid()) copied.wait();
    }
  };

  /// Waits for the side queue, which may still be adding to the voxels before the latest `begin`.
  void catch_up() {
    if (summed_.valid()) std::exchange(summed_, {}).get();
    if (!std::exchange(begun_, false)) return;
    voxel_sums_.reserve(voxels_);
    voxel_sums_.zero(space_, voxels_);
  }

  void add_rows(const Hits& hits, std::size_t first_row, std::uint32_t rows) {
    catch_up();
    if (rows > capacity_) capacity_ = rows + rows / 4;
    Kokkos::parallel_for("aktis::read hits", range_policy(space_, rows),
                         ReadHits{hits, first_row, layout_, time_, first_event_,
                                  keys_.reserve(capacity_), terms_.reserve(capacity_)});
    turn_ = 1 - turn_;
    Delivery& delivery = deliveries_[turn_];
    delivery.wait();
    summed_ = side_.start([this, rows, voxels = voxels_, &delivery](const Space& space) {
      return fetch(space, sum(space, rows, voxels), delivery.cells);
    });
    delivery.copied = cells.add(summed_);
  }

  /// Returns the number of cells.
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
    if (count > room_) room_ = count + count / 4;
    Kokkos::parallel_for("aktis::subtract cells", range_policy(space, count),
                         SubtractCells{ends_.data(), into.reserve(room_)});
    return into.download(space, count);
  }

  Space space_;
  SideStream<Space> side_;
  CellKeys layout_;
  Binning time_;
  std::uint32_t first_event_ = 0, voxels_ = 0;
  bool begun_ = false;  ///< and `voxel_sums_` is not yet cleared
  std::size_t capacity_ = 0, room_ = 0;
  Buffer<std::uint64_t, Space> keys_{"cell keys"};
  KeySort<Space> sort_;
  Buffer<CellSums, Space> terms_{"cell terms"}, voxel_sums_{"voxel sums"};
  Buffer<TallyCell, Space> ends_{"cell ends"};
  Buffer<std::uint32_t, Space> count_{"cell count"};
  std::shared_future<Column<TallyCell>> summed_;
  std::array<Delivery, 2> deliveries_;
  std::size_t turn_ = 0;
};

}  // namespace aktis
