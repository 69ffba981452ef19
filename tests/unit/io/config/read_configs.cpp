// Reads each config on the command line, and prints one line for it: "ok" and the resolved config,
// or "error" and the message. Warnings go to standard error.
#include <iostream>

#include "io/config/config.hpp"

int main(int argc, char** argv) {
  int status = 0;
  for (int i = 1; i < argc; ++i) {
    aktis::Warnings warnings;
    try {
      const aktis::Config config = aktis::read_config(argv[i], {}, warnings);
      std::cout << "ok " << config.resolved << '\n';
    } catch (const aktis::InputError& error) {
      std::cout << "error " << error.what() << '\n';
      status = 2;
    }
    for (const auto& warning : warnings) std::cerr << "warning: " << warning.text() << '\n';
  }
  return status;
}
