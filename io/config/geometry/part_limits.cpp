#include "io/config/geometry/part_limits.hpp"

#include <algorithm>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/format.hpp"

namespace aktis::config {
namespace {

struct Extent {
  std::uint64_t solids = 0;
  std::size_t depth = 0;  ///< of parts within parts
};

[[noreturn]] void refuse_size(const Item& item) {
  throw InputError(item.where, "with this item, the config places more than the limit of " +
                                   std::to_string(limits::placed_solids) + " solids");
}

class Expansion {
 public:
  Expansion(const Detector& detector, const std::function<std::uint64_t(const Item&)>& copies)
      : parts_(&detector.parts), copies_(&copies), extents_(detector.parts.size()) {}

  Extent of_items(const std::vector<Item>& items) {
    Extent total;
    for (const Item& item : items) {
      const auto* use = std::get_if<PartUse>(&item.content);
      const Extent one = use ? of_use(item, use->part) : Extent{1, 0};
      const std::uint64_t copies = (*copies_)(item);
      // Parts that nothing uses hold their placements too, so those count over all parts.
      repeats_ += copies - 1;
      if (repeats_ > limits::placed_solids) refuse_size(item);
      total = {total.solids + copies * one.solids, std::max(total.depth, one.depth)};
      if (total.solids > limits::placed_solids) refuse_size(item);
    }
    return total;
  }

  Extent of_part(std::uint32_t part) {
    if (!extents_[part]) {
      path_.push_back(part);
      const Extent items = of_items((*parts_)[part].items);
      path_.pop_back();
      extents_[part] = Extent{items.solids, items.depth + 1};
    }
    return *extents_[part];
  }

 private:
  Extent of_use(const Item& item, std::uint32_t part) {
    if (auto step = std::find(path_.begin(), path_.end(), part); step != path_.end()) {
      std::string loop;
      for (; step != path_.end(); ++step) loop += abridged((*parts_)[*step].name) + " -> ";
      const std::string& name = (*parts_)[part].name;
      throw InputError(item.where,
                       "the part " + quote(name) + " contains itself: " + loop + abridged(name));
    }
    if (path_.size() + (extents_[part] ? extents_[part]->depth : 1) > limits::part_depth) {
      throw InputError(item.where, "parts are nested deeper than the limit of " +
                                       std::to_string(limits::part_depth));
    }
    return of_part(part);
  }

  const std::vector<Part>* parts_;
  const std::function<std::uint64_t(const Item&)>* copies_;
  std::vector<std::optional<Extent>> extents_;
  std::vector<std::uint32_t> path_;  ///< the parts being measured, outermost first
  std::uint64_t repeats_ = 0;
};

}  // namespace

void check_part_limits(const Detector& detector,
                       const std::function<std::uint64_t(const Item&)>& copies) {
  Expansion expansion(detector, copies);
  expansion.of_items(detector.items);
  for (std::uint32_t part = 0; part < detector.parts.size(); ++part) expansion.of_part(part);
}

}  // namespace aktis::config
