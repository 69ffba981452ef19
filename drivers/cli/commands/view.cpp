// aktis view
#include <map>

#include "core/base/format.hpp"
#include "drivers/app/render/picture_renderer.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/picture_commands.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/cli/viewer/server.hpp"
#include "io/images/png.hpp"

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

const auto object = JsonOutput::object;

Reply json_reply(const JsonOutput& value) { return {"application/json", value.text()}; }

JsonOutput scale_json(const ColourScale& scale) {
  constexpr int segments = 20;
  JsonOutput colours = JsonOutput::array(), ticks = JsonOutput::array();
  for (int i = 0; i <= segments; ++i)
    colours.push(css_colour(scale.paint_at(static_cast<float>(i) / segments)));
  for (const double tick : scale.ticks()) {
    ticks.push(object({{"text", format_number(tick, 7)}, {"place", double{scale.place(tick)}}}));
  }
  return object({{"title", scale.title}, {"colours", colours}, {"ticks", ticks}});
}

JsonOutput key_json(const Display& display) {
  JsonOutput swatches = JsonOutput::array(), scales = JsonOutput::array(),
             marks = JsonOutput::array();
  for (const Swatch& swatch : display.styling.swatches) {
    swatches.push(object({{"name", swatch.name}, {"colour", css_colour(swatch.paint)}}));
  }
  for (const ColourScale& scale : display.scales) scales.push(scale_json(scale));
  for (const Mark& mark : display.marks) {
    marks.push(object({{"position", mark.position}, {"text", mark.text}}));
  }
  return object({{"colour", name_of(display.colouring)},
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
        files_(arguments, warnings_),
        renderer_(files_.input(), runtime.backend(), warnings_) {
    frame(renderer_.analysis(), request_);
    renderer_.prepare(request_);
    report_new_warnings();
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
    const Request request = read_request(asked);
    Framing framing = frame(renderer_.analysis(), request);
    const Display& display = renderer_.prepare(request);
    report_new_warnings();
    if (name == "key") return json_reply(key_json(display));
    if (name == "pick") {
      const std::vector<double> at = read_numbers("at", asked.value("at").value_or(""), 2, "X,Y");
      return json_reply(
          renderer_.pick(framing.params, static_cast<float>(at[0]), static_cast<float>(at[1])));
    }
    RenderParams& params = framing.params;
    params.first_row = asked.count("row", request.height - 1).value_or(0);
    params.rows = request.height - params.first_row;
    params.rows =
        std::max<std::uint32_t>(asked.count("rows", params.rows).value_or(params.rows), 1);
    const Image image = renderer_.finish(request, framing, renderer_.expose(request, params));
    return {"image/png",
            encode_png(image, asked.has("rows") ? PngCompression::quick : PngCompression::small)};
  }

  const Warnings& warnings() const { return warnings_; }

 private:
  void report_new_warnings() {
    report_warnings(warnings_, std::exchange(reported_, warnings_.size()));
  }

  JsonOutput solids_json() const {
    std::map<std::string, std::uint64_t> counts;
    for (const PlacedSolid& placed : renderer_.analysis().scene.expansion.solids)
      ++counts[placed.solid->name];
    JsonOutput solids = JsonOutput::array();
    for (const auto& [name, count] : counts)
      solids.push(object({{"name", name}, {"count", count}}));
    return solids;
  }

  /// The command that draws what the page shows, once the page has added its options.
  std::string render_line() const {
    std::string line = "aktis render " + shell_quoted(*arguments_.config);
    for (const std::string& run : arguments_.operands) line += " " + shell_quoted(run);
    for (const std::string& change : arguments_.values("set"))
      line += " --set " + shell_quoted(change);
    return line;
  }

  JsonOutput scene_json() const {
    const SceneAnalysis& analysis = renderer_.analysis();
    const Framing framing = frame(analysis, request_);
    JsonOutput options = object({});
    for (const Option& option : picture_options()) {
      if (!arguments_.has(option.name)) continue;
      options.add(option.name, option.value.empty() ? std::vector<std::string>{""}
                                                    : arguments_.values(option.name));
    }
    const auto holds = [&](const char* path) {
      return renderer_.run() && renderer_.run()->file().has(path);
    };
    return object({{"name", *arguments_.config},
                   {"command", render_line()},
                   {"options", options},
                   {"position", framing.position},
                   {"target", framing.target},
                   {"up", request_.camera.up},
                   {"fov", request_.camera.fov},
                   {"front_cut", framing.cutting == Request::Cutting::front},
                   {"lower", analysis.focus.lower},
                   {"upper", analysis.focus.upper},
                   {"events", renderer_.events()},
                   {"has_tracks", holds("tracks/indptr")},
                   {"has_photons", holds("photons/event")},
                   {"solids", solids_json()}});
  }

  const Arguments& arguments_;
  Request request_;
  Warnings warnings_;
  std::size_t reported_ = 0;
  RenderFiles files_;
  PictureRenderer renderer_;
};

ExitStatus view(const Arguments& arguments) {
  require_server();
  require_png("view");
  const auto port = static_cast<std::uint16_t>(arguments.count("port", UINT16_MAX).value_or(0));
  const Runtime runtime = start_runtime(arguments);
  Viewer viewer(arguments, runtime);
  const auto announce = [&](const std::string& address, int bound) {
    const std::string number = std::to_string(bound);
    print(arguments.has("json")
              ? object({{"address", address},
                        {"port", static_cast<unsigned>(bound)},
                        {"warnings", viewer.warnings()}})
                    .text()
              : "Open " + address + "\nFrom another machine, first run: ssh -N -L " + number +
                    ":127.0.0.1:" + number + " THIS_HOST\nCtrl-C ends the viewer.\n");
  };
  serve(port, announce,
        [&](const std::string& name, const Query& query) { return viewer.respond(name, query); });
  return ExitStatus::done;
}

}  // namespace

Command view_command() {
  std::vector<Option> options{{"port", "N", "on 127.0.0.1; default: any that is free"}};
  for (const Option& option : picture_options()) options.push_back(option);
  options.insert(options.end(), {backend_option(), device_option()});
  return {"view", "explore the detector and its events in a browser", options, view,
          "CONFIG [RUN]"};
}

}  // namespace aktis::cli
