// Finds contradictions between the media of faces. Along any line, the medium that one face leads
// into must be the one that the next expects.
#include <fmt/format.h>

#include <tuple>

#include "geometry/check/context.hpp"
#include "geometry/check/ray_tracer.hpp"

namespace aktis::check {
namespace {

constexpr std::uint64_t min_lines = 2000;      // for each item, while there is work to spare
constexpr std::uint64_t guaranteed_lines = 4;  // for each item, whatever the work
constexpr std::uint64_t max_segments = 1'000'000;

using Strength = MediumMismatch::Strength;

/// Fewer rays from the sources than this may have gone through a negligible crack by chance.
constexpr int min_lit_rays = 10;

/// Groups mismatches by their cause: a known defect of a sheet, or else a pair of items and media.
class MismatchGroups {
 public:
  MismatchGroups(const CheckContext& context, std::vector<SheetDefect> defects)
      : context_(context), scene_(context.scene), defects_(std::move(defects)) {
    for (std::size_t i = 0; i < defects_.size(); ++i) {
      defects_by_item_.emplace(context.item(defects_[i].placed), i);
    }
  }

  void add(const MediumMismatch& mismatch) {
    const bool at_start = is_explained_by(mismatch.from, mismatch);
    if (is_explained_by(mismatch.to, mismatch) || at_start) return;
    const Item* from = mismatch.from == none ? nullptr : context_.item(mismatch.from);
    const Item* to = context_.item(mismatch.to);
    // A sheet that lies partly in the wrong medium is met there by rays from any solid.
    Strength& by_crossing = crossed_[{to, mismatch.medium}];
    if (mismatch.crosses) {
      by_crossing = std::max(by_crossing, mismatch.strength);
    } else if (by_crossing >= std::clamp(mismatch.strength, Strength::dark, Strength::broad)) {
      return;
    }
    // Light from a source adds nothing to a fault that is known.
    const Key from_anywhere{nullptr, to, mismatch.medium, mismatch.expected};
    if (mismatch.strength == Strength::lit && faulted_.count(from_anywhere) > 0) return;
    if (mismatch.strength == Strength::broad) faulted_.insert(from_anywhere);
    const Key key{from, to, mismatch.medium, mismatch.expected};
    const Key reverse{to, from, mismatch.expected, mismatch.medium};
    const bool reversed = indices_.count(key) == 0 && indices_.count(reverse) > 0;
    const auto [entry, added] = indices_.try_emplace(reversed ? reverse : key, groups_.size());
    if (added) groups_.push_back({mismatch});
    Group& group = groups_[entry->second];
    const bool by_chance = mismatch.strength == Strength::lit && ++group.lit < min_lit_rays;
    if (!by_chance && mismatch.strength > group.strength && group.strength < Strength::broad) {
      group.example = mismatch;
      group.strength = mismatch.strength;
    }
    group.copies.insert(reversed ? mismatch.from : mismatch.to);
  }

  /// A source in an opaque medium shows that the sheet around it is not meant to be inside out.
  void add(const LocatedSource& located) {
    const PointLocation& at = located.location;
    const Nesting::VolumeInfo& volume = scene_.nesting.volumes[at.volume];
    const double loss = context_.grid.least_loss(at.medium, context_.grid.of(*located.source));
    const auto blame = [&](std::uint32_t around) {
      if (loss * scene_.body(around).bounds().diagonal() < opaque_depth) return;
      for (auto [i, end] = defects_by_item_.equal_range(context_.item(around)); i != end; ++i) {
        Finding& finding = defects_[i->second].finding;
        if (finding.kind == Kind::inside_out) finding.severity = Severity::fault;
      }
    };
    if (volume.solid != none) blame(volume.solid);
    if (defects_.empty()) return;
    // An exact sheet has no volume of its own, even if it is closed.
    for (const std::uint32_t placed : volume.contents) {
      const Vec3d local = scene_.expansion.to_world(placed).to_local(at.position);
      if (context_.exact_sheet(placed) && scene_.body(placed).side(local, 0) == Side::inside) {
        blame(placed);
      }
    }
  }

  void report(Findings& findings) const {
    for (const SheetDefect& defect : defects_) findings.push_back(defect.finding);
    for (const Group& group : groups_) findings.push_back(describe(group));
  }

