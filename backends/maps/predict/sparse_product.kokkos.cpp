#include "backends/maps/predict/sparse_product.hpp"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spgemm.hpp>

#include <algorithm>
#include <vector>

#include "backends/device/kokkos_ext.hpp"

namespace aktis {
namespace {

/// Older versions of Kokkos Kernels leave a row's entries in any order.
void sort_rows(SparseRows<double>& matrix) {
  std::vector<std::pair<std::uint32_t, double>> row;
  for (std::size_t i = 0; i < matrix.rows(); ++i) {
    std::uint32_t* indices = matrix.indices.data() + matrix.indptr[i];
    double* data = matrix.data.data() + matrix.indptr[i];
    const std::size_t size = matrix.indptr[i + 1] - matrix.indptr[i];
    if (std::is_sorted(indices, indices + size)) continue;
    row.resize(size);
    for (std::size_t j = 0; j < size; ++j) row[j] = {indices[j], data[j]};
    std::sort(row.begin(), row.end());
    for (std::size_t j = 0; j < size; ++j) std::tie(indices[j], data[j]) = row[j];
  }
}

template <class Space>
class KokkosProduct final : public SparseProduct {
 public:
  KokkosProduct(const SparseRows<double>& right, std::uint32_t columns)
      : right_(upload(right, static_cast<int>(columns))) {}

  SparseRows<double> of(const SparseRows<double>& left) override {
    return allocating([&] { return multiply(left); });
  }

 private:
  SparseRows<double> multiply(const SparseRows<double>& left) {
    SparseRows<double> result;
    result.indptr.assign(left.rows() + 1, 0);
    if (left.data.empty() || right_.nnz() == 0) return result;

    const Matrix factor = upload(left, right_.numRows());
    Matrix product;
    Handle handle;
    handle.create_spgemm_handle();
    KokkosSparse::spgemm_symbolic(handle, factor, false, right_, false, product);
    if (product.nnz() == 0) return result;
    KokkosSparse::spgemm_numeric(handle, factor, false, right_, false, product);

    download(product.graph.row_map, result.indptr);
    download(product.graph.entries, result.indices);
    download(product.values, result.data);
    sort_rows(result);
    return result;
  }

  using Memory = typename Space::memory_space;
  using Matrix =
      KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Space, Memory>, void, std::size_t>;
  using Handle = KokkosKernels::Experimental::KokkosKernelsHandle<std::size_t, int, double, Space,
                                                                  Memory, Memory>;

  /// Views `values` with the element type of `View`, which differs at most in its sign.
  template <class View, class T>
  static auto on_host(std::vector<T>& values) {
    using Value = typename View::non_const_value_type;
    static_assert(sizeof(Value) == sizeof(T));
    return Kokkos::View<Value*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(
        reinterpret_cast<Value*>(values.data()), values.size());
  }

  template <class View, class T>
  static auto upload(const char* label, const std::vector<T>& values) {
    typename View::non_const_type view(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label)), values.size());
    Kokkos::deep_copy(view, on_host<View>(const_cast<std::vector<T>&>(values)));
    return view;
  }

  template <class View, class T>
  static void download(const View& view, std::vector<T>& values) {
    values.resize(view.size());
    Kokkos::deep_copy(on_host<View>(values), view);
  }

  static Matrix upload(const SparseRows<double>& rows, int columns) {
    return Matrix("sparse matrix", static_cast<int>(rows.rows()), columns, rows.data.size(),
                  upload<typename Matrix::values_type>("data", rows.data),
                  upload<typename Matrix::row_map_type>("indptr", rows.indptr),
                  upload<typename Matrix::index_type>("indices", rows.indices));
  }

  Matrix right_;
};

}  // namespace

std::unique_ptr<SparseProduct> make_product(const std::string& backend,
                                            const SparseRows<double>& right,
                                            std::uint32_t columns) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<SparseProduct> {
    using Product = KokkosProduct<decltype(space)>;
    return allocating([&] { return std::make_unique<Product>(right, columns); });
  });
}

}  // namespace aktis
