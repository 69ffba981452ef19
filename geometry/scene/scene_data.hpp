// All that a Scene holds, for the backends and for checks.
#pragma once

#include "core/optics_tables.hpp"
#include "geometry/scene/nesting.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

/// The arrays that a GeometryView reads.
struct GeometryTables {
  std::vector<Node> nodes;
  std::vector<Link> cells;
  std::vector<Quad> quads;
  std::vector<ExactQuad> exact_quads;
  std::vector<Primitive> primitives;
  std::vector<Instance> instances;
  std::vector<Frame> frames;
  std::vector<Sides> sides;
  std::vector<Volume> volumes;
  std::vector<std::uint32_t> rivals;
  std::vector<Identity> identities;
  std::vector<BorderTo> borders;
  std::vector<std::uint32_t> charts;
  std::vector<ChartNode> chart_nodes;
  std::vector<Way> ways;
  float standoff = 0;

  /// `place` takes each array and returns a pointer to where kernels will find it.
  template <class Place>
  GeometryView view(Place&& place) const {
    return {place("nodes", nodes),
            place("cells", cells),
            place("quads", quads),
            place("exact quads", exact_quads),
            place("primitives", primitives),
            place("instances", instances),
            place("frames", frames),
            place("sides", sides),
            place("volumes", volumes),
            place("rivals", rivals),
            place("identities", identities),
            place("borders", borders),
            place("charts", charts),
            place("chart nodes", chart_nodes),
            place("ways", ways),
            standoff,
            !identities.empty()};
  }
};

struct KeptTrees;

struct SceneData {
  Detector detector;
  Expansion expansion;
  std::vector<Body> bodies;  ///< by shape
  Bounds light;              ///< around the sources
  Bounds world;
  double least_tolerance = 0;  ///< within which exact faces coincide
  Nesting nesting;
  GeometryTables tables;
  std::vector<Channel> channels;
  SceneFigures figures;
  std::shared_ptr<KeptTrees> trees;

  const Solid& solid(std::uint32_t placed) const { return *expansion.solids[placed].solid; }
  const Body& body(std::uint32_t placed) const { return bodies[solid(placed).shape]; }
  Bounds world_bounds(std::uint32_t placed) const {
    return body(placed).bounds().transformed(expansion.to_world(placed));
  }
  GeometryView host_view() const { return tables.view(InPlace{}); }
};

}  // namespace aktis
