// aktis._core, which only the package's Python files use. They let one call in at a time.
#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "drivers/app/check.hpp"
#include "drivers/python/conversions.hpp"
#include "drivers/python/result_arrays.hpp"
#include "drivers/python/work.hpp"
#include "io/results/version.hpp"

namespace aktis::python {
namespace {

using namespace nb::literals;
using app::EditableDetector;
using ReleaseGil = nb::call_guard<nb::gil_scoped_release>;

std::atomic<bool> exiting{false};

/// Lets Python's signal handlers run. The GIL may take long to come by, so it does that seldom.
void poll() {
  constexpr double interval = 0.05;
  static app::Stopwatch since_last;
  if (since_last.seconds() < interval) return;
  const nb::gil_scoped_acquire gil;
  if (exiting) PyErr_SetNone(PyExc_SystemExit);
  if (exiting || PyErr_CheckSignals() != 0) throw nb::python_error();
  since_last = {};
}

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release release;
  return work();
}

/// For work on files, since HDF5 is not thread-safe.
template <class Work>
auto with_process_lock(const Work& work) {
  const nb::gil_scoped_release release;
  const app::ProcessLock lock = app::lock_process();
  return work();
}

nb::tuple to_python(const Results& results) {
  return nb::make_tuple(to_numpy(results.arrays), to_text(results.json), to_text(results.text));
}

/// The JSON of all findings, and the text of each.
nb::tuple to_python(const Findings& findings) {
  nb::list texts;
  for (const Finding& finding : findings) texts.append(to_text(app::finding_text(finding)));
  return nb::make_tuple(to_text(app::findings_json(findings).text()), texts);
}

template <class Result>
nb::object to_python(const Result& arrays) {
  return to_numpy(arrays);
}

/// Binds a function of work.hpp: it runs without the GIL, and its result is then converted.
template <class Result, class... Parameters>
auto released(Result (*work)(Parameters...)) {
  return [work](Parameters... given) {
    return to_python(without_gil([&] { return work(given...); }));
  };
}

/// Python's own objects, which live as long as the process.
PyObject* input_error = nullptr;
PyObject* lost_light_error = nullptr;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const app::MismatchError& error) {
    const std::string message =
        fmt::format(R"({}, or allow this with accept="{}")", error.what(), error.name());
    PyErr_SetObject(input_error, to_text(message).ptr());
  } catch (const InputError& error) {
    PyErr_SetObject(input_error, to_text(error.what()).ptr());
  } catch (const LostLightError& error) {
    PyErr_SetObject(lost_light_error, to_text(error.what()).ptr());
  } catch (const OutOfMemory& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const std::bad_alloc&) {
    PyErr_SetString(PyExc_MemoryError,
                    "out of memory; save fewer rows, or send them to a file with output=");
  } catch (const std::exception& error) {
    PyErr_SetObject(PyExc_RuntimeError, to_text(error.what()).ptr());
  }
}

void bind_errors(nb::module_& module) {
  input_error = PyErr_NewExceptionWithDoc(
      "aktis.InputError", "The input is at fault. The message names the place and the cause.",
      PyExc_ValueError, nullptr);
  lost_light_error = PyErr_NewExceptionWithDoc(
      "aktis.LostLightError",
      "More light was lost or cut off than /run/max_lost_fraction accepts. `result` is the Run or "
      "the LightMap that came out all the same, or None.",
      PyExc_RuntimeError, nullptr);
  module.attr("InputError") = nb::handle(input_error);
  module.attr("LostLightError") = nb::handle(lost_light_error);
  module.attr("LostLightError").attr("result") = nb::none();
  nb::register_exception_translator(translate);
}

/// A table that outlasts the call has a copy of the arrays. Any other reads them in place.
void add_table(Changes& changes, const std::string& name, std::size_t rows,
               std::optional<std::uint64_t> events,
               const std::map<std::string, GivenColumn>& columns, const Strings& materials,
               bool lasting) {
  const auto table = std::make_shared<MemoryColumns>();
  table->name = name;
  table->rows = rows;
  table->events = events;
  table->materials = materials;
  for (const auto& [label, given] : columns) {
    table->add(label, lasting ? column_of(given).copied() : column_of(given));
  }
  changes.in_memory.tables[name] = table;
}

