#include "backends/transport/kokkos_engine.hpp"
#include "backends/transport/scoring/scorers.hpp"

namespace aktis {

std::unique_ptr<Engine> make_engine(const std::string& backend, const EngineConfig& config) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<Engine> {
    return std::make_unique<KokkosEngine<LaunchSettings<decltype(space)>, AllScorers>>(config);
  });
}

}  // namespace aktis
