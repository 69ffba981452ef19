#include "io/config/geometry/moves.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/assert.hpp"
#include "io/config/geometry/copies.hpp"

namespace aktis::config {
namespace {

using Json = nlohmann::json;

/// A matrix that was printed with six digits is still meant as a rotation.
constexpr double most_matrix_error = 1e-5;

Rotation<double> read_matrix(const Node& matrix) {
  const std::vector<Node> rows = matrix.list(3, "three rows of three numbers");
  const Range entry{-2, 2};
  const Rotation<double> rotation = orthonormalized_if_close(
      {rows[0].vector(entry), rows[1].vector(entry), rows[2].vector(entry)});
  if (orthonormality_error(rotation) > most_matrix_error) {
    matrix.fail("is not a rotation within " + format_number(most_matrix_error));
  }
  return rotation;
}

Transform& placement_of(Transform& copy) { return copy; }
Transform& placement_of(PhysicalVolume::Copy& copy) { return copy.placement; }

/// Applies a list of moves to the copies of an item or a physical volume.
template <class Copy>
void apply_list(const Node& list, std::vector<Copy>& copies) {
  std::set<std::uint64_t> moved;
  for (const Node& move : list.list()) {
    move.allow({"copy", "position", "rotation"});
    const std::uint64_t copy = move.at("copy").count(0, limits::placed_solids);
    if (copy >= copies.size()) {
      move.at("copy").fail("copies count from 0, and their number is {}", copies.size());
    }
    if (!moved.insert(copy).second) move.at("copy").fail("this copy is moved twice");
    placement_of(copies[copy]) = read_transform(move, placement_of(copies[copy]));
  }
}

std::vector<std::string> item_names(const Detector& detector, const Node& geometry) {
  std::vector<std::string> names;
  if (detector.tree) {
    for (const PhysicalVolume& volume : detector.tree->physical) names.push_back(volume.name);
  }
  const auto listed = geometry.find("items");
  const std::vector<Node> nodes = listed ? listed->list() : std::vector<Node>{};
  for (std::size_t i = 0; i < detector.items.size(); ++i) {
    const auto& content = detector.items[i].content;
    if (i < nodes.size() && nodes[i].find("name")) {
      names.push_back(nodes[i].at("name").name());
    } else if (const auto* use = std::get_if<PartUse>(&content)) {
      names.push_back(detector.parts[use->part].name);
    } else {
      names.push_back(std::get<Solid>(content).name);
    }
  }
  return names;
}

std::uint32_t index_of(const std::string& name, const std::vector<std::string>& names,
                       const Detector& detector) {
  const std::string kind = detector.tree ? "physical volume" : "item";
  const auto count = std::count(names.begin(), names.end(), name);
  if (count == 0) {
    const std::set<std::string_view> known(names.begin(), names.end());
    throw InputError("", unknown_word(kind, name, {known.begin(), known.end()}));
  }
  if (count > 1) {
    fail_at("", "{} are named {}; give the one to move a name of its own", counted(count, kind),
            quote(name));
  }
  return static_cast<std::uint32_t>(std::find(names.begin(), names.end(), name) - names.begin());
}

Json json_of(const Vec3d& v) { return {v.x, v.y, v.z}; }

/// The keys of a config in which `placement` differs from `old`.
Json differences(const Transform& placement, const Transform& old) {
  const auto& [rotation, position] = placement;
  Json keys = Json::object();
  if (!(position == old.position)) keys["position"] = json_of(position);
  const auto rows = [](const auto& r) { return Json{json_of(r.x), json_of(r.y), json_of(r.z)}; };
  if (rows(rotation) != rows(old.rotation)) keys["rotation"]["matrix"] = rows(rotation);
  return keys;
}

/// The config's list of moves `earlier`, updated by `moves`.
Json merged(const std::optional<Node>& earlier, const std::vector<Move>& moves,
            const std::vector<Move>& back) {
  std::map<std::uint64_t, Json> by_copy;
  for (Json& entry : earlier ? Json::parse(earlier->text()) : Json::array()) {
    const auto copy = entry["copy"].get<std::uint64_t>();
    by_copy[copy] = std::move(entry);
  }
  for (std::size_t i = 0; i < moves.size(); ++i) {
    Json keys = differences(moves[i].placement, back[i].placement);
    if (keys.empty()) continue;
    keys["copy"] = moves[i].copy;
    by_copy[moves[i].copy].update(keys);
  }
  Json list = Json::array();
  for (auto& entry : by_copy) list.push_back(std::move(entry.second));
  return list;
}

}  // namespace

Rotation<double> orthonormalized_if_close(const Rotation<double>& matrix) {
  const double error = orthonormality_error(matrix);
  return error > limits::rotation_error && error <= most_matrix_error ? orthonormalized(matrix)
                                                                      : matrix;
}

Rotation<double> read_rotation(const Node& rotation) {
  rotation.allow({"axis", "angle", "matrix"});
  if (const auto matrix = rotation.find("matrix")) {
    for (const char* key : {"axis", "angle"}) rotation.forbid(key, R"(there is a "matrix" too)");
    return read_matrix(*matrix);
  }
  const Vec3d axis = rotation.at("axis").direction();
  return rotation_about(axis, rotation.at("angle").number(ranges::angle));
}

void apply_item_moves(const Node& item, std::vector<Transform>& placements) {
  if (const auto moves = item.find("moves")) apply_list(*moves, placements);
}

void apply_named_moves(const Node& geometry, Detector& detector) {
  const auto moves = geometry.find("moves");
  if (!moves) return;
  const std::vector<std::string> names = item_names(detector, geometry);
  for (const auto& member : moves->named_members()) {
    const Node& list = member.second;
    const std::uint32_t item =
        with_place_of(list, [&] { return index_of(member.first, names, detector); });
    if (detector.tree) {
      apply_list(list, detector.tree->physical[item].copies);
    } else {
      apply_list(list, detector.items[item].placements);
    }
  }
}

std::uint32_t find_item(const Detector& detector, const Node& geometry, const std::string& name) {
  return index_of(name, item_names(detector, geometry), detector);
}

std::vector<std::string> overrides_for_moves(const std::vector<Move>& moves,
                                             const std::vector<Move>& back,
                                             const Detector& detector, const Node& geometry) {
  AKTIS_EXPECT(moves.size() == back.size());
  if (moves.empty()) return {};
  const std::uint32_t index = moves.front().item;
  const auto items = geometry.find("items");
  if (!items) {
    // A name may hold "=", which would end the pointer of a change.
    const std::string name = item_names(detector, geometry).at(index);
    const auto earlier = geometry.find("moves");
    Json all = earlier ? Json::parse(earlier->text()) : Json::object();
    all[name] = merged(earlier ? earlier->find(name) : std::nullopt, moves, back);
    return {"/geometry/moves=" + all.dump()};
  }
  const Node item = items->list().at(index);
  const std::string pointer = fmt::format("/geometry/items/{}/", index);
  if (item.find("placements") || item.find("layout") || item.find("moves")) {
    return {fmt::format("{}moves={}", pointer, merged(item.find("moves"), moves, back).dump())};
  }
  std::vector<std::string> changes;
  const Json keys = differences(moves.back().placement, back.back().placement);
  for (const auto& key : keys.items()) {
    changes.push_back(fmt::format("{}{}={}", pointer, key.key(), key.value().dump()));
  }
  return changes;
}

}  // namespace aktis::config
