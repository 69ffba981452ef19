// A web server for one user, on the loopback interface and behind a random token.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace aktis::cli {

struct Reply {
  std::string type, body;
  int status = 200;
};

using Query = std::map<std::string, std::vector<std::string>>;

/// Answers a GET of /TOKEN/`name`. An InputError becomes status 400, and any other exception 500.
using Responder = std::function<Reply(const std::string& name, const Query& query)>;

/// Throws InputError if this build has no server.
void require_server();

/// Serves until the process ends. A `port` of 0 takes a free one. Both functions are called on the
/// caller's thread, which Kokkos needs.
void serve(std::uint16_t port,
           const std::function<void(const std::string& address, int port)>& announce,
           const Responder& respond);

}  // namespace aktis::cli
