// Holds Aktis's navigation to Geant4's, in random geometries. AKTIS_TEST_GEOMETRIES sets their
// number, and AKTIS_TEST_FIRST_GEOMETRY the first seed. docs/methods/validation.md has the method.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "io/config/config.hpp"
#include "io/gdml/geant4_messages.hpp"
#include "tests/unit/io/gdml/navigation/random_geometry.hpp"
#include "tests/unit/io/gdml/navigation/reference.hpp"

namespace aktis::gdml_test {
namespace {

std::uint64_t number_from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<std::uint64_t>(std::stod(text)) : otherwise;
}

/// The same solids as items, whose nesting set-up must derive.
Detector as_items(const SceneData& scene) {
  Detector detector = scene.detector;
  detector.tree.reset();
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    detector.items.push_back({std::to_string(i), scene.solid(i), {scene.expansion.to_world(i)}});
  }
  return detector;
}

/// Whether a photon may be in the volume of `solid`, where solids overlap. It must be in that solid
/// and in none of its daughters or, among items, in no smaller one.
bool may_be_in(const SceneData& scene, std::uint32_t solid, const Vec3d& point) {
  const Nesting::SolidInfo& own = scene.nesting.solids[solid];
  for (std::uint32_t i = 0; i < scene.nesting.solids.size(); ++i) {
    const Nesting::SolidInfo& other = scene.nesting.solids[i];
    const bool wins = scene.detector.tree ? other.mother == own.volume : other.volume > own.volume;
    if ((wins || i == solid) &&
        scene.body(i).side(scene.expansion.to_world(i).to_local(point),
                           4 * scene.least_tolerance) == (wins ? Side::inside : Side::outside)) {
      return false;
    }
  }
  return true;
}

bool keeps_to_its_volumes(const SceneData& scene, const Track& track) {
  const std::vector<double> points = track.midpoints(track);
  return !track.lost && std::all_of(points.begin(), points.end(), [&](double distance) {
    return may_be_in(scene, track.solid_at(distance), track.at(distance));
  });
}

struct Figures {
  std::uint64_t rays = 0, crossings = 0, disputed_rays = 0, edge_rays = 0, overlaps = 0;
  double distance = 0, angle = 0;  ///< the largest differences that count as agreement
};

class Comparison {
 public:
  Comparison(RandomGeometry& geometry, Geant4Reference& geant4, Scene& scene, Figures& figures)
      : geometry_(geometry),
        rng_(geometry.random.rng),
        geant4_(geant4),
        scene_(scene),
        figures_(figures) {}

  void run() {
    // A ray goes on from one of its crossings as a photon may, on either side of the face.
    for (int i = 0; i < 8; ++i) {
      Track track = follow(scene_, aimed_ray(), 0);
      for (int turn = 0; turn < 3 && compare(track); ++turn) {
        track = track.resolved(reach_);
        if (track.crossings.size() < 2) break;
        const auto index = rng_.below(static_cast<int>(track.crossings.size()) - 1);
        const Crossing& at = track.crossings[index];
        const Vec3d direction = normalized(rng_.within(1));
        const bool back = dot(direction, at.normal) > 0;
        track = follow(scene_, {back ? at.before : at.after, cast<float>(direction)},
                       back ? track.solid_before(index) : at.solid);
      }
    }
    approach_edge();
    // Set-up may refuse thin copies that overlap, as if their positions were in metres.
    if (!scene_.detector().tree || !geometry_.has_copies) push_into_neighbour();
  }

 private:
  /// It passes `target` at a distance from 1 um to 20 mm.
  Ray aimed_ray() {
    const Vec3d direction = normalized(rng_.within(1));
    const double miss = rng_.below(4) == 0 ? std::pow(10, rng_.between(-3, 1)) : 12;
    return {fma(-RandomGeometry::radius, direction, geometry_.target + rng_.within(miss)),
            cast<float>(direction)};
  }

  bool volumes_hold(const Track& ours, const Track& theirs) {
    const std::vector<double> points = ours.midpoints(theirs);
    return !ours.lost && std::none_of(points.begin(), points.end(), [&](double distance) {
      return geant4_.rules_out(ours.solid_at(distance), ours.at(distance), reach_);
    });
  }

  bool has_match(const Track& ours, std::size_t i, const Track& theirs) {
    const Crossing& a = ours.crossings[i];
    for (std::size_t k = 0; k < theirs.crossings.size(); ++k) {
      const Crossing& b = theirs.crossings[k];
      const double apart = std::abs((a.distance - b.distance) * dot(a.normal, ours.direction()));
      const double angle = a.solid == none ? 0 : norm(a.normal - b.normal);
      if (a.solid == b.solid && ours.solid_before(i) == theirs.solid_before(k) &&
          apart <= distance_limit && angle <= angle_limit) {
        figures_.distance = std::max(figures_.distance, apart);
        figures_.angle = std::max(figures_.angle, angle);
        return true;
      }
    }
    return false;
  }