void bind_changes(nb::module_& module) {
  nb::class_<Changes>(module, "Changes")
      .def(nb::init<>())
      .def_rw("seed", &Changes::seed)
      .def(
          "assign",
          [](Changes& changes, const std::string& text) { changes.assignments.push_back(text); },
          "text"_a)
      .def(
          "add_mesh",
          [](Changes& changes, const std::string& name, const GivenPoints& vertices,
             const GivenTriangles& triangles, bool single) {
            changes.in_memory.meshes[name] =
                std::make_shared<Mesh>(mesh_of(vertices, triangles, single));
          },
          "name"_a, "vertices"_a, "triangles"_a, "single"_a)
      .def(
          "add_placements",
          [](Changes& changes, const std::string& name, const GivenPoints& positions,
             const GivenRotations& rotations) {
            changes.in_memory.placements[name] =
                std::make_shared<std::vector<Transform>>(placements_of(positions, rotations));
          },
          "name"_a, "positions"_a, "rotations"_a)
      .def("add_table", add_table, "name"_a, "rows"_a, "events"_a.none(), "columns"_a,
           "materials"_a, "lasting"_a);
}

void bind_map(nb::module_& module) {
  using app::MemoryMap;
  const auto load = [](const Path& file) {
    return with_process_lock([&] { return MemoryMap::load(file, MapReader::Times::read); });
  };
  const auto save = [](const MemoryMap& map, const Path& file) {
    with_process_lock([&] { map.save(file); });
  };
  nb::class_<MemoryMap>(module, "Map")
      .def_static("load", load, "file"_a)
      .def("save", save, "file"_a)
      .def("arrays", [](MemoryMap& map) { return to_numpy(map_arrays(map.shared_from_this())); })
      .def("seed", [](const MemoryMap& map) { return map.header().seed; })
      .def("summary", [](const MemoryMap& map) { return to_text(map.header().summary); });
}

void make_memory_run(MemoryRun* place, std::uint64_t events, const GivenPoints& channels,
                     const std::map<std::string, GivenNumbers>& numbers,
                     const std::map<std::string, GivenPoints>& vectors) {
  MemoryRun run;
  run.name = "the run";
  run.events = events;
  run.channel_positions = rows_of<Vec3d>(channels);
  for (const auto& [path, column] : numbers) run.number_columns[path] = rows_of<double>(column);
  for (const auto& [path, column] : vectors) run.vector_columns[path] = rows_of<Vec3d>(column);
  new (place) MemoryRun(std::move(run));
}

void bind_picture(nb::module_& module) {
  using app::RenderRequest;
  using Point = std::optional<std::array<double, 3>>;
  const auto set_camera = [](RenderRequest& request, const Point& position, const Point& target,
                             std::optional<std::array<double, 2>> angles,
                             std::optional<double> fov) {
    const auto vector = [](const Point& p) {
      return p ? std::optional(Vec3d{(*p)[0], (*p)[1], (*p)[2]}) : std::nullopt;
    };
    request.camera = {vector(position), vector(target), angles, request.camera.up,
                      fov.value_or(request.camera.fov)};
  };
  const auto add_opacity = [](app::Style& style, const std::string& argument,
                              const std::string& pattern, double value) {
    style.opacities.push_back({argument, pattern, value});
  };
  nb::class_<app::Style>(module, "Style")
      .def("add_opacity", add_opacity, "argument"_a, "pattern"_a, "value"_a)
      .def_rw("opaque", &app::Style::opaque)
      .def_rw("event", &app::Style::event)
      .def_rw("all_events", &app::Style::all_events)
      .def_rw("range", &app::Style::range, "value"_a.none())
      .def_rw("tracks", &app::Style::tracks);
  nb::class_<RenderRequest>(module, "RenderRequest")
      .def(nb::init<>())
      .def("set_camera", set_camera, "position"_a.none(), "target"_a.none(), "angles"_a.none(),
           "fov"_a.none())
      .def("set_up", &RenderRequest::set_up, "word"_a)
      .def("set_cut", &RenderRequest::set_cut, "word"_a)
      .def("set_colouring", &RenderRequest::set_colouring, "word"_a)
      .def("set_background", &RenderRequest::set_background, "word"_a)
      .def("add_mark", &RenderRequest::add_mark, "word"_a)
      .def("validate", &RenderRequest::validate)
      .def_rw("style", &RenderRequest::style)
      .def_rw("width", &RenderRequest::width)
      .def_rw("height", &RenderRequest::height)
      .def_rw("samples", &RenderRequest::samples)
      .def_rw("lit", &RenderRequest::lit)
      .def_rw("photons", &RenderRequest::photons)
      .def_rw("legend", &RenderRequest::legend)
      .def_rw("title", &RenderRequest::title);
  nb::class_<MemoryRun>(module, "MemoryRun")
      .def("__init__", make_memory_run, "events"_a, "channels"_a, "numbers"_a, "vectors"_a);
}

void open_detector(EditableDetector* place, const Path& file,
                   const std::optional<std::string>& text, const Changes& changes,
                   const std::optional<std::string>& backend, std::optional<int> device) {
  const nb::gil_scoped_release release;
  const auto warn = [](const Diagnostic& warning) { pending_warnings.push_back(warning); };
  new (place)
      EditableDetector({file, text, changes}, backend, device, pending_warnings, {poll, warn});
}

