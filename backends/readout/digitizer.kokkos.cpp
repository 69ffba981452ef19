#include "backends/readout/digitizer.hpp"

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/device_array.hpp"
#include "backends/device/memory/device_table.hpp"
#include "backends/readout/signal_kernels.hpp"

namespace aktis {
namespace readout {

/// Limits for the events that are digitized in one pass, unless a single event needs more.
constexpr std::uint32_t max_words = 1U << 21U, max_dark_slices = 1U << 19U;

/// Rounds a size up, so that buffers seldom have to grow.
inline std::size_t padded_size(std::size_t size) {
  std::size_t step = 64;
  while (step * 8 < size) step *= 2;
  return (size / step + 1) * step;
}

template <class Space>
class KokkosDigitizer final : public Digitizer {
 public:
  KokkosDigitizer(const SensorTables& tables, std::uint64_t seed)
      : tables_(tables),
        sensors_(tables.view(uploads_, seed)),
        words_per_event_(static_cast<std::uint32_t>(tables.channels() / 64 + 1)),
        max_events_(std::max(1U, std::min(max_words / words_per_event_,
                                          max_dark_slices / std::max(1U, sensors_.dark_slices)))) {
    counts_.reserve(1);
  }

  void start(std::uint64_t event, bool begun, const ReadoutKeep& keep) override {
    event_ = event;
    begun_ = begun;
    keep_ = keep;
    carried_size_ = 0;
    end_ = {};
  }

  void add(const Hits& hits, std::uint64_t ended, const Receiver& receive) override {
    HitRows rest{hits.event.data,
                 hits.secondary.data,
                 hits.channel.data,
                 hits.flags.data,
                 hits.photon.data,
                 hits.time.data,
                 static_cast<std::uint32_t>(hits.event.size)};
    while (event_ < ended || rest.size > 0) {
      const EventRange events{
          static_cast<std::uint32_t>(event_),
          static_cast<std::uint32_t>(std::min<std::uint64_t>(ended - event_, max_events_))};
      event_ += events.ended;
      const HitRows own = event_ == ended ? rest : up_to_event(rest, events.first + events.ended);
      digitize(own, events, receive);
      const std::uint32_t n = own.size;
      rest = {rest.event + n,  rest.secondary + n, rest.channel + n, rest.flags + n,
              rest.photon + n, rest.time + n,      rest.size - n};
    }
  }

  ReadoutRemainder finish() override {
    keep_partial(carried_.download(space_, std::exchange(carried_size_, 0)));
    return std::exchange(end_, {});
  }

 private:
  Counts counts() { return counts_.download(space_, 1)[0]; }

  /// The leading rows of `hits`, up to and including the event `last_event`.
  HitRows up_to_event(HitRows hits, std::uint32_t last_event) {
    Kokkos::parallel_for("aktis::count hits", range_policy(space_, 1),
                         CountHits{hits, last_event, counts_.data()});
    hits.size = counts().hits;
    return hits;
  }

  void digitize(const HitRows& hits, const EventRange& events, const Receiver& receive) {
    const Terms terms = amplify(hits, events);
    const bool ends_begun_event = begun_ && events.ended > 0;
    begun_ = begun_ && !ends_begun_event;
    if (terms.size == 0) return;

    const Counts sizes = sum_by_channel(terms, events, ends_begun_event);
    keep_partial(sums_.download(space_, sizes.first_whole));
    carried_size_ = sizes.sums - sizes.first_open;
    Kokkos::parallel_for(
        "aktis::carry signals", range_policy(space_, carried_size_),
        CopySums{sums_.data() + sizes.first_open, carried_.reserve(padded_size(carried_size_))});
    const Signals signals =
        discriminate(sums_.data() + sizes.first_whole, sizes.first_open - sizes.first_whole);
    if (!receive) return;
    receive({photoelectrons_.download(space_, keep_.photoelectrons ? terms.photoelectrons : 0),
             signals_.download(space_, keep_.signals ? signals.event.size : 0), signals});
  }

