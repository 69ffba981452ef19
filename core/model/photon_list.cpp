#include "core/model/photon_list.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/base/assert.hpp"

namespace aktis {
namespace {

class OwnPhotonRows final : public PhotonRows {
 public:
  explicit OwnPhotonRows(std::shared_ptr<const PhotonColumns> columns)
      : columns_(std::move(columns)) {
    size = columns_->position.size();
    first_of_event = view_of(columns_->first_of_event);
    first_event = columns_->first_event;
    const std::vector<std::uint64_t>& firsts = columns_->first_of_event;
    bool fit = columns_->direction.size() == size && std::is_sorted(firsts.begin(), firsts.end()) &&
               (firsts.empty() || (firsts.front() == 0 && firsts.back() == size));
    const auto measure = [&](const ColumnInfo&, std::size_t& count, const auto& column) {
      count = column.size();
      fit = fit && (count == 0 || count == size);
    };
    PhotonTable<Count>::for_each_column(measure, stored, *columns_);
    if (!fit) throw std::invalid_argument("the columns of a list of photons do not fit together");
    ranges.add(view_of(columns_->position), view_of(columns_->wavelength));
  }

  void copy(std::size_t first, std::size_t count,
            const PhotonTable<PointerColumn>& to) const override {
    const auto copy_column = [&](const ColumnInfo&, auto* target, const auto& column) {
      AKTIS_EXPECT(target == nullptr || first + count <= column.size());
      if (target != nullptr) std::copy_n(column.data() + first, count, target);
    };
    PhotonTable<Count>::for_each_column(copy_column, to, *columns_);
  }

 private:
  std::shared_ptr<const PhotonColumns> columns_;
};

}  // namespace

void PhotonRanges::add(const Column<Vec3d>& positions, const Column<float>& wavelengths) {
  PhotonRanges own;  // it can stay in registers, as no column can alias it
  for (const Vec3d& position : positions) own.add({position, position});
  for (const float wavelength : wavelengths) {
    own.shortest = std::min(own.shortest, wavelength);
    own.longest = std::max(own.longest, wavelength);
  }
  add(own);
}

void PhotonRanges::add(const PhotonRanges& more) {
  const Vec3d &low = more.lower, &high = more.upper;
  lower = {std::min(lower.x, low.x), std::min(lower.y, low.y), std::min(lower.z, low.z)};
  upper = {std::max(upper.x, high.x), std::max(upper.y, high.y), std::max(upper.z, high.z)};
  shortest = std::min(shortest, more.shortest);
  longest = std::max(longest, more.longest);
}

PhotonList::PhotonList(std::shared_ptr<const PhotonColumns> own)
    : columns(std::move(own)), rows(std::make_shared<OwnPhotonRows>(columns)) {}

}  // namespace aktis
