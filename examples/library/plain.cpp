// Runs a config with Aktis's library.
//
//   plain ../water_tank/config.json [POINTER=JSON ...]
#include <aktis/aktis.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc < 2) {
    std::cerr << "usage: plain CONFIG [POINTER=JSON ...]\n";
    return 2;
  }
  try {
    aktis::Simulator::Options options;
    options.changes.assign(argv + 2, argv + argc);
    aktis::Simulator simulator(argv[1], options);

    const aktis::Simulator::Result result = simulator.run();
    for (const std::string& warning : result.warnings) std::cerr << "warning: " << warning << '\n';
    std::cout << result.hits.size() << " hits of " << result.photons << " photons in "
              << simulator.channels().size() << " channels\n"
              << "digest " << result.digest << '\n';
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
