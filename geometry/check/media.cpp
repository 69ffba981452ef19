// Along any line, the medium that one face leads into must be the one that the next expects.
#include <tuple>

#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"

namespace aktis::check {
namespace {

constexpr std::uint64_t least_lines = 2000;  // for each item, while there is work to spare
constexpr std::uint64_t certain_lines = 4;   // for each item, whatever the work
constexpr std::uint64_t most_flights = 1'000'000;

using Evidence = Clash::Evidence;

/// A few rays from the sources may go through a hairline by chance.
constexpr int telling_rays = 10;

/// Sorts clashes by their cause.
class Ledger {
 public:
  Ledger(const Subject& subject, std::vector<Flaw> flaws)
      : subject_(subject), scene_(subject.scene), flaws_(std::move(flaws)) {
    for (std::size_t i = 0; i < flaws_.size(); ++i) {
      flaws_by_item_.emplace(subject.item(flaws_[i].placed), i);
    }
  }

  void add(const Clash& clash) {
    const bool at_start = is_explained_by(clash.from, clash);
    if (is_explained_by(clash.to, clash) || at_start) return;
    const Item* from = clash.from == none ? nullptr : subject_.item(clash.from);
    const Item* to = subject_.item(clash.to);
    // Light from a source adds nothing to a fault that is known.
    const Key from_anywhere{nullptr, to, clash.medium, clash.expected};
    if (clash.evidence == Evidence::lit && faulted_.count(from_anywhere) > 0) return;
    if (clash.evidence == Evidence::broad) faulted_.insert(from_anywhere);
    const Key key{from, to, clash.medium, clash.expected};
    const Key reverse{to, from, clash.expected, clash.medium};
    const bool reversed = indices_.count(key) == 0 && indices_.count(reverse) > 0;
    const auto [entry, added] = indices_.try_emplace(reversed ? reverse : key, groups_.size());
    if (added) groups_.push_back({clash});
    Group& group = groups_[entry->second];
    const bool by_chance = clash.evidence == Evidence::lit && ++group.lit < telling_rays;
    if (!by_chance && clash.evidence > group.evidence && group.evidence < Evidence::broad) {
      group.example = clash;
      group.evidence = clash.evidence;
    }
    group.copies.insert(reversed ? clash.from : clash.to);
  }

  /// A source in an opaque medium shows that the mesh around it is not meant to be inside out.
  void add(const Emitter& emitter) {
    const PointLocation& at = emitter.location;
    const std::uint32_t around = scene_.nesting.volumes[at.volume].solid;
    if (around == none) return;
    const Colours colours = subject_.palette.of(*emitter.source);
    const double size = norm(scene_.body(around).bounds().size());
    if (subject_.palette.least_loss(at.medium, colours) * size < opaque_depth) return;
    for (auto [i, end] = flaws_by_item_.equal_range(subject_.item(around)); i != end; ++i) {
      Finding& finding = flaws_[i->second].finding;
      if (finding.kind == Kind::inside_out) finding.severity = Severity::fault;
    }
  }

  void report(Findings& findings) const {
    for (const Flaw& flaw : flaws_) findings.push_back(flaw.finding);
    for (const Group& group : groups_) findings.push_back(describe(group));
  }

 private:
  using Key = std::tuple<const Item*, const Item*, std::uint32_t, std::uint32_t>;

  struct Group {
    Clash example;
    Evidence evidence = Evidence::narrow;
    int lit = 0;
    std::set<std::uint32_t> copies{};
  };

  /// Whether the clash is between this solid's own two media.
  bool swaps(std::uint32_t placed, const Clash& clash) const {
    if (placed == none || !subject_.parts_media(placed)) return false;
    const Solid& solid = scene_.solid(placed);
    return std::minmax(solid.inside, *solid.outside) == std::minmax(clash.medium, clash.expected);
  }

