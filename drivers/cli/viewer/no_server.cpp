#include "core/base/error.hpp"
#include "drivers/cli/viewer/server.hpp"

namespace aktis::cli {

void require_server() {
  throw InputError("view",
                   "this build has no cpp-httplib; configure it with -DAKTIS_ENABLE_VIEWER=ON");
}

void serve(std::uint16_t /*port*/, const std::function<void(const std::string&, int)>& /*announce*/,
           const Responder& /*respond*/) {
  require_server();
}

}  // namespace aktis::cli
