// Where the copies of an item go.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

/// The keys "position" and "rotation" of `owner`.
Transform read_transform(const Node& owner);

/// Placements that can be counted before they take any memory.
struct Copies {
  std::uint64_t at_least = 1;  ///< exact, but for a cylinder's end caps
  std::function<std::vector<Transform>()> make;
};

/// Reads each table once. It must outlive the Copies that it gives.
class CopyReader {
 public:
  explicit CopyReader(Context& context) : context_(&context) {}

  /// The item's "placements" or "layout", moved as a whole by its "rotation" and "position".
  Copies read(const Node& item);

 private:
  Copies read_table(const Node& node);

  Context* context_;
  std::map<std::string, std::vector<Transform>> tables_;  ///< by file, or by all keys
};

}  // namespace aktis::config