  /// Where Geant4's steps differ, its Inside() must confirm our crossings, and the volumes between
  /// all crossings of either.
  bool compare(const Track& track) {
    const Track ours = track.resolved(reach_);
    const Track theirs = geant4_.follow(ours.ray, ours.solid).resolved(reach_);
    bool agree = !ours.lost && ours.crossings.size() == theirs.crossings.size();
    // A layer thinner than the contact tolerance would reflect light where solids touch.
    bool right = track.resolved(scene_.data().least_tolerance / 2).crossings.size() ==
                 track.crossings.size();
    for (std::size_t i = 0; i < ours.crossings.size(); ++i) {
      if (has_match(ours, i, theirs)) continue;
      agree = false;
      right = right && geant4_.confirms(ours, i, reach_);
    }
    right = right && (agree || volumes_hold(ours, theirs));
    ++figures_.rays;
    figures_.crossings += ours.crossings.size();
    figures_.disputed_rays += agree ? 0 : 1;
    EXPECT_TRUE(right) << "Aktis " << track.text() << "Geant4 " << theirs.text();
    return right;
  }

  /// Bisects between two parallel rays that meet different volumes, down to the rounding.
  void approach_edge() {
    const auto differ = [](const Track& a, const Track& b) {
      return !std::equal(a.crossings.begin(), a.crossings.end(), b.crossings.begin(),
                         b.crossings.end(), [](auto& p, auto& q) { return p.solid == q.solid; });
    };
    Track one = follow(scene_, aimed_ray(), 0), other = one;
    for (int i = 0; i < 8 && !differ(one, other); ++i) {
      other = follow(scene_, {one.ray.origin + rng_.within(10), one.ray.direction}, 0);
    }
    for (int i = 0; i < 42 && differ(one, other); ++i, ++figures_.edge_rays) {
      Track middle =
          follow(scene_, {0.5 * (one.ray.origin + other.ray.origin), one.ray.direction}, 0);
      ASSERT_TRUE(volumes_hold(middle, middle)) << "near an edge: " << middle.text();
      (differ(one, middle) ? other : one) = std::move(middle);
    }
  }

  bool lies_in(std::uint32_t inner, std::uint32_t outer) const {
    const Nesting& nesting = scene_.data().nesting;
    while (inner != outer && inner != none)
      inner = nesting.volumes[nesting.solids[inner].mother].solid;
    return inner == outer;
  }

  /// Finds where a solid touches, or nearly touches, a sibling or its mother's surface.
  void push_into_neighbour() {
    const SceneData& data = scene_.data();
    for (int i = 0; i < 8; ++i) {
      const Vec3d start = fma(-RandomGeometry::radius, geometry_.axis, geometry_.target);
      const Track track =
          follow(scene_, i == 0 ? Ray{start, cast<float>(geometry_.axis)} : aimed_ray(), 0);
      for (std::size_t k = 1; k + 1 < track.crossings.size(); ++k) {
        const Crossing& exit = track.crossings[k];
        const std::uint32_t solid = track.solid_before(k);
        if (solid == 0 || lies_in(exit.solid, solid)) continue;
        double gap = 0;
        if (data.nesting.solids[exit.solid].volume == data.nesting.solids[solid].mother) {
          const Track across = follow(scene_, {exit.after, cast<float>(-exit.normal)}, exit.solid);
          if (across.lost) continue;
          const Crossing& next = across.crossings.front();
          gap = next.distance;
          if (gap > 0.01 || lies_in(next.solid, solid) || dot(next.normal, exit.normal) < 0.9)
            continue;
        }
        const double depth = 100 * data.least_tolerance * (data.detector.tree ? 10 : 1);
        expect_overlap(solid, -(gap + depth) * exit.normal, true);
        expect_overlap(solid, rng_.within(3), false);
        return;
      }
    }
  }

  /// Moves a solid. Set-up must find the overlap, and rays must keep to volumes that hold them.
  void expect_overlap(std::uint32_t solid, const Vec3d& shift, bool is_certain) {
    const SceneData& data = scene_.data();
    SCOPED_TRACE(fmt::format("solid {} moved by {} mm", solid, norm(shift)));
    Move move{solid, 0, Transform{{}, shift} * data.expansion.to_world(solid)};
    if (const auto& tree = data.detector.tree) {
      const VolumeOrigin& origin = data.expansion.origins[solid];
      const Vec3d local =
          unrotate(volume_to_world(*tree, data.expansion, origin.mother).rotation, shift);
      move = {origin.physical, origin.copy, Transform{{}, local} * origin.in(*tree).placement};
    }
    Warnings warnings;
    scene_.move({move}, warnings);
    const std::vector<Overlap>& found = data.nesting.overlaps;
    ASSERT_TRUE(!is_certain || std::any_of(found.begin(), found.end(), [&](const Overlap& o) {
      return o.smaller == solid || o.larger == solid;
    }));
    figures_.overlaps += is_certain ? 1 : 0;
    for (int i = 0; i < 8; ++i) {
      const Track track = follow(scene_, aimed_ray(), 0);
      ASSERT_TRUE(keeps_to_its_volumes(data, track)) << track.text();
    }
  }