 private:
  using Key = std::tuple<const Item*, const Item*, std::uint32_t, std::uint32_t>;

  struct Group {
    MediumMismatch example;
    Strength strength = Strength::narrow;
    int lit = 0;
    std::set<std::uint32_t> copies{};
  };

  /// Whether the mismatch is between this solid's own two media.
  bool swaps(std::uint32_t placed, const MediumMismatch& mismatch) const {
    return context_.swaps(placed, mismatch.medium, mismatch.expected);
  }

  bool is_explained_by(std::uint32_t placed, const MediumMismatch& mismatch) {
    if (placed == none) return false;
    if (context_.patched.count(scene_.solid(placed).shape) > 0) return true;
    if (!swaps(placed, mismatch)) return false;
    const auto [first, last] = defects_by_item_.equal_range(context_.item(placed));
    for (auto i = first; i != last; ++i) {
      Finding& finding = defects_[i->second].finding;
      const Strength enough = finding.kind == Kind::inside_out ? Strength::dark : Strength::lit;
      if (mismatch.strength >= enough) finding.severity = Severity::fault;
    }
    return first != last;
  }

  std::string remedy(const MediumMismatch& mismatch) const {
    if (mismatch.crosses) {
      return "A sheet may lie only in the media that it names. End it on that surface, move it "
             R"(clear, or correct its "inside" and "outside". A closed shape needs no "outside".)";
    }
    if (mismatch.from != none && context_.item(mismatch.from) == context_.item(mismatch.to)) {
      return "Look for copies or bodies that cross each other, and for normals that face the wrong "
             "way.";
    }
    std::string suspects;
    for (const std::uint32_t placed : {mismatch.to, mismatch.from}) {
      if (!swaps(placed, mismatch)) continue;
      suspects += (suspects.empty() ? "" : " or ") + quote(scene_.solid(placed).name);
    }
    return fmt::format(
        R"({}; if the two cross, move them apart. A closed mesh needs no "outside".)",
        suspects.empty()
            ? R"(Correct the "inside" and "outside" that are wrong)"
            : fmt::format(
                  R"(If the normals of {} point the wrong way, swap its "inside" and "outside")",
                  suspects));
  }

  Finding describe(const Group& group) const {
    const MediumMismatch& mismatch = group.example;
    const bool narrow = group.strength == Strength::narrow;
    const std::string origin = mismatch.from != none ? scene_.expansion.label(mismatch.from)
                               : mismatch.strength == Strength::lit ? "a source"
                                                                    : "the world";
    const char* effect = narrow ? "rays beside it do not, so the cause is a sliver or a crack"
                         : group.strength == Strength::dark ? "no light gets there"
                                                            : "light that does so is lost";
    const std::string cause = mismatch.crosses
                                  ? fmt::format("it crosses the surface of {}, and a ray", origin)
                                  : "a ray from " + origin;
    Finding finding{fault_if(group.strength >= Strength::broad), Kind::contradiction,
                    fmt::format("has {} on one side, but {} arrives there in {}; {}",
                                context_.medium_name(mismatch.expected), cause,
                                context_.medium_name(mismatch.medium), effect),
                    narrow ? "Mend the shapes along that ray, if a run loses too many photons."
                           : remedy(mismatch)};
    if (mismatch.from != none) finding.solids.push_back(scene_.solid(mismatch.from).name);
    finding.count = group.copies.size();
    return finding_about(scene_.expansion, mismatch.to, mismatch.position, finding);
  }

