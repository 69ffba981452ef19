#include "backends/maps/make/cell_tally.hpp"

#include <utility>

#include "backends/device/runtime/helper_thread.hpp"
#include "core/base/search.hpp"

namespace aktis {
namespace {

/// The index of the first cell with this key or a greater one.
std::size_t first_from(const std::vector<TallyCell>& cells, std::uint64_t key) {
  return partition_index(std::size_t{0}, cells.size(), [&](auto i) { return cells[i].key < key; });
}

Column<TallyCell> cells_between(const std::vector<TallyCell>& cells, std::uint64_t first,
                                std::uint64_t end) {
  const std::size_t begin = first_from(cells, first);
  return {cells.data() + begin, first_from(cells, end) - begin};
}

/// Appends the sum of two lists that ascend by key.
void append_sum(std::vector<TallyCell>& cells, Column<TallyCell> some, Column<TallyCell> more) {
  const TallyCell* next = more.begin();
  for (TallyCell cell : some) {
    for (; next != more.end() && next->key < cell.key; ++next) cells.push_back(*next);
    if (next != more.end() && next->key == cell.key) cell.sums += next++->sums;
    cells.push_back(cell);
  }
  cells.insert(cells.end(), next, more.end());
}

/// Adds `more` to `cells`. Both ascend by key, and so does the result.
void add_cells(std::vector<TallyCell>& cells, Column<TallyCell> more) {
  if (more.size == 0) return;
  const auto shared = cells.begin() + static_cast<std::ptrdiff_t>(first_from(cells, more[0].key));
  const std::vector<TallyCell> tail(shared, cells.end());
  cells.erase(shared, cells.end());
  // Lists are reused for later blocks, which then seldom have to grow them.
  const std::size_t max_size = cells.size() + tail.size() + more.size;
  if (cells.capacity() < max_size) cells.reserve(2 * max_size);
  append_sum(cells, view_of(tail), more);
}

}  // namespace

void VoxelCells::clear() {
  wait();
  used_ = 0;
}

void VoxelCells::begin_round() {
  if (used_ == rounds_.size()) rounds_.push_back(std::make_shared<std::vector<TallyCell>>());
  rounds_[used_++]->clear();
}

std::shared_future<void> VoxelCells::add(std::shared_future<Column<TallyCell>> more) {
  AKTIS_EXPECT(used_ > 0);
  // A future keeps its task alive, so the task drops `earlier` to avoid an ever longer chain.
  adding_ = in_helper_thread(
      [cells = rounds_[used_ - 1], earlier = adding_, more = std::move(more)]() mutable {
        const Column<TallyCell> own = std::exchange(more, {}).get();
        if (earlier.valid()) std::exchange(earlier, {}).get();
        add_cells(*cells, own);
      });
  return adding_;
}

std::size_t VoxelCells::size(std::uint64_t first, std::uint64_t end) const {
  wait();
  std::size_t cells = 0;
  for (std::size_t round = 0; round < used_; ++round) {
    cells += cells_between(*rounds_[round], first, end).size;
  }
  return cells;
}

Column<TallyCell> VoxelCells::between(std::uint64_t first, std::uint64_t end,
                                      std::vector<TallyCell>& storage) const {
  wait();
  Column<TallyCell> sum;
  for (std::size_t round = 0; round < used_; ++round) {
    const Column<TallyCell> own = cells_between(*rounds_[round], first, end);
    if (sum.size == 0) {
      sum = own;
    } else if (own.size > 0) {
      std::vector<TallyCell> both;
      both.reserve(sum.size + own.size);
      append_sum(both, sum, own);
      storage = std::move(both);
      sum = view_of(storage);
    }
  }
  return sum;
}

}  // namespace aktis
