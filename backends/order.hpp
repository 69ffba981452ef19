// The order in which a batch's photons are started: grouped by direction. Those in flight at one
// time then meet the same few nodes, which stay in the cache. No history depends on the order.
#pragma once

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/transport.hpp"

namespace aktis {

/// A counting sort by the two uniform numbers that give an isotropic photon its direction.
template <class Space>
class StartOrder {
 public:
  /// Smaller batches gain less than the sort costs.
  static constexpr std::uint32_t least_photons = 1 << 16;

  struct Place {
    std::uint32_t cell, rank;
  };

  struct Count {
    std::uint64_t seed;
    PhotonRange range;
    std::uint32_t side;
    std::uint32_t* counts;
    Place* places;

    AKTIS_FUNCTION void operator()(std::uint32_t photon) const {
      const Uniforms u = draw_uniforms(seed, range.id(photon), 0, 0);
      const auto scale = static_cast<float>(side);
      const std::uint32_t cell =
          static_cast<std::uint32_t>(u.a * scale) * side + static_cast<std::uint32_t>(u.b * scale);
      places[photon] = {cell, Kokkos::atomic_fetch_add(&counts[cell], 1U)};
    }
  };

  struct Accumulate {
    using value_type = std::uint32_t;
    std::uint32_t* counts;

    AKTIS_FUNCTION void operator()(std::uint32_t cell, std::uint32_t& sum, bool final) const {
      const std::uint32_t count = counts[cell];
      if (final) counts[cell] = sum;
      sum += count;
    }
  };

  struct Scatter {
    const std::uint32_t* starts;
    const Place* places;
    std::uint32_t* order;

    AKTIS_FUNCTION void operator()(std::uint32_t photon) const {
      order[starts[places[photon].cell] + places[photon].rank] = photon;
    }
  };

  void reserve(std::uint32_t photons) {
    if (photons < least_photons) return;
    counts_.reserve(std::size_t{side(photons)} * side(photons));
    places_.reserve(photons);
    order_.reserve(photons);
  }

  /// Null for a batch that is left as it is.
  const std::uint32_t* sort(const Space& space, std::uint64_t seed, const PhotonRange& range) {
    if (range.count < least_photons) return nullptr;
    const std::uint32_t cells = side(range.count) * side(range.count);
    counts_.zero(space, cells);
    Kokkos::parallel_for("aktis::count directions", over(space, range.count),
                         Count{seed, range, side(range.count), counts_.data(), places_.data()});
    Kokkos::parallel_scan("aktis::accumulate directions", over(space, cells),
                          Accumulate{counts_.data()});
    Kokkos::parallel_for("aktis::order photons", over(space, range.count),
                         Scatter{counts_.data(), places_.data(), order_.data()});
    return order_.data();
  }

 private:
  /// A power of two, so that a uniform number times it stays below it.
  static std::uint32_t side(std::uint32_t photons) {
    constexpr std::uint64_t per_cell = 64;
    std::uint32_t result = 1;
    while (4 * per_cell * result * result <= photons) result *= 2;
    return result;
  }

  Buffer<std::uint32_t, Space> counts_{"direction counts"}, order_{"start order"};
  Buffer<Place, Space> places_{"direction places"};
};

}  // namespace aktis
