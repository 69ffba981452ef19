#include "io/gdml/solids/read_solid.hpp"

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

constexpr std::size_t most_operands = 100'000;
constexpr int most_depth = 1000;  ///< a chain of one operation counts as one level

/// Entries that only rounding keeps from 0, 1 or -1 become that.
Affine to_affine(const G4Transform3D& t) {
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

struct Moved {
  const G4VSolid* solid;
  Affine placement;
};

/// What a displaced, reflected or scaled solid is made from.
std::optional<Moved> as_moved(const G4VSolid& solid) {
  if (const auto* s = dynamic_cast<const G4DisplacedSolid*>(&solid)) {
    // G4AffineTransform holds the inverse of the rotation that it applies.
    const G4AffineTransform t = s->GetDirectTransform();
    return Moved{s->GetConstituentMovedSolid(),
                 to_affine(G4Transform3D(t.NetRotation().inverse(), t.NetTranslation()))};
  }
  if (const auto* s = dynamic_cast<const G4ReflectedSolid*>(&solid)) {
    // Inside() takes points into the original by this transform, whether or not it is its own
    // inverse.
    return Moved{s->GetConstituentMovedSolid(), to_affine(s->GetDirectTransform3D().inverse())};
  }
  if (const auto* s = dynamic_cast<const G4ScaledSolid*>(&solid)) {
    return Moved{s->GetUnscaledSolid(), to_affine(s->GetScaleTransform())};
  }
  return {};
}

void place(Form& form, const Affine& placement) {
  if (auto* node = std::get_if<Combination>(&form.content)) {
    for (Form& operand : node->operands) place(operand, placement);
  } else {
    form.placement = placement * form.placement;
  }
}

class Reader {
 public:
  Reader(int segments, Warnings& warnings) : segments_(segments), warnings_(warnings) {}

  Form read(const G4VSolid& solid, const Affine& placement, int depth) {
    if (depth > most_depth) {
      refuse_shape("it nests different operations more than " + std::to_string(most_depth) +
                   " deep");
    }
    if (const auto moved = as_moved(solid)) {
      return read(*moved->solid, placement * moved->placement, depth + 1);
    }
    if (const auto operation = operation_of(solid))
      return chain(solid, *operation, placement, depth);
    if (const auto* multi = dynamic_cast<const G4MultiUnion*>(&solid)) {
      Form form;
      for (int i = 0; i < multi->GetNumberOfSolids(); ++i) {
        const Affine at = placement * to_affine(multi->GetTransformation(i));
        form =
            combined(std::move(form), Operation::unite, read(*multi->GetSolid(i), at, depth + 1));
      }
      return form;
    }
    Form form = leaf(solid);
    place(form, placement);
    return form;
  }

 private:
  /// Walks down the first operands in a loop, since a chain may be thousands long.
  Form chain(const G4VSolid& solid, Operation operation, const Affine& placement, int depth) {
    std::vector<const G4VSolid*> seconds;
    const G4VSolid* first = &solid;
    for (; operation_of(*first) == operation; first = first->GetConstituentSolid(0)) {
      seconds.push_back(first->GetConstituentSolid(1));
    }
    Form form = read(*first, placement, depth + 1);
    for (auto second = seconds.rbegin(); second != seconds.rend(); ++second) {
      form = combined(std::move(form), operation, read(**second, placement, depth + 1));
    }
    return form;
  }

  const Form& leaf(const G4VSolid& solid) {
    if (++operands_ > most_operands) {
      refuse_shape("it has more than " + std::to_string(most_operands) + " operands");
    }
    if (const auto known = leaves_.find(&solid); known != leaves_.end()) return known->second;
    std::optional<Form> form = read_leaf(solid, segments_, warnings_);
    if (!form) {
      refuse_shape(name_of(solid) + " is a " + solid.GetEntityType() +
                   ", which Aktis does not know");
    }
    if (const auto* mesh = std::get_if<Mesh>(&form->content)) require_closed(*mesh, name_of(solid));
    return leaves_[&solid] = std::move(*form);
  }

  int segments_;
  Warnings& warnings_;
  std::map<const G4VSolid*, Form> leaves_;
  std::size_t operands_ = 0;
};

}  // namespace

std::string name_of(const G4VSolid& solid) { return "solid \"" + solid.GetName() + "\""; }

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

Form read_solid(const G4VSolid& solid, const Affine& placement, int segments, Warnings& warnings) {
  return Reader(segments, warnings).read(solid, placement, 0);
}

bool is_assembled(const G4VSolid& solid) {
  return operation_of(solid) || as_moved(solid) || solid.GetEntityType() == "G4TessellatedSolid" ||
         dynamic_cast<const G4MultiUnion*>(&solid) != nullptr;
}

}  // namespace aktis::solids
