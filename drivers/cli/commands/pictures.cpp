// aktis render and report: the commands that draw to a file.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/format.hpp"
#include "drivers/app/output.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/picture_options.hpp"
#include "drivers/cli/setup.hpp"
#include "io/images/image.hpp"
#include "io/images/report/report.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {
namespace {

/// The seconds since the last lap.
double lap(app::Stopwatch& watch) { return std::exchange(watch, {}).seconds(); }

/// FNV-1a, a pixel at a time.
std::uint64_t digest_of(const Image& image) {
  std::uint64_t digest = 0xcbf29ce484222325ULL;
  for (const PackedColour pixel : image.pixels) digest = (digest ^ pixel) * 0x100000001b3ULL;
  return digest;
}

std::string point_text(const Vec3d& p) {
  return fmt::format("{},{},{}", format_number(p.x, 6), format_number(p.y, 6),
                     format_number(p.z, 6));
}

std::uint64_t count_hidden(const app::Display& display) {
  const std::vector<SolidStyle>& styles = display.styling.style_tables.solid_styles;
  return static_cast<std::uint64_t>(std::count_if(
      styles.begin(), styles.end(), [](const SolidStyle& style) { return style.opacity == 0; }));
}

}  // namespace

ExitStatus render_command(const Arguments& arguments) {
  require_png("render");
  const std::string output = arguments.required("output");
  const app::RenderRequest request = read_request(arguments);
  std::vector<double> frames(
      std::max<std::uint64_t>(arguments.count("repeat", 100'000).value_or(1), 1));
  const Runtime runtime = start_runtime(arguments);
  app::Stopwatch watch;
  Warnings warnings;
  PictureInput input(arguments, runtime, warnings);
  const auto file = app::open_output(output, input.files(), FileKind::png);
  app::PictureRenderer& renderer = input.renderer();
  const app::Framing framing = frame(renderer.analysis(), request);
  const std::uint64_t hidden = count_hidden(renderer.prepare(request));
  report_warnings(warnings);
  const double setup = lap(watch);

  RenderedRows rendered;
  for (double& seconds : frames) {
    rendered = renderer.draw_rows(request, framing.params);
    seconds = lap(watch);
  }
  std::sort(frames.begin(), frames.end());
  const double median = frames[frames.size() / 2];
  const Image image = renderer.finish(request, framing, rendered);
  if (file) app::write_and_commit(*file, encode_png(image, PngCompression::small));

  print_result(
      arguments,
      json_object(
          {{"backend", runtime.backend()},
           {"device", runtime.device().name},
           {"width", image.width},
           {"height", image.height},
           {"position", framing.position},
           {"target", framing.target},
           {"solids_left_out", hidden},
           {"seconds", json_object({{"setup", setup}, {"frame", median}, {"finish", lap(watch)}})},
           {"digest", hexadecimal(digest_of(image))}}),
      warnings,
      fmt::format("{}: {} x {}, drawn in {} s on {}, from --position {} --target {}{}\n",
                  printable(output), image.width, image.height, format_number(median, 3),
                  runtime.backend(), point_text(framing.position), point_text(framing.target),
                  hidden > 0 ? fmt::format("; {} left out", counted(hidden, "solid")) : ""));
  return ExitStatus::done;
}

ExitStatus report_command(const Arguments& arguments) {
  const std::string output = arguments.required("output");
  const std::filesystem::path input = arguments.operands.front();
  const RunReader run(input);
  const auto file = app::open_output(output, {input}, FileKind::html);
  const std::string page = report_page(run, input.filename().string());
  if (file) app::write_and_commit(*file, page);
  print(arguments.has("json")
            ? JsonOutput::object({{"file", output}, {"bytes", page.size()}}).text()
            : fmt::format("{}: {}\n", printable(output), byte_size(page.size())));
  return ExitStatus::done;
}

}  // namespace aktis::cli
