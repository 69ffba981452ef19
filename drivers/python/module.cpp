// aktis._core, which only the package's Python files use. They let one call in at a time.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "drivers/cli/progress.hpp"
#include "drivers/python/conversions.hpp"
#include "drivers/python/items.hpp"
#include "drivers/python/shown_run.hpp"
#include "drivers/python/work.hpp"
#include "io/results/version.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::python {
namespace {

using namespace nb::literals;
using Path = std::filesystem::path;
using Strings = std::vector<std::string>;

std::atomic<bool> exiting{false};
Warnings pending_warnings;

/// Lets Python's signal handlers run. The GIL may take long to come by, so it does that seldom.
void poll() {
  constexpr double interval = 0.05;
  static cli::Stopwatch since_last;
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

struct Handle {
  explicit Handle(const library::Setup& setup)
      : name(setup.file.string()), detector(setup, pending_warnings) {}

  Call call() { return {detector, name, pending_warnings, poll}; }

  /// Returns work(call, changes), with a fresh seed unless the changes have one.
  template <class Work>
  auto seeded(Changes changes, const Work& work) {
    const nb::gil_scoped_release release;
    std::optional<decltype(work(call(), changes))> result;
    detector.with_seed(changes.assignments, [&](const Strings& assignments) {
      changes.assignments = assignments;
      result.emplace(work(call(), changes));
    });
    return std::move(result).value();
  }

  std::string name;
  library::LoadedDetector detector;
};

nb::tuple to_python(const Results& results) {
  return nb::make_tuple(to_numpy(results.arrays), to_text(results.json), to_text(results.text));
}

/// Python's own objects, which live as long as the process.
PyObject* input_error = nullptr;
PyObject* lost_light_error = nullptr;

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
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

void add_table(Changes& changes, const std::string& name, std::size_t rows,
               std::optional<std::uint64_t> events,
               const std::map<std::string, GivenColumn>& columns, const Strings& materials) {
  const auto table = std::make_shared<MemoryColumns>();
  table->name = name;
  table->rows = rows;
  table->events = events;
  table->materials = materials;
  for (const auto& [label, column] : columns) table->add(label, values_of(column), column.shape(1));
  changes.in_memory.tables[name] = table;
}

void bind_changes(nb::module_& module) {
  nb::class_<Changes>(module, "Changes")
      .def(nb::init<>())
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
           "materials"_a);
}

void bind_map(nb::module_& module) {
  nb::class_<MemoryMap>(module, "Map")
      .def_static("load", MemoryMap::load, "file"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("save", &MemoryMap::save, "file"_a, nb::call_guard<nb::gil_scoped_release>())
      .def("arrays", [](const MemoryMap& map) { return to_numpy(map.arrays()); })
      .def("seed", [](const MemoryMap& map) { return map.header().seed; })
      .def("summary", [](const MemoryMap& map) { return to_text(map.summary()); });
}

void open_detector(Handle* handle, const Path& file, const std::optional<std::string>& text,
                   const Changes& changes, const std::optional<std::string>& backend,
                   std::optional<int> device) {
  const nb::gil_scoped_release release;
  new (handle) Handle({file, text, changes.assignments, changes.in_memory, backend, device});
}

nb::tuple index_names_of(const Handle& handle) {
  const IndexNames& index_names = handle.detector.index_names();
  return nb::make_tuple(to_numpy(channel_arrays(index_names)), to_texts(index_names.materials),
                        to_texts(index_names.solids));
}

void bind_state(nb::class_<Handle>& detector) {
  detector
      .def("__init__", open_detector, "file"_a, "text"_a.none(), "changes"_a, "backend"_a.none(),
           "device"_a.none())
      .def("backend", [](const Handle& handle) { return handle.detector.runtime().backend(); })
      .def("config",
           [](const Handle& handle) { return to_text(handle.detector.config().resolved); })
      .def("legend", index_names_of)
      .def(
          "set",
          [](Handle& handle, const Changes& changes) {
            handle.detector.set(changes.assignments, pending_warnings, changes.in_memory);
          },
          "changes"_a, nb::call_guard<nb::gil_scoped_release>())
      .def(
          "placements",
          [](const Handle& handle, const std::string& item) {
            return to_numpy(placement_arrays(handle.detector, item));
          },
          "item"_a)
      .def(
          "move",
          [](Handle& handle, const std::string& item, const Given<std::uint32_t, -1>& copies,
             const GivenPoints& positions, const GivenRotations& rotations, bool mend) {
            const auto numbers = rows_of<std::uint32_t>(copies);
            const std::vector<Transform> placements = placements_of(positions, rotations);
            without_gil([&] { move_item(handle.call(), item, numbers, placements, mend); });
          },
          "item"_a, "copies"_a, "positions"_a, "rotations"_a, "mend"_a);
}

nb::dict fit_signals(Handle& handle, const GivenNumbers& event, const GivenNumbers& channel,
                     const GivenNumbers& time, const GivenNumbers& charge, const MemoryMap* map,
                     const Strings& accept) {
  const SignalColumns signals{rows_of<double>(event), rows_of<double>(channel),
                              rows_of<double>(time), rows_of<double>(charge)};
  return to_numpy(without_gil([&] { return fit(handle.call(), signals, map, accept); }));
}

nb::object render_picture(Handle& handle, const std::map<std::string, Strings>& options,
                          const std::optional<Path>& run, const std::optional<Path>& output) {
  cli::Arguments arguments;
  arguments.options = options;
  if (run) arguments.operands = {run->string()};
  if (output) arguments.options["output"] = {output->string()};
  return to_numpy(without_gil([&] { return render(handle.call(), arguments); }));
}

void bind_work(nb::class_<Handle>& detector) {
  detector
      .def(
          "run",
          [](Handle& handle, const Changes& changes, const std::optional<Strings>& save,
             const std::optional<Path>& output) {
            return to_python(handle.seeded(changes, [&](const Call& call, const Changes& seeded) {
              return run(call, seeded, save, output);
            }));
          },
          "changes"_a, "save"_a.none(), "output"_a.none())
      .def(
          "map",
          [](Handle& handle, const Changes& changes) { return handle.seeded(changes, make_map); },
          "changes"_a)
      .def(
          "predict",
          [](Handle& handle, const MemoryMap& map, const Changes& changes, bool nearest,
             bool sample, const Strings& accept) {
            return to_python(handle.seeded(changes, [&](const Call& call, const Changes& seeded) {
              return predict(call, map, seeded, nearest, sample, accept);
            }));
          },
          "map"_a, "changes"_a, "nearest"_a, "sample"_a, "accept"_a)
      .def("fit", fit_signals, "event"_a, "channel"_a, "time"_a, "charge"_a, "map"_a.none(),
           "accept"_a)
      .def("render", render_picture, "options"_a, "run"_a.none(), "output"_a.none());
}

void show_run(const Path& file, const std::string& summary, const GivenPoints& channels,
              const std::map<std::string, GivenNumbers>& numbers,
              const std::map<std::string, GivenPoints>& points) {
  ShownRun run{summary, rows_of<Vec3d>(channels), {}, {}};
  for (const auto& [path, column] : numbers) run.numbers[path] = rows_of<double>(column);
  for (const auto& [path, column] : points) run.points[path] = rows_of<Vec3d>(column);
  without_gil([&] { write_shown_run(file, run); });
}

/// `write` takes the path of the temporary file.
void write_root_file(const Path& file, const nb::callable& write) {
  std::optional<PendingFile> pending;
  without_gil([&] {
    const library::ProcessLock turn = library::lock_process();
    pending.emplace(file, std::vector<Path>{}, FileKind::root);
  });
  write(Path(pending->temporary()));
  without_gil([&] {
    const library::ProcessLock turn = library::lock_process();
    pending->commit();
  });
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

void bind_functions(nb::module_& module) {
  module.def("version", program_version);
  module.def("backends", devices_by_backend);
  module.def("take_warnings", [] { return to_texts(std::exchange(pending_warnings, {})); });
  module.def(
      "set_exiting", [](bool value) { exiting = value; }, "value"_a);
  module.def(
      "rotation_matrix", [](const std::string& json) { return to_numpy(rotation_matrix(json)); },
      "json"_a);
  module.def("write_root_file", write_root_file, "file"_a, "write"_a);
  module.def("write_shown_run", show_run, "file"_a, "summary"_a, "channels"_a, "numbers"_a,
             "points"_a);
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
  nb::class_<Handle> detector(module, "Detector");
  bind_state(detector);
  bind_work(detector);
  bind_functions(module);
}