  bool is_explained_by(std::uint32_t placed, const Clash& clash) {
    if (placed == none) return false;
    if (subject_.patched.count(scene_.solid(placed).shape) > 0) return true;
    if (!swaps(placed, clash)) return false;
    const auto [first, last] = flaws_by_item_.equal_range(subject_.item(placed));
    for (auto i = first; i != last; ++i) {
      Finding& finding = flaws_[i->second].finding;
      const Evidence enough = finding.kind == Kind::inside_out ? Evidence::dark : Evidence::lit;
      if (clash.evidence >= enough) finding.severity = Severity::fault;
    }
    return first != last;
  }

  std::string remedy(const Clash& clash) const {
    const std::string sides = R"("inside" and "outside")";
    if (clash.from != none && subject_.item(clash.from) == subject_.item(clash.to)) {
      return "Look for copies or bodies that cross each other, and for normals that face the wrong "
             "way.";
    }
    std::string suspects;
    for (const std::uint32_t placed : {clash.to, clash.from}) {
      if (!swaps(placed, clash)) continue;
      suspects += (suspects.empty() ? "" : " or ") + in_quotes(scene_.solid(placed).name);
    }
    return (suspects.empty()
                ? "Correct the " + sides + " that are wrong"
                : "If the normals of " + suspects + " point the wrong way, swap its " + sides) +
           R"(; if the two cross, move them apart. A closed mesh needs no "outside".)";
  }

  Finding describe(const Group& group) const {
    const Clash& clash = group.example;
    const bool narrow = group.evidence == Evidence::narrow;
    Finding finding{fault_if(group.evidence >= Evidence::broad), Kind::contradiction, "",
                    "has " + subject_.medium_name(clash.expected) +
                        " on one side, but a ray from " +
                        (clash.from != none                ? scene_.expansion.label(clash.from)
                         : clash.evidence == Evidence::lit ? "a source"
                                                           : "the world") +
                        " arrives there in " + subject_.medium_name(clash.medium) +
                        (narrow ? "; rays beside it do not, so the cause is a sliver or a crack"
                         : group.evidence == Evidence::dark ? "; no light gets there"
                                                            : "; light that does so is lost"),
                    narrow ? "Mend the meshes along that ray, if a run loses too many photons."
                           : remedy(clash)};
    if (clash.from != none) finding.solids.push_back(scene_.solid(clash.from).name);
    finding.count = group.copies.size();
    return about(scene_.expansion, clash.to, clash.position, finding);
  }

