// Keeps the device busy with a map while the host makes and stores its rows.
#pragma once

#include <deque>
#include <functional>
#include <future>

#include "backends/maps/make/mapper.hpp"

namespace aktis {

/// Helper threads make the rows of several blocks at once, since that can take longer than a
/// launch.
class RowPipeline {
 public:
  /// Called on those threads, for one block at a time and in order, with its rows in parts.
  using Store = std::function<void(const TalliedVoxels&, const std::vector<MapRows>&)>;

  RowPipeline(Mapper& mapper, Store store) : mapper_(&mapper), store_(std::move(store)) {}
  RowPipeline(const RowPipeline&) = delete;
  RowPipeline& operator=(const RowPipeline&) = delete;
  ~RowPipeline();

  /// Maps the voxels [first, end). What `store` throws comes out of a later call, or of `finish`.
  void add(std::uint64_t first, std::uint64_t end);
  /// Waits until all rows are stored.
  void finish() { drain_to(0); }

 private:
  struct Block {
    TalliedVoxels tallied;
    std::shared_future<void> stored;
  };

  void drain_to(std::size_t blocks);

  Mapper* mapper_;
  Store store_;
  std::deque<Block> blocks_;
};

}  // namespace aktis
