#include "tests/unit/geometry/csg/random_trees.hpp"

namespace aktis::test {

RandomTree::RandomTree(Alignment alignment, int seed)
    : alignment_(alignment),
      rng_(6 * seed + static_cast<int>(alignment)),
      error_(std::pow(10, rng_.between(-13, -6))) {
  const bool is_turned = alignment == Alignment::perturbed ? coin() : alignment != Alignment::exact;
  if (is_turned) pose_ = {rng_.rotation(), rng_.within(1)};
}

double RandomTree::number(int least, int most) {
  return alignment_ == Alignment::random ? rng_.between(least, most)
                                         : least + rng_.below(most - least + 1);
}

Rotation<double> RandomTree::grid_rotation() {
  if (alignment_ == Alignment::random) return rng_.rotation();
  Rotation<double> rotation;
  for (int axis = 0; axis < 3; ++axis) {
    if (coin()) rotation = rotation_about(Vec3d{}.with(axis, 1), 90 * rng_.below(4)) * rotation;
  }
  return rotation;
}

ReferenceSolid RandomTree::mesh() {
  const double a = number(1, 3), b = number(1, 3), half = number(1, 3);
  const Outline bases[] = {
      {{a, 0}, {0, b}, {-a, 0}, {0, -b}},
      {{-a, -b}, {a, -b}, {0, b}},
      {{-a, -b}, {a + 1, -b}, {a + 1, 1}, {1, 1}, {1, b + 1}, {-a, b + 1}},
      {{4, 0}, {1, 1}, {0, b + 1}, {-1, 1}, {-a - 1, 0}, {-1, -1}, {0, -3}, {1, -1}},
      {{-3, -b}, {3, -b}, {3, 2}, {1, 2}, {1, 0}, {-1, 0}, {-1, 2}, {-3, 2}}};
  const int kind = rng_.below(9);
  if (kind >= 5) return reference_box({a, b, half});
  return reference_prism(bases[kind], half, kind == 4 || coin() ? 1 : 0.5 * rng_.below(2));
}

ReferenceProfile RandomTree::profile() {
  const double a = number(1, 3), b = number(1, 2), h = number(1, 3);
  const double inner = coin() ? 0 : a - 0.5 * number(1, 2);
  const double weights[] = {0.3, std::sqrt(0.5), 1, 2.5}, weight = weights[rng_.below(4)];
  using Profile = ReferenceProfile;
  switch (rng_.below(14)) {
    case 0:  // a cone, or a frustum
      return Profile({{0, -h}, {a, -h}, {inner, h}, {0, h}});
    case 1:  // steps, and a well
      return Profile({{0, -h}, {a + 1, -h}, {a + 1, 0}, {a, 0}, {a, h}, {a / 2, h}, {0, 1 - h}});
    case 2:
      return Profile({{0, -a}}).ellipse_to({0, a}, {}, {a, a}, true);
    case 3:  // a bowl
      return Profile({{0, -a - 1}})
          .ellipse_to({a + 1, 0}, {}, {a + 1, a + 1}, true)
          .line_to({a, 0})
          .ellipse_to({0, -a}, {}, {a, a}, false);
    case 4:  // a torus
      return Profile({{a + b + 1, 0}}).ellipse_to({a + b + 1, 0}, {a + 1, 0}, {b, b}, true);
    case 5:  // a torus that is cut off at the axis
      return Profile({{0, -2}}).ellipse_to({0, 2}, {1.5, 0}, {2.5, 2.5}, true);
    case 6:  // a paraboloid
      return Profile({{0, -h}}).bezier_to({a / 2, -h}, {a, h}, 1).line_to({0, h});
    case 7:  // a conic waist
      return Profile({{0, -h}, {a + 1, -h}})
          .bezier_to({0.5, 0}, {a + 1, h}, weight)
          .line_to({0, h});
    case 8:  // tilted conics, off the axis
      return Profile({{inner, -h}})
          .bezier_to({a + 2, -h - 1}, {a + 1, h}, weight)
          .bezier_to({a, 0}, {inner, -h}, 1);
    case 9:  // a capsule
      return Profile({{0, -h}, {a, -h}, {a, 0}}).ellipse_to({0, b}, {}, {a, b}, true);
    case 10:  // a groove
      return Profile({{inner, -2}, {a + 1, -2}, {a + 1, -1}})
          .ellipse_to({a + 1, 1}, {a + 1, 0}, {0.75, 1}, false)
          .line_to({inner, 2});
    default:
      return Profile({{inner, -h}, {a, -h}, {a, h}, {inner, h}});
  }
}

/// Its surface passes through the origin.
ReferenceSolid RandomTree::huge_operand() {
  constexpr double size = 4e6;
  const int kind = rng_.below(4);
  const ReferenceSolid solid = kind == 0   ? reference_sphere(size)
                               : kind == 1 ? reference_cylinder(size, number(1, 3))
                               : kind == 2 ? reference_cylinder(number(1, 2), size)
                                           : reference_box({size, size, size});
  return moved(solid, Vec3d{kind == 2 ? 0 : size, 0, 0});
}

ReferenceSolid RandomTree::operand(double size) {
  const bool is_huge = alignment_ == Alignment::huge && rng_.below(3) == 0;
  const bool is_mesh = !is_huge && rng_.below(5) < 2;
  AngleRange angles;
  if (rng_.below(3) == 0) angles = {45 * number(-4, 7), 45 * number(1, 7)};
  ReferenceSolid solid = is_huge ? huge_operand() : is_mesh ? mesh() : profile().revolved(angles);
  if (rng_.below(4) == 0) solid = moved(solid, scaling(-1, 1, 1));
  if (rng_.below(6) == 0) solid = moved(solid, scaling(1, 0.5 * number(1, 3), 1));
  Affine placement{grid_rotation(), {}};
  for (int axis = 0; axis < 3; ++axis) {
    if (coin()) placement.shift = placement.shift.with(axis, number(-2, 2));
  }
  if (alignment_ == Alignment::perturbed) {
    const double scale = 1 + error_ * rng_.between(-1, 1);
    const Affine errors[] = {{{}, rng_.within(error_)},
                             {rotation_about(rng_.within(1), error_ * 180 / pi), {}},
                             scaling(scale, scale, scale),
                             {}};
    placement = placement * errors[rng_.below(4)];
  }
  solid = moved(solid, pose_ * placement * scaling(size, size, size));
  if (is_mesh && alignment_ == Alignment::rounded) {
    Mesh stored = placed(std::get<Mesh>(solid.node.content), solid.node.placement);
    round_to_float(stored);
    solid.node = {stored};
  }
  if (alignment_ == Alignment::perturbed || alignment_ == Alignment::rounded) {
    // Joining flush faces and rounding may leave slivers that only moving each operand reveals.
    const double blur = alignment_ == Alignment::rounded ? 1e-5 : 2e-7;
    solid.holds = [holds = solid.holds, blur, turn = rng_.within(1),
                   phase = Vec3d{}](const Vec3d& p) mutable {
      phase = phase + turn;
      phase = phase - Vec3d{std::rint(phase.x), std::rint(phase.y), std::rint(phase.z)};
      return holds(fma(phase.x > 0 ? blur : 0, phase, p));
    };
  }
  if (!is_huge) return solid;
  return combined(Operation::intersect, {solid, moved(reference_box({4, 4, 4}), pose_)});
}

ReferenceSolid RandomTree::tree(int operands) {
  if (operands == 1) return operand();
  const int first = 1 + rng_.below(operands - 1), kind = rng_.below(5);
  return combined(kind < 2   ? Operation::unite
                  : kind < 4 ? Operation::subtract
                             : Operation::intersect,
                  {tree(first), tree(operands - first)});
}

ReferenceSolid RandomTree::chain(int depth) {
  ReferenceSolid solid = operand();
  for (int level = 0; level < depth; ++level) {
    const Operation operation = coin() ? Operation::unite : Operation::subtract;
    solid = combined(operation, {std::move(solid), operand(0.5)});
  }
  return solid;
}

Ray RandomTree::ray() {
  Vec3d target = rng_.within(3), direction = rng_.within(1);
  if (coin()) {
    for (int axis = 0; axis < 3; ++axis) {
      if (rng_.below(4) > 0) target = target.with(axis, 0.5 * std::round(2 * target[axis]));
    }
    if (rng_.below(4) > 0) {
      const Vec3d on_grid{0, rng_.below(4) == 0 ? 1.0 : 0, 1};
      direction = grid_rotation() * on_grid;
    }
  }
  const Vec3f along = cast<float>(normalized(pose_.matrix * direction));
  return {fma(-15.0, cast<double>(along), pose_(target)), along};
}

}  // namespace aktis::test
