// A host that owns Kokkos, and finalises it under a living Simulator.
#include <Kokkos_Core.hpp>
#include <aktis/aktis.hpp>
#include <iostream>

namespace {

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

template <class Call>
bool finds_kokkos_gone(const Call& call) {
  try {
    call();
  } catch (const std::logic_error& error) {
    return std::string(error.what()).find("Kokkos has been finalised") != std::string::npos;
  }
  return false;
}

void check(const std::string& config) {
  aktis::Simulator::Options options;
  options.changes = {"/sources/0/photons=1000", "/run/seed=3"};
  Kokkos::initialize();
  const std::string digest = aktis::Simulator(config, options).run().digest;
  require(Kokkos::is_initialized(), "Aktis finalised the host's Kokkos");
  aktis::Simulator simulator(config, options);
  require(simulator.run().digest == digest, "a second simulator gave another digest");
  Kokkos::finalize();
  require(finds_kokkos_gone([&] { simulator.run(); }), "Aktis has a Kokkos of its own");
  require(finds_kokkos_gone([&] { const aktis::Simulator late(config, options); }),
          "Aktis started Kokkos again");
  require(!simulator.channels().empty(), "the channels went with Kokkos");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    require(argc == 2, "usage: library_host_test CONFIG");
    check(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
