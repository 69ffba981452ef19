// The name, purpose, options and operands of each command.
#include <fmt/format.h>

#include "drivers/app/compare.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/picture_options.hpp"

namespace aktis::cli {
namespace {

using Options = std::vector<Option>;

Option output_option(const char* help) { return {"output,o", "FILE", help}; }

Options operator+(Options options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

}  // namespace

std::vector<Command> command_table() {
  const Option hdf5 = output_option("the HDF5 file to write");
  const Options device{
      {"backend", "NAME", "one that `aktis info` lists; default: the fastest with a device"},
      {"device", "N", "which of the backend's devices, from 0"}};
  const Options distributed{
      {"shard", "K/N", "do only share K, from 0, of N; `aktis merge` joins their files"},
      {"checkpoint", "SECONDS", "keep the finished work this often; 0: never; default: 600"},
      {"resume", "", "finish the job from its checkpoint, if it has one"},
      {"alone", "", "do the job in this process, whatever launcher started it"}};

  const Options run{output_option("the HDF5 file to write, in place of the config's")};
  const Options trace{{"event", "N", "the event, from 0; default: 0"},
                      {"photon", "N", "the photon in that event, from 0; default: 0"}};
  const Options convert{output_option("the file to write")};
  const Options compare{{"geant4-photons", "N",
                         fmt::format("the most photons that Geant4 follows; default: {}",
                                     app::CompareRequest{}.geant4_photons)}};
  const Options steps{output_option("the HDF5 file to write, or a table if it ends in .csv")};
  const Options predict{
      {"map", "FILE", "the light map"},
      hdf5,
      {"sample", "", "also draw Poisson counts"},
      {"nearest", "", "take each point's own voxel, without interpolation"},
      {"accept", "WHAT",
       "go on in spite of another `detector` or `spectrum`, or of light that is `cherenkov`, "
       "`unmapped`, from `mixed` voxels or `lost` from the map; repeatable",
       true}};
  const Options pdf{
      hdf5, {"observed", "FILE", "also give the likelihood of each event in this file's /signals"}};
  const Options fit{
      {"observed", "FILE", "an HDF5 file with /signals"},
      {"map", "FILE", "the light map; without it, points of the config's are simulated live"},
      {"accept", "WHAT", "use a map of another `detector` or `spectrum`; repeatable", true},
      hdf5};
  const Options image{output_option("the PNG to write"),
                      {"size", "WxH", "in pixels; default: 1280x800"},
                      {"samples", "N", "the most rays for a pixel; default: 16"}};
  const Options render{{"title", "TEXT", "at the top left"},
                       {"no-legend", "", "draw no text, scales or axes"},
                       {"repeat", "N", "draw it N times, and report the median time"}};
  const Options view{{"port", "N", "on 127.0.0.1; default: any that is free"}};
  const Options report{output_option("the page to write")};

  return {
      {"run", "simulate, write the output file and print a summary", run + device + distributed,
       run_command},
      {"check", "look for faults in the geometry and the optics", {}, check_command},
      {"info", "list backends and devices, and a config's size and slow faces", Options{},
       info_command, "[CONFIG]"},
      {"validate", "compare a backend with Serial, photon by photon", device, validate_command},
      {"trace", "replay one photon on Serial and print its steps", trace, trace_command},
      {"convert", "save the geometry and optics of a config or a GDML file in Aktis's own form",
       convert, convert_command},
      {"compare", "run a GDML config in Geant4 and in Aktis, side by side", compare + device,
       compare_command},
      {"steps", "fire a config's particle guns, and save their steps for a build without Geant4",
       steps, steps_command},
      {"map", "find each channel's visibility from every voxel of a grid",
       Options{hdf5} + device + distributed, map_command},
      {"export", "write a light map as a dense array of voxels by channels", Options{hdf5},
       export_command, "MAP"},
      {"predict", "turn the sources into hits for each event and channel, through a light map",
       predict + device, predict_command},
      {"pdf", "find each channel's hit probability and time and charge PDFs for the sources",
       pdf + device, pdf_command},
      {"fit", "find the position, time and brightness of a flash in each observed event",
       fit + device, fit_command},
      {"render", "draw the detector, or an event, to a PNG file",
       image + picture_options() + render + device, render_command, "CONFIG [RUN]"},
      {"view", "explore the detector and its events in a browser",
       view + picture_options() + device, view_command, "CONFIG [RUN]"},
      {"report", "turn the output of a run into one HTML page", report, report_command, "RUN"},
      {"merge", "join the files of all shards into that of the whole job", Options{hdf5},
       merge_command, "FILE..."}};
}

}  // namespace aktis::cli
