#include "drivers/python/run_rows.hpp"

namespace aktis::python {
namespace {

/// Each of these calls visit(name, pile, column).
template <class Piles, class Visit>
void each_column(Piles& piles, const Hits& rows, const Visit& visit) {
  visit("hits/event", piles.event, rows.event);
  visit("hits/photon", piles.photon, rows.photon);
  visit("hits/secondary", piles.secondary, rows.secondary);
  visit("hits/channel", piles.channel, rows.channel);
  visit("hits/time", piles.time, rows.time);
  visit("hits/wavelength", piles.wavelength, rows.wavelength);
  visit("hits/position", piles.position, rows.position);
  visit("hits/direction", piles.direction, rows.direction);
  visit("hits/flags", piles.flags, rows.flags);
  visit("hits/weight", piles.weight, rows.weight);
  visit("hits/track", piles.track, rows.track);
}

template <class Piles, class Visit>
void each_column(Piles& piles, const Photoelectrons& rows, const Visit& visit) {
  visit("photoelectrons/event", piles.event, rows.event);
  visit("photoelectrons/photon", piles.photon, rows.photon);
  visit("photoelectrons/secondary", piles.secondary, rows.secondary);
  visit("photoelectrons/channel", piles.channel, rows.channel);
  visit("photoelectrons/time", piles.time, rows.time);
  visit("photoelectrons/charge", piles.charge, rows.charge);
  visit("photoelectrons/flags", piles.flags, rows.flags);
}

template <class Piles, class Visit>
void each_column(Piles& piles, const Signals& rows, const Visit& visit) {
  visit("signals/event", piles.event, rows.event);
  visit("signals/channel", piles.channel, rows.channel);
  visit("signals/time", piles.time, rows.time);
  visit("signals/charge", piles.charge, rows.charge);
  visit("signals/count", piles.count, rows.count);
  visit("signals/flags", piles.flags, rows.flags);
}

constexpr auto append = [](const char* /*name*/, auto& pile, const auto& column) {
  pile.append(column);
};

void add_states(const std::string& group, const SharedRows<PhotonId>& ids,
                const SharedRows<PhotonState>& states, Arrays& arrays) {
  arrays[group + "/event"] = ids(&PhotonId::event);
  arrays[group + "/photon"] = ids(&PhotonId::photon);
  arrays[group + "/position"] = states(&PhotonState::position);
  arrays[group + "/time"] = states(&PhotonState::time);
  arrays[group + "/direction"] = states(&PhotonState::direction);
  arrays[group + "/polarization"] = states(&PhotonState::polarization);
  arrays[group + "/wavelength"] = states(&PhotonState::wavelength);
  arrays[group + "/material"] = states(&PhotonState::material);
  arrays[group + "/process"] = states(&PhotonState::process);
  arrays[group + "/solid"] = states(&PhotonState::solid);
  arrays[group + "/flags"] = states(&PhotonState::flags);
  arrays[group + "/steps"] = states(&PhotonState::steps);
}

}  // namespace

void RunRows::add(const Batch& batch) {
  if (keep_.hits) {
    each_column(hits_, batch.hits, append);
    hits_.track.repeat(-1, batch.hits.event.size - batch.hits.track.size);
  }
  if (!keep_.states) return;
  ids_.append(batch.ids);
  initial_.append(batch.initial);
  final_.append(batch.final);
  if (!keep_.tracks) return;
  points_.append(batch.points);
  for (std::size_t i = 0; i < batch.ids.size; ++i) {
    point_ids_.repeat(batch.ids[i], std::size_t{batch.final[i].steps} + 1);
  }
}

void RunRows::add(const Digitized& rows) {
  if (readout_.photoelectrons) each_column(photoelectrons_, rows.photoelectrons, append);
  if (readout_.signals) each_column(signals_, rows.signals, append);
}

Arrays RunRows::take() {
  Arrays arrays;
  const auto hand_over = [&](const char* name, auto& pile, const auto& /*column*/) {
    arrays[name] = pile.take().whole();
  };
  if (keep_.hits) each_column(hits_, Hits{}, hand_over);
  if (readout_.photoelectrons) each_column(photoelectrons_, Photoelectrons{}, hand_over);
  if (readout_.signals) each_column(signals_, Signals{}, hand_over);
  if (keep_.states) {
    const SharedRows<PhotonId> ids = ids_.take();
    add_states("initial", ids, initial_.take(), arrays);
    add_states("final", ids, final_.take(), arrays);
  }
  if (keep_.tracks) add_states("tracks", point_ids_.take(), points_.take(), arrays);
  return arrays;
}

}  // namespace aktis::python
