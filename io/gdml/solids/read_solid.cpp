#include "io/gdml/solids/read_solid.hpp"

#include <fmt/format.h>

#include <G4DisplacedSolid.hh>
#include <G4IntersectionSolid.hh>
#include <G4MultiUnion.hh>
#include <G4ReflectedSolid.hh>
#include <G4ScaledSolid.hh>
#include <G4SubtractionSolid.hh>
#include <G4UnionSolid.hh>
#include <map>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis::solids {
namespace {

/// Entries that only rounding keeps from 0, 1 or -1 become that.
Affine from_geant4(const G4Transform3D& t) {
  const auto clean = [](double x) {
    return std::abs(x - std::round(x)) < 1e-15 ? std::round(x) + 0.0 : x;
  };
  const auto row = [&](int i) { return Vec3d{clean(t(i, 0)), clean(t(i, 1)), clean(t(i, 2))}; };
  return {{row(0), row(1), row(2)}, {t.dx(), t.dy(), t.dz()}};
}

std::optional<Operation> operation_of(const G4VSolid& solid) {
  if (dynamic_cast<const G4UnionSolid*>(&solid) != nullptr) return Operation::unite;
  if (dynamic_cast<const G4SubtractionSolid*>(&solid) != nullptr) return Operation::subtract;
  if (dynamic_cast<const G4IntersectionSolid*>(&solid) != nullptr) return Operation::intersect;
  return {};
}

struct TransformedSolid {
  const G4VSolid* solid;
  Affine placement;
};

/// What a displaced, reflected or scaled solid is made from.
std::optional<TransformedSolid> as_transformed(const G4VSolid& solid) {
  if (const auto* s = dynamic_cast<const G4DisplacedSolid*>(&solid)) {
    // G4AffineTransform holds the inverse of the rotation that it applies.
    const G4AffineTransform t = s->GetDirectTransform();
    return TransformedSolid{
        s->GetConstituentMovedSolid(),
        from_geant4(G4Transform3D(t.NetRotation().inverse(), t.NetTranslation()))};
  }
  if (const auto* s = dynamic_cast<const G4ReflectedSolid*>(&solid)) {
    // Inside() takes points into the original by this transform, whether or not it is its own
    // inverse.
    return TransformedSolid{s->GetConstituentMovedSolid(),
                            from_geant4(s->GetDirectTransform3D().inverse())};
  }
  if (const auto* s = dynamic_cast<const G4ScaledSolid*>(&solid)) {
    return TransformedSolid{s->GetUnscaledSolid(), from_geant4(s->GetScaleTransform())};
  }
  return {};
}

void require_closed(const Mesh& mesh, const std::string& name) {
  const Topology facts = topology(mesh);
  if (facts.closed || mesh.triangles.empty()) return;
  for (const auto* groups : {&facts.holes, &facts.inconsistent, &facts.nonmanifold}) {
    if (groups->empty()) continue;
    refuse_shape(name + " is not closed: " +
                 (groups == &facts.holes ? "it has a hole" : "its faces disagree on the inside") +
                 " at " + to_text(groups->front().position) + " mm");
  }
}

/// Appends an operand, keeping a chain of one operation as a single node.
CsgNode combined(CsgNode first, Operation operation, CsgNode second) {
  const auto node_of = [](CsgNode& csg, Operation wanted) {
    auto* node = std::get_if<Boolean>(&csg.content);
    return node != nullptr && node->operation == wanted && !node->operands.empty() ? node : nullptr;
  };
  Boolean result{operation, {}};
  if (Boolean* chain = node_of(first, operation)) {
    result = std::move(*chain);
  } else {
    result.operands.push_back(std::move(first));
  }
  const Operation spliced = operation == Operation::subtract ? Operation::unite : operation;
  if (Boolean* group = node_of(second, spliced)) {
    std::move(group->operands.begin(), group->operands.end(), std::back_inserter(result.operands));
  } else {
    result.operands.push_back(std::move(second));
  }
  return {std::move(result)};
}

void place_leaves(CsgNode& csg, const Affine& placement) {
  if (auto* node = std::get_if<Boolean>(&csg.content)) {
    for (CsgNode& operand : node->operands) place_leaves(operand, placement);
  } else {
    csg.placement = placement * csg.placement;
  }
}

class SolidReader {
 public:
  SolidReader(int segments, Warnings& warnings) : segments_(segments), warnings_(warnings) {}

  CsgNode read(const G4VSolid& solid, const Affine& placement, int depth) {
    if (depth > limits::csg_depth) {
      refuse_shape(
          fmt::format("it nests different operations more than {} deep", limits::csg_depth));
    }
    if (const auto moved = as_transformed(solid)) {
      return read(*moved->solid, placement * moved->placement, depth + 1);
    }
    if (const auto operation = operation_of(solid))
      return chain(solid, *operation, placement, depth);
    if (const auto* multi = dynamic_cast<const G4MultiUnion*>(&solid)) {
      CsgNode csg;
      for (int i = 0; i < multi->GetNumberOfSolids(); ++i) {
        const Affine at = placement * from_geant4(multi->GetTransformation(i));
        CsgNode part = read(*multi->GetSolid(i), at, depth + 1);
        csg =
            i == 0 ? std::move(part) : combined(std::move(csg), Operation::unite, std::move(part));
      }
      return csg;
    }
    CsgNode csg = leaf(solid);
    place_leaves(csg, placement);
    return csg;
  }

 private:
  /// Walks down the first operands in a loop, since a chain may be thousands long.
  CsgNode chain(const G4VSolid& solid, Operation operation, const Affine& placement, int depth) {
    std::vector<const G4VSolid*> seconds;
    const G4VSolid* first = &solid;
    for (; operation_of(*first) == operation; first = first->GetConstituentSolid(0)) {
      seconds.push_back(first->GetConstituentSolid(1));
    }
    CsgNode csg = read(*first, placement, depth + 1);
    for (auto second = seconds.rbegin(); second != seconds.rend(); ++second) {
      csg = combined(std::move(csg), operation, read(**second, placement, depth + 1));
    }
    return csg;
  }

  const CsgNode& leaf(const G4VSolid& solid) {
    if (++operands_ > limits::operands) {
      refuse_shape(fmt::format("it has more than {} operands", limits::operands));
    }
    if (const auto known = leaves_.find(&solid); known != leaves_.end()) return known->second;
    std::optional<CsgNode> csg = read_leaf(solid, segments_, warnings_);
    if (!csg) {
      refuse_shape(name_of(solid) + " is a " + solid.GetEntityType() +
                   ", which Aktis does not know");
    }
    if (const auto* mesh = std::get_if<Mesh>(&csg->content)) require_closed(*mesh, name_of(solid));
    return leaves_[&solid] = std::move(*csg);
  }

  int segments_;
  Warnings& warnings_;
  std::map<const G4VSolid*, CsgNode> leaves_;
  std::size_t operands_ = 0;
};

}  // namespace

std::string name_of(const G4VSolid& solid) { return "solid \"" + solid.GetName() + "\""; }

CsgNode read_solid(const G4VSolid& solid, const Affine& placement, int segments,
                   Warnings& warnings) {
  return SolidReader(segments, warnings).read(solid, placement, 0);
}

bool is_composite(const G4VSolid& solid) {
  return operation_of(solid) || as_transformed(solid) ||
         solid.GetEntityType() == "G4TessellatedSolid" ||
         dynamic_cast<const G4MultiUnion*>(&solid) != nullptr;
}

}  // namespace aktis::solids