  const Subject& subject_;
  const SceneData& scene_;
  std::vector<Flaw> flaws_;
  std::multimap<const Item*, std::size_t> flaws_by_item_;
  std::vector<Group> groups_;
  std::map<Key, std::size_t> indices_;
  std::set<Key> faulted_;
};

/// The volumes whose wall may be met by a sheet between two media.
std::set<std::uint32_t> divided_volumes(const Subject& subject) {
  const SceneData& scene = subject.scene;
  std::set<std::uint32_t> divided;
  for (std::uint32_t volume = 1; volume < scene.nesting.volumes.size(); ++volume) {
    const std::uint32_t wall = scene.nesting.volumes[volume].solid;
    if (!scene.solid(wall).surface) continue;
    const Transform to_wall = inverse(scene.expansion.to_world(wall));
    const auto meets_wall = [&](std::uint32_t placed) {
      if (scene.tables.sides[placed].volume != none || !subject.parts_media(placed)) return false;
      const Bounds& box = scene.body(placed).bounds();
      return !scene.body(wall).clear_of(box.padded(hairline * norm(box.size())),
                                        to_wall * scene.expansion.to_world(placed));
    };
    const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
    if (std::any_of(contents.begin(), contents.end(), meets_wall)) divided.insert(volume);
  }
  return divided;
}

/// Sheets may divide what an opaque wall holds, as a liquid's surface does. The wall's `inside`
/// then fits only one part, but no light comes through the wall to take it.
bool starts_at_opaque_wall(const Subject& subject, const Flight& flight) {
  if (flight.start.solid == none) return false;
  const Solid& wall = subject.scene.solid(flight.start.solid);
  return !wall.outside && wall.surface && subject.palette.transmitted(*wall.surface).none();
}

/// Whether the flight's neighbours, a hairline away, end in the same clash.
bool is_broad(const Subject& subject, const Flight& flight, Tracer& tracer) {
  const auto size = [&](std::uint32_t placed) {
    return placed == none ? HUGE_VAL : norm(subject.scene.body(placed).bounds().size());
  };
  const double shift = hairline * std::min(size(flight.start.solid), size(flight.crossing.solid));
  int repeats = 0;
  for (int i = 0; i < 8; ++i) {
    bool repeated = false;
    const Vec3d aside = cast<double>(normalized(cross(flight.direction, tracer.any_direction())));
    tracer.cross_world(fma(shift, aside, flight.at(flight.length)), flight.direction,
                       [&](const Flight& other) {
                         repeated = repeated || (other.expected == flight.expected &&
                                                 other.start.solid == flight.start.solid &&
                                                 other.crossing.solid == flight.crossing.solid);
                       });
    repeats += repeated ? 1 : 0;
  }
  return repeats >= 5;
}

void fire_lines(const Subject& subject, const Reach& reach, Ledger& ledger) {
  Tracer tracer(subject.scene);
  std::set<std::pair<const Item*, const Item*>> broad;
  const std::set<std::uint32_t> divided = divided_volumes(subject);
  const auto visit = [&](const Flight& flight) {
    if (!flight.clashes()) return;
    const Place& start = flight.start;
    if (divided.count(start.volume) > 0 && starts_at_opaque_wall(subject, flight)) return;
    const std::pair items(start.solid == none ? nullptr : subject.item(start.solid),
                          subject.item(flight.crossing.solid));
    if (broad.count(items) == 0 && is_broad(subject, flight, tracer)) broad.insert(items);
    const Colours& colours = reach.in_volume[start.volume];
    const bool dark =
        !subject.emitters.empty() &&
        (colours.none() ||
         subject.palette.least_loss(start.medium, colours) * flight.length > opaque_depth);
    ledger.add({start.solid, flight.crossing.solid, start.medium, flight.expected,
                flight.at(flight.length),
                broad.count(items) == 0 ? Evidence::narrow
                : dark                  ? Evidence::dark
                                        : Evidence::broad});
  };
  std::vector<const Copies*> targets;
  targets.reserve(subject.items.size());
  for (const Copies& copies : subject.items) targets.push_back(&copies);
  for (std::uint64_t turn = 0;
       !targets.empty() && (turn < certain_lines || tracer.flights() < most_flights); ++turn) {
    for (const Copies* copies : targets) {
      const Vec3d point = tracer.point_on((*copies)[scattered(turn, copies->size())], turn);
      tracer.cross_world(point, tracer.any_direction(), visit);
    }
    const auto is_done = [&](const Copies* copies) {
      const std::uint64_t facets = subject.scene.body(copies->front()).facets().size();
      return turn >= std::max({least_lines, 2 * facets, 2 * std::uint64_t{copies->size()}});
    };
    targets.erase(std::remove_if(targets.begin(), targets.end(), is_done), targets.end());
  }
}

}  // namespace

void check_sides(const Subject& subject, const Reach& reach, const Paths& paths,
                 std::vector<Flaw> flaws, Findings& findings) {
  const auto declares = [&](const Copies& copies) {
    return subject.scene.solid(copies[0]).outside.has_value();
  };
  if (std::none_of(subject.items.begin(), subject.items.end(), declares)) return;
  Ledger ledger(subject, std::move(flaws));
  fire_lines(subject, reach, ledger);
  for (const Clash& clash : paths.clashes) ledger.add(clash);
  for (const Emitter& emitter : subject.emitters) ledger.add(emitter);
  ledger.report(findings);
}

}  // namespace aktis::check
