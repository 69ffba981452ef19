// aktis-bench: times set-up, transport and their parts.
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <iostream>
#include <map>
#include <sstream>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "perf/report.hpp"

namespace aktis::perf {
namespace {

namespace po = boost::program_options;

po::options_description options() {
  const auto value = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const std::vector<Workload> own = standard_scenes();
  Words scenes;
  for (const Workload& scene : own) scenes.emplace_back(scene.name);
  po::options_description all(
      "Times configs, and the program's own scenes by name; without either, all of those:\n" +
          join(scenes) + ".\n\nUsage: aktis-bench [CONFIG | SCENE]... [OPTIONS]",
      100);
  auto add = all.add_options();
  add("backend", value("NAME"), "default: the fastest with a device");
  add("device", value("N"), "which of the backend's devices, from 0");
  add("photons", value("N"), "in each repeat, in place of a scene's own number; a GPU needs 1e7");
  add("repeats", value("N"), "timed, after one that is not; default: 5");
  add("scaling", value("N"),
      "time scenes of N sizes, ten times apart, from 1e3 touching solids and 1e4 triangles");
  add("with", value("A,B"),
      "also time any of: launches (of growing size), listed (photons from host memory), flat (one "
      "BVH over all placed triangles), random (numbers), embree (single rays beside Embree's)");
  add("json", "print the result as JSON");
  add("help,h", "print this help");
  return all;
}

/// The configs are the values of the option with no name.
cli::Arguments parse(int argc, char** argv) {
  const po::options_description known = options();
  cli::Arguments arguments;
  try {
    for (const po::option& word :
         po::command_line_parser(argc, argv).options(known).run().options) {
      std::vector<std::string>& values = arguments.options[word.string_key];
      if (!word.string_key.empty() && !values.empty()) {
        throw InputError("--" + word.string_key, "given more than once");
      }
      values.insert(values.end(), word.value.begin(), word.value.end());
    }
  } catch (const po::error& error) {
    throw InputError("", error.what());
  }
  return arguments;
}

std::optional<std::uint64_t> positive(const cli::Arguments& arguments, const std::string& option,
                                      std::uint64_t most) {
  const std::optional<std::uint64_t> count = arguments.count(option, most);
  if (count == 0U) throw InputError("--" + option, "must be at least 1");
  return count;
}

Extras extras(const cli::Arguments& arguments) {
  const std::map<std::string, bool Extras::*> known{{"embree", &Extras::embree},
                                                    {"flat", &Extras::flat},
                                                    {"launches", &Extras::launches},
                                                    {"listed", &Extras::listed},
                                                    {"random", &Extras::random}};
  Extras with;
  std::istringstream names(arguments.value("with").value_or(""));
  for (std::string name; std::getline(names, name, ',');) {
    const auto found = known.find(name);
    if (found == known.end()) {
      throw InputError("--with",
                       '"' + name + "\" is none of embree, flat, launches, listed and random");
    }
    with.*found->second = true;
  }
  if (with.embree) require_embree();
  return with;
}

std::vector<Workload> workloads(const cli::Arguments& arguments) {
  std::vector<Workload> list;
  for (const std::string& name : arguments.values("")) list.push_back(named_workload(name));
  if (const auto sizes = positive(arguments, "scaling", 4)) {
    for (const Workload& scene : growing_scenes(static_cast<int>(*sizes))) list.push_back(scene);
  }
  return list.empty() ? standard_scenes() : list;
}

void benchmark(const cli::Arguments& arguments) {
  Report report;
  report.plan.photons = positive(arguments, "photons", limits::photons_per_event);
  report.plan.repeats = positive(arguments, "repeats", 1000).value_or(report.plan.repeats);
  report.plan.with = extras(arguments);
  const std::vector<Workload> list = workloads(arguments);
  for (const Workload& workload : list) require_timeable(workload, report.plan);
  const Runtime runtime = cli::start_runtime(arguments);
  report.plan.backend = runtime.backend();
  report.device = runtime.device();
  for (const Workload& workload : list) {
    const Measurement& scene = report.scenes.emplace_back(measure(workload, report.plan));
    cli::report_warnings(scene.warnings);
    cli::report("timed", printable(scene.name) + ", " + format_number(scene.steps.median / 1e6, 4) +
                             " million steps a second");
  }
  if (report.plan.with.random) report.random_numbers = time_random_numbers(report.plan);
  cli::print(arguments.has("json") ? report.json() : report.text());
}

}  // namespace
}  // namespace aktis::perf

int main(int argc, char** argv) {
  try {
    const aktis::cli::Arguments arguments = aktis::perf::parse(argc, argv);
    if (arguments.has("help")) {
      std::cout << aktis::perf::options();
    } else {
      aktis::perf::benchmark(arguments);
    }
    return 0;
  } catch (const std::exception& error) {
    aktis::cli::report("error", error.what());
    return dynamic_cast<const aktis::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
