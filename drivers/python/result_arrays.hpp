// Results as the arrays that Python gets.
#pragma once

#include "drivers/app/maps/fit.hpp"
#include "drivers/app/run/run.hpp"
#include "drivers/python/array.hpp"
#include "io/images/image.hpp"

namespace aktis::python {

/// Gathers the rows of a run in memory.
class ArraySink final : public app::RunSink {
 public:
  void add(const Batch& batch) override;
  void add(const Digitized& rows) override;
  /// The groups hits, initial, final, tracks, photoelectrons and signals, as far as they are kept.
  Arrays take();

 private:
  HitTable<GrowingArray> hits_;
  PhotoelectronTable<GrowingArray> photoelectrons_;
  SignalTable<GrowingArray> signals_;
  GrowingArray<PhotonId> ids_, point_ids_;
  GrowingArray<PhotonState> initial_, final_, points_;
};

void add_states(const std::string& group, const SharedRows<PhotonId>& ids,
                const SharedRows<PhotonState>& states, Arrays& arrays);

/// Adds GROUP/indptr, GROUP/indices and GROUP/data. The rows belong to `owner`.
template <class T>
void add_sparse(const std::string& group, const std::shared_ptr<const void>& owner,
                const SparseRows<T>& rows, Arrays& arrays) {
  arrays[group + "/indptr"] = shared(owner, rows.indptr).whole();
  arrays[group + "/indices"] = shared(owner, rows.indices).whole();
  arrays[group + "/data"] = shared(owner, rows.data).whole();
}

/// They are read-only, since all runs of a detector share them.
Arrays channel_arrays(const IndexNames& names);
/// They are read-only, since fits and predictions trust their indices.
Arrays map_arrays(const std::shared_ptr<const app::MemoryMap>& map);
Arrays fit_arrays(app::Fits fits);
/// Height x width x (red, green, blue).
Array image_array(const Image& image);

}  // namespace aktis::python