void bind_state(nb::class_<EditableDetector>& detector) {
  const auto index_names = [](const EditableDetector& self) {
    const IndexNames& names = self.loaded().index_names();
    return nb::make_tuple(to_numpy(channel_arrays(names)), to_texts(names.materials),
                          to_texts(names.solids));
  };
  const auto move = [](EditableDetector& self, const std::string& item,
                       const Given<std::uint32_t, -1>& copies, const GivenPoints& positions,
                       const GivenRotations& rotations, bool orthonormalize) {
    const auto numbers = rows_of<std::uint32_t>(copies);
    const std::vector<Transform> places = placements_of(positions, rotations);
    without_gil([&] { move_item(self, item, numbers, places, orthonormalize); });
  };
  detector
      .def("__init__", open_detector, "file"_a, "text"_a.none(), "changes"_a, "backend"_a.none(),
           "device"_a.none())
      .def("backend",
           [](const EditableDetector& self) { return self.loaded().runtime().backend(); })
      .def("config",
           [](const EditableDetector& self) { return to_text(self.loaded().config().resolved); })
      .def("index_names", index_names)
      .def(
          "set",
          [](EditableDetector& self, const Changes& changes) {
            self.set(changes, pending_warnings);
          },
          "changes"_a, ReleaseGil())
      .def("placements", released(placements), "item"_a)
      .def("move", move, "item"_a, "copies"_a, "positions"_a, "rotations"_a, "orthonormalize"_a);
}

void bind_work(nb::class_<EditableDetector>& detector) {
  const auto check_loaded = [](const EditableDetector& self) {
    return to_python(with_process_lock([&] { return app::check(self.loaded()); }));
  };
  const auto fit_signals = [](EditableDetector& self, const GivenNumbers& event,
                              const GivenNumbers& channel, const GivenNumbers& time,
                              const GivenNumbers& charge, app::MemoryMap* map,
                              const Strings& accept) {
    const SignalColumns signals{rows_of<double>(event), rows_of<double>(channel),
                                rows_of<double>(time), rows_of<double>(charge)};
    return released(fit)(self, signals, map, accept);
  };
  detector.def("run", released(run), "changes"_a, "output"_a.none())
      .def("trace", released(trace), "changes"_a, "event"_a, "photon"_a)
      .def("check", check_loaded)
      .def("map", make_map, "changes"_a, ReleaseGil())
      .def("predict", released(predict), "map"_a, "changes"_a, "nearest"_a, "sample"_a, "accept"_a)
      .def("fit", fit_signals, "event"_a, "channel"_a, "time"_a, "charge"_a, "map"_a.none(),
           "accept"_a)
      .def("render", released(render), "request"_a, "run"_a.none(), "run_file"_a.none(),
           "output"_a.none());
}

/// `write` takes the path of the temporary file.
void write_root_file(const Path& file, const nb::callable& write) {
  std::optional<PendingFile> pending;
  with_process_lock([&] { pending.emplace(file, std::vector<Path>{}, FileKind::root); });
  write(Path(pending->temporary()));
  with_process_lock([&] { pending->commit(); });
}

nb::dict devices_by_backend() {
  nb::dict backends;
  for (const BackendInfo& backend : without_gil(list_backends)) {
    nb::list names;
    for (const Device& device : backend.devices) names.append(to_text(device.name));
    backends[backend.name.c_str()] = names;
  }
  return backends;
}

/// The text, the code and the place of each.
nb::list take_warnings() {
  nb::list list;
  for (const Diagnostic& warning : std::exchange(pending_warnings, {})) {
    list.append(
        nb::make_tuple(to_text(warning.text()), to_text(warning.code), to_text(warning.place)));
  }
  return list;
}

void bind_functions(nb::module_& module) {
  module.def("version", program_version);
  module.def("backends", devices_by_backend);
  module.def("take_warnings", take_warnings);
  module.def(
      "set_exiting", [](bool value) { exiting = value; }, "value"_a);
  module.def("rotation_matrix", released(rotation_matrix), "json"_a);
  module.def("check", released(check_config), "file"_a, "text"_a.none(), "changes"_a);
  module.def("write_root_file", write_root_file, "file"_a, "write"_a);
}

}  // namespace
}  // namespace aktis::python

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace aktis::python;
  // A daemon thread may rightly hold a detector to the end.
  nb::set_leak_warnings(false);
  bind_errors(module);
  bind_changes(module);
  bind_map(module);
  bind_picture(module);
  nb::class_<aktis::app::EditableDetector> detector(module, "Detector");
  bind_state(detector);
  bind_work(detector);
  bind_functions(module);
}