  Terms amplify(const HitRows& hits, const EventRange& events) {
    const std::uint32_t slices = events.ended * sensors_.dark_slices;
    std::uint32_t* collected_before = collected_before_.reserve(padded_size(hits.size));
    std::uint32_t* dark_before = dark_before_.reserve(padded_size(slices));
    Kokkos::parallel_scan("aktis::collect", range_policy(space_, hits.size + 1),
                          Collect{sensors_, hits, collected_before, counts_.data()});
    Kokkos::parallel_scan("aktis::count dark counts", range_policy(space_, slices + 1),
                          CountDarkCounts{sensors_, events, dark_before, counts_.data()});
    const Counts sizes = counts();
    const std::uint32_t size = sizes.collected + sizes.dark_counts;
    end_.totals.photoelectrons += size;
    end_.totals.dark_counts += sizes.dark_counts;

    const PhotoelectronRows rows = photoelectrons_.reserve(padded_size(size));
    Kokkos::parallel_for("aktis::amplify", range_policy(space_, hits.size + slices),
                         Amplify{sensors_, events, hits, collected_before, dark_before, rows});
    return {sensors_, rows, carried_.data(), size, size + carried_size_};
  }

  Counts sum_by_channel(const Terms& terms, const EventRange& events, bool first_is_open) {
    const std::uint32_t words = (events.ended + 1) * words_per_event_;
    const SignalBitmap bitmap{events, words_per_event_, words_.reserve(padded_size(words)),
                              rows_before_.reserve(padded_size(words))};
    words_.zero(space_, words);
    std::uint64_t digest = 0;
    Kokkos::parallel_reduce("aktis::mark signals", range_policy(space_, terms.size),
                            MarkSignals{terms, bitmap}, digest);
    end_.totals.digest += digest;
    Kokkos::parallel_scan("aktis::number signals", range_policy(space_, words + 1),
                          NumberRows{bitmap, first_is_open ? words_per_event_ : 0, counts_.data()});
    const Counts sizes = counts();
    SignalSum* sums = sums_.reserve(padded_size(sizes.sums));
    Kokkos::parallel_for("aktis::start signals", range_policy(space_, words),
                         StartSums{bitmap, sums});
    Kokkos::parallel_for("aktis::add signals",
                         range_policy(space_, (terms.size - 1) / AddTerms::terms_per_thread + 1),
                         AddTerms{terms, bitmap, sums});
    return sizes;
  }

  Signals discriminate(const SignalSum* sums, std::uint32_t size) {
    if (size == 0) return {};
    const SignalRows rows = signals_.reserve(padded_size(size));
    Kokkos::parallel_scan("aktis::discriminate", range_policy(space_, size + 1),
                          Discriminate{sensors_, sums, size, rows, counts_.data()});
    std::uint64_t digest = 0;
    Kokkos::parallel_reduce("aktis::hash signals", range_policy(space_, size),
                            HashSignals{sensors_, sums}, digest);
    const std::size_t kept = counts().signals;
    end_.totals.digest += digest;
    end_.totals.signals += kept;
    return signals_.on_device(kept);
  }

  /// Keeps the sums of an event that lies partly in another shard, for merging.
  void keep_partial(const Column<SignalSum>& sums) {
    for (const SignalSum& sum : sums)
      end_.open.push_back({sum, tables_.discriminator(sum.channel)});
  }

  Space space_;
  SensorTables tables_;
  DeviceTables uploads_{backend_name<Space>()};
  SensorView sensors_;
  std::uint32_t words_per_event_, max_events_;

  std::uint64_t event_ = 0;  ///< the first event that has not ended
  bool begun_ = false;
  ReadoutKeep keep_;
  std::uint32_t carried_size_ = 0;
  ReadoutRemainder end_;

  Buffer<Counts, Space> counts_{"readout counts"};
  Buffer<std::uint32_t, Space> collected_before_{"collected before"}, dark_before_{"dark before"};
  DeviceTable<PhotoelectronTable, Space> photoelectrons_;
  Buffer<std::uint64_t, Space> words_{"signal bitmap"};
  Buffer<std::uint32_t, Space> rows_before_{"signals before"};
  Buffer<SignalSum, Space> sums_{"signal sums"}, carried_{"carried signals"};
  DeviceTable<SignalTable, Space> signals_;
};

}  // namespace readout

std::unique_ptr<Digitizer> make_digitizer(const std::string& backend, const SensorTables& tables,
                                          std::uint64_t seed) {
  return with_space(backend, [&](auto space) -> std::unique_ptr<Digitizer> {
    return std::make_unique<readout::KokkosDigitizer<decltype(space)>>(tables, seed);
  });
}

}  // namespace aktis
