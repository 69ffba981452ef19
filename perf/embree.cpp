#include "perf/embree.hpp"

#include <embree3/rtcore.h>

#include <ctime>
#include <map>
#include <utility>

#include "backends/transport/simulation.hpp"
#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/locate.hpp"
#include "perf/meshing.hpp"

namespace aktis::perf {
namespace {

constexpr std::size_t most_rays = 100'000;
constexpr float no_hit = std::numeric_limits<float>::infinity();

struct Probe {
  Ray ray;  ///< from a point that floats hold exactly
  std::uint32_t volume, medium;
};

struct Stop {
  float distance = no_hit, cosine = 1;
};

/// Other work on the machine changes this less than it changes the time on the clock.
template <class Work>
double processor_seconds(const Work& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::max<std::clock_t>(std::clock() - start, 1)) / CLOCKS_PER_SEC;
}

void mesh_exact_shapes(Detector& detector) {
  constexpr int segments = 96;
  for (Shape& shape : detector.shapes) {
    if (std::holds_alternative<Wires>(shape)) {
      throw InputError("--with embree", "a plane of wires has no mesh to give to Embree");
    }
    if (const auto* csg = std::get_if<CsgSolid>(&shape)) {
      shape = mesh_of_revolution(*csg, segments, segments);
    } else if (is_primitive(shape)) {
      shape = tessellate(shape, segments);
    }
  }
}

/// A ray from a face starts at its middle, since Embree's floats cannot tell the face's sides.
std::vector<Probe> flights_of(const Scene& scene, const Config& config) {
  Warnings repeated;
  Simulation simulation("serial", scene, config.sources, config.run, repeated);
  std::vector<Probe> probes;
  const auto add = [&](const Batch& batch) {
    for (std::size_t i = 1; i < batch.points.size && probes.size() < most_rays; ++i) {
      const PhotonState &from = batch.points[i - 1], &to = batch.points[i];
      if (to.steps == 0) continue;
      const Vec3d start = from.steps == 0 ? from.position : 0.5 * (from.position + to.position);
      const Vec3d origin = cast<double>(cast<float>(start));
      if (scene.data().world.distance(origin) > 0) continue;
      const PointLocation at = locate(scene.data(), origin, {});
      if (at.on_solid == none) probes.push_back({{origin, from.direction}, at.volume, at.medium});
    }
  };
  constexpr std::uint64_t step = 1000;
  const std::uint64_t photons = std::min<std::uint64_t>(simulation.photons(), most_rays);
  for (std::uint64_t first = 0; first < photons && probes.size() < most_rays; first += step) {
    simulation.run(first, std::min(step, photons - first), {false, true, true}, add);
  }
  if (probes.empty()) throw InputError("--with embree", "the scene's photons take no step");
  return probes;
}

/// Inlined throughout, as it is in the kernels. False if the landing is in doubt.
[[gnu::flatten]] bool search_and_land(const GeometryView& geometry, const Probe& probe,
                                      TraversalStack& stack, RaySegment& segment,
                                      BoundaryCrossing& crossing) {
  segment = search_segment<false>(geometry, probe.ray, probe.volume, 1e30F, {}, stack);
  return resolve_hit<false>(geometry, segment, probe.ray, probe.volume, probe.medium, crossing);
}

/// What the transport kernel does for one ray segment.
Stop trace(const GeometryView& geometry, const Probe& probe, TraversalStack& stack) {
  RaySegment segment;
  BoundaryCrossing crossing;
  if (!search_and_land(geometry, probe, stack, segment, crossing)) {
    Vec3d origin = probe.ray.origin;
    crossing = resolve_hit_robustly(geometry, segment, origin, probe.ray.direction, probe.volume,
                                    probe.medium);
  }
  if (crossing.kind == BoundaryCrossing::Kind::none) return {};
  return {static_cast<float>(crossing.before), std::abs(dot(crossing.normal, probe.ray.direction))};
}

class EmbreeScene {
 public:
  /// Solids that share a frame share an instance, as they do in ours.
  EmbreeScene(const SceneData& scene, RTCSceneFlags flags)
      : device_(rtcNewDevice("threads=1"), rtcReleaseDevice), flags_(flags) {
    if (!device_) throw std::runtime_error("Embree did not start");
    top_ = new_scene();
    std::map<std::uint32_t, std::vector<std::uint32_t>> shapes_by_frame;
    for (const PlacedSolid& placed : scene.expansion.solids) {
      shapes_by_frame[placed.frame].push_back(placed.solid->shape);
    }
    for (const auto& [frame, shapes] : shapes_by_frame) {
      if (frame == Expansion::world_frame) {
        add_meshes(top_, scene, shapes);
      } else {
        add_instance(part(scene, shapes), scene.expansion.frames[frame]);
      }
    }
    rtcCommitScene(top_.get());
    if (rtcGetDeviceError(device_.get()) != RTC_ERROR_NONE) {
      throw std::runtime_error("Embree could not build the scene");
    }
  }

