// Reads the placements of an item's copies: from its own keys, a layout or a table.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

/// `transform`, with whichever of the keys "position" and "rotation" `owner` has.
Transform read_transform(const Node& owner, Transform transform = {});

/// Placements that are made on demand, so that their number can be checked before they take memory.
struct Copies {
  std::uint64_t at_least = 1;  ///< their number; a lower bound for a cylinder with end caps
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
