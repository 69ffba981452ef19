// The scorers that the transport kernel can call. scorer.hpp says how to add one.
#pragma once

#include "backends/transport/scoring/robust_scorer.hpp"
#include "backends/transport/scoring/state_scorer.hpp"
#include "backends/transport/scoring/track_scorer.hpp"

namespace aktis {

using AllScorers = ScorerList<StateScorer, TrackScorer, RobustScorer>;

}  // namespace aktis
