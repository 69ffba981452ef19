#include "io/config/geometry/part_limits.hpp"

#include <algorithm>
#include <optional>

#include "io/text/fail_at.hpp"

namespace aktis::config {
namespace {

struct PartSize {
  std::uint64_t solids = 0;
  std::size_t depth = 0;  ///< of parts within parts
};

class PartCounter {
 public:
  PartCounter(const Detector& detector, const std::function<std::uint64_t(const Item&)>& copies)
      : parts_(&detector.parts), copies_(&copies), sizes_(detector.parts.size()) {}

  PartSize of_items(const std::vector<Item>& items) {
    PartSize total;
    for (const Item& item : items) {
      const auto* use = std::get_if<PartUse>(&item.content);
      const PartSize one = use ? of_use(item, use->part) : PartSize{1, 0};
      const std::uint64_t copies = (*copies_)(item);
      // Even an unused part holds its placements in memory, so these are limited over all parts.
      repeats_ += copies - 1;
      total = {total.solids + copies * one.solids, std::max(total.depth, one.depth)};
      if (std::max(repeats_, total.solids) <= limits::placed_solids) continue;
      fail_at(item.where, "with this item, the config places more than the limit of {} solids",
              limits::placed_solids);
    }
    return total;
  }

  PartSize of_part(std::uint32_t part) {
    if (!sizes_[part]) {
      path_.push_back(part);
      const PartSize items = of_items((*parts_)[part].items);
      path_.pop_back();
      sizes_[part] = PartSize{items.solids, items.depth + 1};
    }
    return *sizes_[part];
  }

 private:
  PartSize of_use(const Item& item, std::uint32_t part) {
    if (auto step = std::find(path_.begin(), path_.end(), part); step != path_.end()) {
      std::string loop;
      for (; step != path_.end(); ++step) loop += abridged((*parts_)[*step].name) + " -> ";
      const std::string& name = (*parts_)[part].name;
      fail_at(item.where, "the part {} contains itself: {}{}", quote(name), loop, abridged(name));
    }
    if (path_.size() + (sizes_[part] ? sizes_[part]->depth : 1) > limits::part_depth) {
      fail_at(item.where, "parts are nested deeper than the limit of {}", limits::part_depth);
    }
    return of_part(part);
  }

  const std::vector<Part>* parts_;
  const std::function<std::uint64_t(const Item&)>* copies_;
  std::vector<std::optional<PartSize>> sizes_;
  std::vector<std::uint32_t> path_;  ///< the parts being measured, outermost first
  std::uint64_t repeats_ = 0;        ///< the copies beyond each item's first, over all parts
};

}  // namespace

void check_part_limits(const Detector& detector,
                       const std::function<std::uint64_t(const Item&)>& copies) {
  PartCounter counter(detector, copies);
  counter.of_items(detector.items);
  for (std::uint32_t part = 0; part < detector.parts.size(); ++part) counter.of_part(part);
}

}  // namespace aktis::config
