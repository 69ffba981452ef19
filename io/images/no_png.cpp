#include "core/base/error.hpp"
#include "io/images/image.hpp"

namespace aktis {

void require_png(const std::string& command) {
  throw InputError(command, "this build has no libpng; configure it with -DAKTIS_ENABLE_PNG=ON");
}

std::string encode_png(const Image& /*image*/, PngCompression /*compression*/) {
  require_png("");
  return {};
}

}  // namespace aktis