  const CheckContext& context_;
  const SceneData& scene_;
  std::vector<SheetDefect> defects_;
  std::multimap<const Item*, std::size_t> defects_by_item_;
  std::vector<Group> groups_;
  std::map<Key, std::size_t> indices_;
  std::set<Key> faulted_;
  /// By sheet and wrong medium: the strongest mismatch that a crossing causes, or else `narrow`.
  std::map<std::pair<const Item*, std::uint32_t>, Strength> crossed_;
};

/// The volumes whose wall may be met by a sheet between two media.
std::set<std::uint32_t> divided_volumes(const CheckContext& context) {
  const SceneData& scene = context.scene;
  std::set<std::uint32_t> divided;
  for (std::uint32_t volume = 1; volume < scene.nesting.volumes.size(); ++volume) {
    const std::uint32_t wall = scene.nesting.volumes[volume].solid;
    if (!scene.solid(wall).surface) continue;
    const Transform to_wall = inverse(scene.expansion.to_world(wall));
    const auto meets_wall = [&](std::uint32_t placed) {
      if (scene.tables.sides[placed].volume != none || !context.divides_media(placed)) return false;
      const Bounds& box = scene.body(placed).bounds();
      return !scene.body(wall).clear_of(box.padded(negligible_size * norm(box.size())),
                                        to_wall * scene.expansion.to_world(placed));
    };
    const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
    if (std::any_of(contents.begin(), contents.end(), meets_wall)) divided.insert(volume);
  }
  return divided;
}

/// Whether parallel rays, a negligible distance to the side, end in the same mismatch.
bool is_broad(const CheckContext& context, const TracedSegment& segment, RayTracer& tracer) {
  const auto size = [&](std::uint32_t placed) {
    return placed == none ? HUGE_VAL : norm(context.scene.body(placed).bounds().size());
  };
  const double shift =
      negligible_size * std::min(size(segment.start.solid), size(segment.crossing.solid));
  int repeats = 0;
  for (int i = 0; i < 8; ++i) {
    bool repeated = false;
    const Vec3d aside =
        cast<double>(normalized(cross(segment.direction, tracer.random_direction())));
    tracer.cross_world(fma(shift, aside, segment.at(segment.length)), segment.direction,
                       [&](const TracedSegment& other) {
                         repeated = repeated || (other.expected == segment.expected &&
                                                 other.start.solid == segment.start.solid &&
                                                 other.crossing.solid == segment.crossing.solid);
                       });
    repeats += repeated ? 1 : 0;
  }
  return repeats >= 5;
}

void trace_lines(const CheckContext& context, const Reachability& reach, MismatchGroups& groups) {
  RayTracer tracer(context.scene);
  std::set<std::pair<const Item*, const Item*>> broad;
  const std::set<std::uint32_t> divided = divided_volumes(context);
  const auto visit = [&](const TracedSegment& segment) {
    if (!segment.is_mismatch()) return;
    const RayState& start = segment.start;
    if (divided.count(start.volume) > 0 && context.is_opaque_wall(start.solid)) return;
    const std::pair items(start.solid == none ? nullptr : context.item(start.solid),
                          context.item(segment.crossing.solid));
    if (broad.count(items) == 0 && is_broad(context, segment, tracer)) broad.insert(items);
    const bool dark = is_dark(context, reach, start.volume, start.medium, segment.length);
    groups.add({start.solid, segment.crossing.solid, start.medium, segment.expected,
                segment.at(segment.length),
                broad.count(items) == 0 ? Strength::narrow
                : dark                  ? Strength::dark
                                        : Strength::broad});
  };
  std::vector<const Copies*> targets;
  targets.reserve(context.items.size());
  for (const Copies& copies : context.items) targets.push_back(&copies);
  for (std::uint64_t turn = 0;
       !targets.empty() && (turn < guaranteed_lines || tracer.segments() < max_segments); ++turn) {
    for (const Copies* copies : targets) {
      const Vec3d point = tracer.point_on((*copies)[permuted_index(turn, copies->size())], turn);
      tracer.cross_world(point, tracer.random_direction(), visit);
    }
    const auto is_done = [&](const Copies* copies) {
      const std::uint64_t faces = context.scene.body(copies->front()).leaves().leaves();
      return turn >= std::max({min_lines, 2 * faces, 2 * std::uint64_t{copies->size()}});
    };
    targets.erase(std::remove_if(targets.begin(), targets.end(), is_done), targets.end());
  }
}

}  // namespace

void check_media(const CheckContext& context, const Reachability& reach, const LightPaths& paths,
                 std::vector<SheetDefect> defects, Findings& findings) {
  const auto declares = [&](const Copies& copies) {
    return context.scene.solid(copies[0]).outside.has_value();
  };
  if (std::none_of(context.items.begin(), context.items.end(), declares)) return;
  MismatchGroups groups(context, std::move(defects));
  for (const MediumMismatch& mismatch : find_sheet_crossings(context, reach)) groups.add(mismatch);
  trace_lines(context, reach, groups);
  for (const MediumMismatch& mismatch : paths.mismatches) groups.add(mismatch);
  for (const LocatedSource& located : context.point_sources) groups.add(located);
  groups.report(findings);
}

}  // namespace aktis::check
