// Reads the config's "readout" and "channel_ids".
#pragma once

#include "core/model/readout.hpp"
#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

Readout read_readout(const Node& node, Context& context);
ChannelIds read_channel_ids(const Node& node, Context& context);

}  // namespace aktis::config