  RandomGeometry& geometry_;
  test::Rng& rng_;
  Geant4Reference& geant4_;
  Scene& scene_;
  Figures& figures_;
  /// Neither program resolves less than this. Items have a larger contact tolerance than volumes.
  double reach_ = Geant4Reference::resolution + 2 * scene_.data().least_tolerance;
};

void compare_geometry(std::uint64_t seed, Figures& of_volumes, Figures& of_items) {
  const Geant4Messages messages("a random geometry");
  RandomGeometry geometry(seed);
  Warnings warnings;
  Conversion conversion = convert_volumes(*geometry.world, {}, warnings);
  // Only solids that light can reach get face-neighbour maps.
  for (Material& material : conversion.detector.materials) material.has_index = true;
  Scene volumes(conversion.detector, {}, warnings);
  Scene items(as_items(volumes.data()), {}, warnings);
  Geant4Reference geant4(*geometry.world, conversion, volumes);
  for (Scene* scene : {&volumes, &items}) {
    SCOPED_TRACE(scene == &items ? "as items" : "as volumes");
    const std::vector<Overlap>& overlaps = scene->data().nesting.overlaps;
    for (const Overlap& o : overlaps) {
      // Among items, a daughter that fills her mother cannot be told from her.
      EXPECT_TRUE(o.identical && scene == &items)
          << o.smaller << " " << o.verb() << " " << o.larger << " at " << position_text(o.where);
    }
    if (overlaps.empty()) {
      Comparison(geometry, geant4, *scene, scene == &items ? of_items : of_volumes).run();
    }
  }
}

TEST(RandomGeometries, AreNavigatedAsInGeant4) {
  const std::uint64_t first = number_from_environment("AKTIS_TEST_FIRST_GEOMETRY", 0);
  const std::uint64_t count = number_from_environment("AKTIS_TEST_GEOMETRIES", 64);
  Figures of_volumes, of_items;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    SCOPED_TRACE(fmt::format("geometry {}", seed));
    EXPECT_NO_THROW(compare_geometry(seed, of_volumes, of_items));
  }
  for (const Figures* f : {&of_volumes, &of_items}) {
    fmt::print(
        "as {}: {} rays with {} crossings, which agree within {:.1e} mm and {:.1e} rad but for {} "
        "rays; {} rays near edges; {} shallow overlaps\n",
        f == &of_items ? "items" : "volumes", f->rays, f->crossings, f->distance, f->angle,
        f->disputed_rays, f->edge_rays, f->overlaps);
  }
}

TEST(BentFibre, KeepsItsLayersWhereItPassesOutOfATile) {
  Warnings warnings;
  Detector detector =
      read_config(AKTIS_SOURCE_DIR "/examples/fibre_tile/config.json", {}, warnings).detector;
  const auto room = static_cast<std::uint32_t>(detector.shapes.size());
  detector.shapes.emplace_back(Box{{900, 900, 900}});
  detector.items.insert(detector.items.begin(), {"room", Solid{"room", room, 0, {}, {}}});
  const Scene scene(std::move(detector), {}, warnings);
  EXPECT_EQ(warnings, Warnings{});
  // Where the fibre leaves the groove and the wrapping, is bent, and ends.
  const Vec3d places[] = {
      {-30, -50, 3.7}, {-30, -60, 3.7}, {30, 10, 3.7}, {0, 40, 3.7}, {30, -60, 3.7}};
  test::Rng rng(1);
  std::set<std::uint32_t> entered;
  for (int i = 0; i < 1000; ++i) {
    const Vec3d direction = normalized(rng.within(1));
    const Track track = follow(
        scene, {fma(-200.0, direction, places[i % 5] + rng.within(0.6)), cast<float>(direction)},
        0);
    ASSERT_TRUE(keeps_to_its_volumes(scene.data(), track)) << track.text();
    for (const Crossing& crossing : track.crossings) entered.insert(crossing.solid);
  }
  EXPECT_EQ(entered.size(), scene.statistics().placed_solids + 1);
}

}  // namespace
}  // namespace aktis::gdml_test
