// A program that starts Kokkos itself, and runs kernels of its own before and after Aktis's.
//
//   with_kokkos ../water_tank/config.json [POINTER=JSON ...] [--kokkos-device-id=N]
#include <Kokkos_Core.hpp>
#include <aktis/aktis.hpp>
#include <iostream>

using Gains = Kokkos::View<double*>;

/// The channels amplify by 1, 2, 3, 1, 2, 3, ...
Gains make_gains(std::size_t channels) {
  const Gains gains("gains", channels);
  Kokkos::parallel_for(
      channels, KOKKOS_LAMBDA(int channel) { gains(channel) = 1 + channel % 3; });
  return gains;
}

double total_charge(const Gains& gains, const std::vector<std::uint64_t>& hits_by_channel) {
  const Kokkos::View<const std::uint64_t*, Kokkos::HostSpace> on_host(hits_by_channel.data(),
                                                                      hits_by_channel.size());
  const Kokkos::View<std::uint64_t*> hits("hits", on_host.size());
  Kokkos::deep_copy(hits, on_host);
  double total = 0;
  Kokkos::parallel_reduce(
      hits.size(),
      KOKKOS_LAMBDA(int channel, double& sum) {
        sum += gains(channel) * static_cast<double>(hits(channel));
      },
      total);
  return total;
}

void simulate(const std::string& config, const aktis::Simulator::Options& options) {
  Gains gains;
  aktis::Simulator::Result result;
  {
    aktis::Simulator simulator(config, options);
    gains = make_gains(simulator.channels().size());
    result = simulator.run();
  }
  // Kokkos is this program's, so it outlasts the simulator.
  std::cout << result.hits.size() << " hits with a charge of "
            << total_charge(gains, result.hits_by_channel) << ", summed on "
            << Kokkos::DefaultExecutionSpace::name() << '\n'
            << "digest " << result.digest << '\n';
}

int main(int argc, char** argv) {
  Kokkos::initialize(argc, argv);
  int status = 0;
  try {
    if (argc < 2) throw std::invalid_argument("usage: with_kokkos CONFIG [POINTER=JSON ...]");
    aktis::Simulator::Options options;
    options.changes.assign(argv + 2, argv + argc);
    simulate(argv[1], options);
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    status = 1;
  }
  Kokkos::finalize();
  return status;
}
