#include "backends/maps/row_pipeline.hpp"

#include <algorithm>
#include <utility>

#include "backends/helper_thread.hpp"

namespace aktis {
namespace {

constexpr std::size_t most_blocks = 3;

bool is_ready(const std::shared_future<void>& future) {
  return future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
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
    drain_to(most_blocks - 1);

    std::shared_future<void> earlier;
    if (!blocks_.empty()) earlier = blocks_.back().stored;
    Block& block = blocks_.emplace_back(Block{std::move(tallied), {}});
    block.stored = in_helper_thread([this, &own = block.tallied, earlier]() mutable {
      const MapRows rows = own.rows();
      if (earlier.valid()) std::exchange(earlier, {}).get();
      store_(own, rows);
    });
  }
}

/// Those that are stored go in any case, so that their memory is used again.
void RowPipeline::drain_to(std::size_t blocks) {
  while (blocks_.size() > blocks || (!blocks_.empty() && is_ready(blocks_.front().stored))) {
    blocks_.front().stored.get();
    mapper_->recycle(std::move(blocks_.front().tallied.cells));
    blocks_.pop_front();
  }
}

}  // namespace aktis
