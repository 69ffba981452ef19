#include "backends/maps/make/row_pipeline.hpp"

#include <algorithm>
#include <utility>

#include "backends/device/runtime/helper_thread.hpp"

namespace aktis {
namespace {

constexpr std::size_t max_pending_blocks = 3;
constexpr std::size_t cells_per_thread = 1 << 19, max_row_threads = 8;

/// Makes a block's rows on several threads. A block that ran to a precision holds the cells of many
/// launches, and the device is idle while the rows of the last block are made.
std::vector<MapRows> rows_in_parts(const TalliedVoxels& tallied) {
  const std::size_t voxels = tallied.photons.size();
  const std::size_t count =
      std::min({tallied.cells.size() / cells_per_thread + 1, max_row_threads, voxels});
  const auto part = [&](std::size_t i) {
    return tallied.rows(voxels * i / count, voxels * (i + 1) / count);
  };
  std::vector<std::future<MapRows>> others;
  for (std::size_t i = 1; i < count; ++i)
    others.push_back(in_helper_thread([=] { return part(i); }));
  std::vector<MapRows> parts;
  parts.push_back(part(0));
  for (std::future<MapRows>& other : others) parts.push_back(other.get());
  return parts;
}

}  // namespace

RowPipeline::~RowPipeline() {
  for (const Block& block : blocks_) {
    if (block.stored.valid()) block.stored.wait();
  }
}

void RowPipeline::add(std::uint64_t first, std::uint64_t end) {
  while (first < end) {
    const std::uint64_t count = std::min<std::uint64_t>(mapper_->block(), end - first);
    TalliedVoxels tallied =
        mapper_->run(static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count));
    first += count;
    drain_to(max_pending_blocks - 1);

    std::shared_future<void> earlier;
    if (!blocks_.empty()) earlier = blocks_.back().stored;
    Block& block = blocks_.emplace_back(Block{std::move(tallied), {}});
    block.stored = in_helper_thread([this, &own = block.tallied, earlier]() mutable {
      const std::vector<MapRows> rows = rows_in_parts(own);
      if (earlier.valid()) std::exchange(earlier, {}).get();
      store_(own, rows);
    });
  }
}

/// Waits until at most `blocks` are pending. Blocks that are already stored are removed in any
/// case, so that their memory is reused.
void RowPipeline::drain_to(std::size_t blocks) {
  while (!blocks_.empty()) {
    const std::shared_future<void>& stored = blocks_.front().stored;
    const bool ready = stored.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    if (!ready && blocks_.size() <= blocks) return;
    stored.get();
    mapper_->recycle(std::move(blocks_.front().tallied.cells));
    blocks_.pop_front();
  }
}

}  // namespace aktis
