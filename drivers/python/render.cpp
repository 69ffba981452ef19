#include "drivers/app/render/picture_renderer.hpp"
#include "drivers/cli/picture_commands.hpp"
#include "drivers/cli/progress.hpp"
#include "drivers/python/work.hpp"
#include "geometry/check/check.hpp"
#include "io/images/png.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::python {
namespace {

/// In strips, which grow until each takes a moment.
Image draw(const Call& call, cli::PictureRenderer& renderer, const cli::Request& request) {
  constexpr double moment = 0.05;
  const cli::Framing framing = cli::frame(renderer.analysis(), request);
  renderer.prepare(request, call.poll);
  std::vector<PackedColour> pixels;
  std::vector<float> depths;
  RenderParams strip = framing.params;
  for (std::uint32_t rows = 1; strip.first_row < request.height; strip.first_row += strip.rows) {
    call.poll();
    const cli::Stopwatch watch;
    strip.rows = std::min(rows, request.height - strip.first_row);
    const RenderedRows rendered = renderer.expose(request, strip);
    pixels.insert(pixels.end(), rendered.pixels.begin(), rendered.pixels.end());
    depths.insert(depths.end(), rendered.depths.begin(), rendered.depths.end());
    rows = watch.seconds() < moment ? 2 * strip.rows : (strip.rows + 1) / 2;
  }
  return renderer.finish(request, framing,
                         {{pixels.data(), pixels.size()}, {depths.data(), depths.size()}});
}

Array colours_of(const Image& image) {
  std::vector<Vec3<std::uint8_t>> colours;
  colours.reserve(image.pixels.size());
  for (const PackedColour pixel : image.pixels) {
    colours.push_back(cast<std::uint8_t>(Vec3<PackedColour>{pixel >> 16U, pixel >> 8U, pixel}));
  }
  return shared(std::move(colours)).whole();
}

}  // namespace

Array render(const Call& call, const cli::Arguments& arguments) {
  const library::ProcessLock turn = library::SharedRuntime::turn();
  const cli::Request request = cli::read_request(arguments);
  const Config config = call.detector.config();
  std::vector<std::filesystem::path> inputs = config.inputs;
  std::optional<RunReader> run;
  if (!arguments.operands.empty()) run.emplace(inputs.emplace_back(arguments.operands.front()));
  std::optional<PendingFile> file;
  if (const auto output = arguments.value("output")) {
    require_png("render");
    if (!is_null_device(*output)) file.emplace(*output, inputs, FileKind::png);
  }

  const Scene& scene = call.detector.scene(config.sources);
  const auto check = [&] {
    return check_detector(scene.detector(), config.sources, config.mesh_units);
  };
  cli::PictureRenderer renderer(
      {call.name, scene, config.sources, config.run, run ? &*run : nullptr, check},
      call.detector.runtime().backend(), call.warnings);
  const Image image = draw(call, renderer, request);
  if (file) cli::write_and_commit(*file, encode_png(image, PngCompression::small));
  Array colours = colours_of(image);
  colours.shape = {image.height, image.width, 3};
  colours.stride *= image.width;
  return colours;
}

}  // namespace aktis::python