  float trace(const Ray& ray) const {
    RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    const Vec3f from = cast<float>(ray.origin), &along = ray.direction;
    RTCRayHit query{{from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, no_hit, ~0U, 0, 0},
                    {}};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(top_.get(), &context, &query);
    return query.ray.tfar;
  }

 private:
  using Handle = std::shared_ptr<RTCSceneTy>;

  Handle new_scene() const {
    Handle scene(rtcNewScene(device_.get()), rtcReleaseScene);
    rtcSetSceneFlags(scene.get(), flags_);
    rtcSetSceneBuildQuality(scene.get(), RTC_BUILD_QUALITY_HIGH);
    return scene;
  }

  static void attach(const Handle& to, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(to.get(), geometry);
    rtcReleaseGeometry(geometry);
  }

  template <class T>
  static T* new_buffer(RTCGeometry geometry, RTCBufferType type, RTCFormat format,
                       std::size_t size) {
    void* buffer = rtcSetNewGeometryBuffer(geometry, type, 0, format, sizeof(T), size);
    if (buffer == nullptr) throw std::bad_alloc();
    return static_cast<T*>(buffer);
  }

  void add_meshes(const Handle& to, const SceneData& scene,
                  const std::vector<std::uint32_t>& shapes) const {
    for (const std::uint32_t shape : shapes) {
      const Mesh& mesh = std::get<Mesh>(scene.detector.shapes[shape]);
      RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
      std::transform(mesh.vertices.begin(), mesh.vertices.end(),
                     new_buffer<Vec3f>(geometry, RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3,
                                       mesh.vertices.size()),
                     cast<float, double>);
      std::copy(mesh.triangles.begin(), mesh.triangles.end(),
                new_buffer<TriangleIndices>(geometry, RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3,
                                            mesh.triangles.size()));
      attach(to, geometry);
    }
  }

  const Handle& part(const SceneData& scene, const std::vector<std::uint32_t>& shapes) {
    Handle& part = parts_[shapes];
    if (part) return part;
    part = new_scene();
    add_meshes(part, scene, shapes);
    rtcCommitScene(part.get());
    return part;
  }

  void add_instance(const Handle& part, const Transform& to_world) const {
    const Rotation<double> axes = inverse(to_world.rotation);
    const Vec3f columns[] = {cast<float>(axes.x), cast<float>(axes.y), cast<float>(axes.z),
                             cast<float>(to_world.position)};
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, part.get());
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    attach(top_, geometry);
  }

  std::shared_ptr<RTCDeviceTy> device_;
  RTCSceneFlags flags_;
  std::map<std::vector<std::uint32_t>, Handle> parts_;
  Handle top_;
};

}  // namespace

void require_embree() {}

EmbreeComparison compare_with_embree(Config config, std::uint64_t repeats) {
  mesh_exact_shapes(config.detector);
  Warnings ignored;
  const Scene scene(std::exchange(config.detector, {}), config.sources, ignored);
  const std::vector<Probe> probes = flights_of(scene, config);
  const GeometryView geometry = scene.data().host_view();
  const EmbreeScene fast(scene.data(), RTC_SCENE_FLAG_NONE);

  std::vector<Stop> stops(probes.size());
  std::vector<double> ours, theirs;
  TraversalStack stack;
  for (std::uint64_t round = 0; round <= repeats; ++round) {
    const double our_seconds = processor_seconds([&] {
      for (std::size_t i = 0; i < probes.size(); ++i) stops[i] = trace(geometry, probes[i], stack);
    });
    const double their_seconds = processor_seconds([&] {
      for (const Probe& probe : probes) fast.trace(probe.ray);
    });
    if (round == 0) continue;
    ours.push_back(our_seconds);
    theirs.push_back(their_seconds);
  }

  EmbreeComparison result{
      RTC_VERSION_STRING,         probes.size(), 0, 0, rate(probes.size(), ours),
      rate(probes.size(), theirs)};
  const EmbreeScene watertight(scene.data(), RTC_SCENE_FLAG_ROBUST);
  const double rounding = 0x1p-19 * scene.data().world.extent();
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const float distance = watertight.trace(probes[i].ray);
    const bool agree = distance == stops[i].distance ||
                       std::abs(distance - stops[i].distance) * stops[i].cosine <= rounding;
    result.hits += stops[i].distance < no_hit ? 1 : 0;
    result.disagreements += agree ? 0 : 1;
  }
  return result;
}

}  // namespace aktis::perf
