#include "backends/transport/kokkos_engine.hpp"

namespace aktis {

std::unique_ptr<Engine> make_engine(const std::string& backend, const EngineConfig& load) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<Engine> {
    return std::make_unique<KokkosEngine<decltype(space)>>(load);
  });
}

}  // namespace aktis
