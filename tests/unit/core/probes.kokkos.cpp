// The only file of these tests that a GPU's compiler sees.
#include "tests/unit/core/probes.hpp"

#include <cstring>
#include <stdexcept>

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "backends/device/memory/device_scene.hpp"
#include "backends/device/runtime/runtime.hpp"

namespace aktis::test {

template <class Probe>
struct ProbeKernel {
  OpticsView optics;
  const Probe* probes;
  typename Probe::Answer* answers;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { answers[i] = probes[i](optics); }
};

namespace {

template <class Space, class Probe>
std::vector<typename Probe::Answer> evaluate_on(const std::vector<Probe>& probes,
                                                const OpticsTables& tables) {
  const Space space;
  DeviceTables uploads(backend_name<Space>());
  Buffer<typename Probe::Answer, Space> room("answers");
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): it cannot follow a View's owners
  Kokkos::parallel_for("probes", range_policy(space, probes.size()),
                       ProbeKernel<Probe>{tables.view(uploads), uploads("probes", probes),
                                          room.reserve(probes.size())});
  const auto answers = room.download(space, probes.size());
  return {answers.begin(), answers.end()};
}

template <class Probe>
std::vector<typename Probe::Answer> evaluate_on(const std::string& backend,
                                                const std::vector<Probe>& probes,
                                                const OpticsTables& tables) {
  return with_space(backend,
                    [&](auto space) { return evaluate_on<decltype(space)>(probes, tables); });
}

template <class T>
void compare(const std::string& backend, const std::vector<T>& found,
             const std::vector<T>& serial) {
  const auto bytes = [](const T& value) { return reinterpret_cast<const char*>(&value); };
  for (std::size_t i = 0; i < serial.size(); ++i) {
    if (std::memcmp(bytes(found[i]), bytes(serial[i]), sizeof(T)) != 0) {
      throw std::runtime_error(backend + " differs from serial at probe " + std::to_string(i));
    }
  }
}

}  // namespace

template <class Probe>
std::vector<typename Probe::Answer> evaluate(const std::vector<Probe>& probes,
                                             const OpticsTables& tables) {
  if (probes.empty()) throw std::logic_error("there is nothing to evaluate");
  std::vector<typename Probe::Answer> serial = evaluate_on("serial", probes, tables);
  for (const BackendInfo& backend : list_backends()) {
    if (backend.name == "serial" || backend.devices.empty()) continue;
    compare(backend.name, evaluate_on(backend.name, probes, tables), serial);
  }
  return serial;
}

#define AKTIS_PROBE(Probe) \
  template std::vector<Probe::Answer> evaluate(const std::vector<Probe>&, const OpticsTables&)
AKTIS_PROBE(VectorProbe);
AKTIS_PROBE(RotationProbe);
AKTIS_PROBE(LogarithmProbe);
AKTIS_PROBE(AzimuthProbe);
AKTIS_PROBE(PhiloxProbe);
AKTIS_PROBE(UniformsProbe);
AKTIS_PROBE(SamplerProbe);
AKTIS_PROBE(DrawProbe);
AKTIS_PROBE(SpectrumProbe);
AKTIS_PROBE(MediumProbe);
AKTIS_PROBE(FresnelProbe);
AKTIS_PROBE(BoundaryProbe);

std::vector<Uniforms> draw(std::size_t count, std::uint64_t seed) {
  std::vector<DrawProbe> probes(count);
  for (std::size_t i = 0; i < count; ++i) probes[i] = {seed, {i, 0}, 0, 0};
  return evaluate(probes);
}

}  // namespace aktis::test
