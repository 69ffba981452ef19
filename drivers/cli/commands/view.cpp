// aktis view
#include <fmt/format.h>

#include <map>

#include "core/base/format.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/picture_options.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/cli/viewer/server.hpp"
#include "io/images/image.hpp"

namespace aktis::cli {
namespace {

constexpr const char* html =
#include "viewer.html.inc"
    ;
constexpr const char* css =
#include "viewer.css.inc"
    ;
constexpr const char* script =
#include "viewer.js.inc"
    ;

Reply json_reply(const JsonOutput& value) { return {"application/json", value.text()}; }

JsonOutput scale_json(const ColourScale& scale) {
  constexpr int stops = 20;
  JsonOutput colours = JsonOutput::array(), ticks = JsonOutput::array();
  for (int i = 0; i <= stops; ++i)
    colours.push(css_colour(scale.paint_at(static_cast<float>(i) / stops)));
  for (const double tick : scale.ticks()) {
    ticks.push(
        json_object({{"text", format_number(tick, 7)}, {"place", double{scale.place(tick)}}}));
  }
  return json_object({{"title", scale.title}, {"colours", colours}, {"ticks", ticks}});
}

JsonOutput legend_json(const app::Display& display) {
  JsonOutput swatches = JsonOutput::array(), scales = JsonOutput::array(),
             marks = JsonOutput::array();
  for (const Swatch& swatch : display.styling.swatches) {
    swatches.push(json_object({{"name", swatch.name}, {"colour", css_colour(swatch.paint)}}));
  }
  for (const ColourScale& scale : display.scales) scales.push(scale_json(scale));
  for (const app::Mark& mark : display.marks) {
    marks.push(json_object({{"position", mark.position}, {"text", mark.text}}));
  }
  return json_object({{"colour", name_of(display.colouring)},
                      {"title", display.title},
                      {"caption", display.caption},
                      {"swatches", swatches},
                      {"scales", scales},
                      {"marks", marks}});
}

class Viewer {
 public:
  Viewer(const Arguments& arguments, const Runtime& runtime)
      : arguments_(arguments),
        request_(read_request(arguments)),
        input_(arguments, runtime, warnings_),
        renderer_(input_.renderer()) {
    frame(renderer_.analysis(), request_);
    renderer_.prepare(request_);
    live_.flush();
  }

  Reply respond(const std::string& name, const Query& query) {
    if (name.empty()) return {"text/html; charset=utf-8", html};
    if (name == "viewer.css") return {"text/css; charset=utf-8", css};
    if (name == "viewer.js") return {"text/javascript; charset=utf-8", script};
    if (name == "scene") return json_reply(scene_json());
    if (name != "key" && name != "frame" && name != "pick")
      return {"text/plain", "Not found.\n", 404};

    Arguments asked;
    asked.options = query;
    const app::RenderRequest request = read_request(asked);
    app::Framing framing = frame(renderer_.analysis(), request);
    const app::Display& display = renderer_.prepare(request);
    live_.flush();
    if (name == "key") return json_reply(legend_json(display));
    if (name == "pick") {
      const std::vector<double> at =
          app::parse_numbers("at", asked.value("at").value_or(""), 2, "X,Y");
      return json_reply(
          renderer_.pick(framing.params, static_cast<float>(at[0]), static_cast<float>(at[1])));
    }
    RenderParams& params = framing.params;
    params.first_row = asked.count("row", request.height - 1).value_or(0);
    params.rows = request.height - params.first_row;
    params.rows =
        std::max<std::uint32_t>(asked.count("rows", params.rows).value_or(params.rows), 1);
    const Image image = renderer_.finish(request, framing, renderer_.draw_rows(request, params));
    return {"image/png",
            encode_png(image, asked.has("rows") ? PngCompression::quick : PngCompression::small)};
  }

  const Warnings& warnings() const { return warnings_; }

 private:
  JsonOutput solids_json() const {
    std::map<std::string, std::uint64_t> counts;
    for (const PlacedSolid& placed : renderer_.analysis().scene.expansion.solids)
      ++counts[placed.solid->name];
    JsonOutput solids = JsonOutput::array();
    for (const auto& [name, count] : counts)
      solids.push(json_object({{"name", name}, {"count", count}}));
    return solids;
  }

  JsonOutput scene_json() const {
    const app::SceneAnalysis& analysis = renderer_.analysis();
    const app::Framing framing = frame(analysis, request_);
    JsonOutput options = json_object({});
    for (const Option& option : picture_options()) {
      if (!arguments_.has(option.name)) continue;
      options.add(option.name, option.value.empty() ? std::vector<std::string>{""}
                                                    : arguments_.values(option.name));
    }
    const auto holds = [&](const char* path) {
      return input_.run() != nullptr && input_.run()->has(path);
    };
    return json_object({{"name", *arguments_.config},
                        {"command", "aktis render " + config_words(arguments_)},
                        {"options", options},
                        {"position", framing.position},
                        {"target", framing.target},
                        {"up", request_.camera.up},
                        {"fov", request_.camera.fov},
                        {"front_cut", framing.cutting == app::RenderRequest::Cutting::front},
                        {"lower", analysis.focus.lower},
                        {"upper", analysis.focus.upper},
                        {"events", input_.run() != nullptr ? input_.run()->events : 0},
                        {"has_tracks", holds("tracks/indptr")},
                        {"has_photons", holds("photons/event")},
                        {"solids", solids_json()}});
  }

  const Arguments& arguments_;
  app::RenderRequest request_;
  Warnings warnings_;
  LiveReport live_{warnings_};
  PictureInput input_;
  app::PictureRenderer& renderer_;
};

}  // namespace

ExitStatus view_command(const Arguments& arguments) {
  require_server();
  require_png("view");
  const auto port = static_cast<std::uint16_t>(arguments.count("port", UINT16_MAX).value_or(0));
  const Runtime runtime = start_runtime(arguments);
  Viewer viewer(arguments, runtime);
  const auto announce = [&](const std::string& address, int bound) {
    print_result(
        arguments, json_object({{"address", address}, {"port", static_cast<unsigned>(bound)}}),
        viewer.warnings(),
        fmt::format("Open {0}\nFrom another machine, first run: ssh -N -L {1}:127.0.0.1:{1} "
                    "THIS_HOST\nCtrl-C ends the viewer.\n",
                    address, bound));
  };
  serve(port, announce,
        [&](const std::string& name, const Query& query) { return viewer.respond(name, query); });
  return ExitStatus::done;
}

}  // namespace aktis::cli
