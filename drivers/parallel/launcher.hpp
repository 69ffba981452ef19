// What the environment says of the launcher that started this process.
#pragma once

namespace aktis::parallel {

enum class Launch {
  alone,
  several,
  uncounted,  ///< the first rank of a launcher that does not say how many there are
};

Launch launch_of_this_process();

}  // namespace aktis::parallel
