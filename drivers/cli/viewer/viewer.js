// The page of `aktis view`. The program draws every picture; this script moves the camera and
// requests them.
// Names from users' files reach the page through textContent alone.

const $ = (id) => document.getElementById(id);
const canvas = $("picture");
const PREVIEW_MS = 60, STRIP_MS = 120;  // the work that one request should take
const MIN_STRIP_PIXELS = 16000;
const MOST_SWATCHES = 14, MOST_SOLIDS = 300, MOST_MARKS = 100;

function element(tag, text = "", ...children) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.append(...children);
  return made;
}

const clamp = (x, low, high) => Math.min(Math.max(x, low), high);
const add = (a, b, s = 1) => a.map((x, i) => x + s * b[i]);
const times = (s, a) => a.map((x) => s * x);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [1, 2, 0].map((i) => a[i] * b[(i + 1) % 3] - a[(i + 1) % 3] * b[i]);
const length = (a) => Math.hypot(...a);
const unit = (a) => times(1 / length(a), a);
const rounded = (x, digits) => +x.toPrecision(digits);

// ---- What is asked for: the options of `aktis render`

const scene = await (await fetch("scene")).json();
const options = new Map(Object.entries(scene.options));
const camera = {position: scene.position, target: scene.target};
options.delete("from");
if (!options.has("cut")) options.set("cut", [scene.front_cut ? "front" : "none"]);
const photons = options.get("photons") ?? [];

function query(more = {}) {
  for (const name of ["position", "target"]) {
    options.set(name, [camera[name].map((x) => rounded(x, 12)).join()]);
  }
  const pairs = [...options].flatMap(([name, values]) => values.map((value) => [name, value]));
  return new URLSearchParams([...pairs, ...Object.entries(more)]);
}

async function ask(name, more) {
  const response = await fetch(`${name}?${query(more)}`).catch(() => {
    throw new Error("The viewer has ended, or the tunnel to it is closed.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

function showError(error) {
  $("error").hidden = !error;
  $("error").textContent = error?.message ?? "";
}

// ---- Drawing: a coarse picture at once, then finer ones in strips, until anything changes

let version = 0, drawing = false, keyIsOld = true;
let raysPerMs = 200;
let lagMs = 0;  // of a request that needs no work: much, through a long tunnel

const fullSize = () => [canvas.clientWidth, canvas.clientHeight].map(
    (side) => clamp(Math.round(side * devicePixelRatio), 1, 8192));

/** Draws some rows of a picture of the given size, and returns how long the work took. */
async function drawRows([width, height], samples, row, rows) {
  const start = performance.now();
  const response = await ask("frame", {size: `${width}x${height}`, samples, row, rows, "no-legend": ""});
  const bitmap = await createImageBitmap(await response.blob());
  const [fullWidth, fullHeight] = fullSize();
  if (canvas.width !== fullWidth || canvas.height !== fullHeight) {
    Object.assign(canvas, {width: fullWidth, height: fullHeight});
  }
  const stretch = fullHeight / height;
  canvas.getContext("2d").drawImage(bitmap, 0, row * stretch, fullWidth, rows * stretch);
  bitmap.close();
  const ms = performance.now() - start;
  return Math.max(ms - lagMs, ms / 8, 1);
}

async function drawPreview() {
  const [width, height] = fullSize();
  const scale = clamp(Math.sqrt(raysPerMs * PREVIEW_MS / (width * height)), 0.1, 1);
  const size = [Math.ceil(scale * width), Math.ceil(scale * height)];
  const ms = await drawRows(size, 1, 0, size[1]);
  raysPerMs = (raysPerMs + size[0] * size[1] / ms) / 2;
  return scale;
}

async function refine(samples, isCurrent) {
  const size = fullSize();
  const budget = Math.max(STRIP_MS, 2 * lagMs);
  let rows = raysPerMs * budget / size[0] / Math.sqrt(samples);
  for (let row = 0; row < size[1] && isCurrent();) {
    const count = Math.min(Math.max(Math.round(rows), 8, Math.ceil(MIN_STRIP_PIXELS / size[0])), size[1] - row);
    $("status").textContent = `Refining, ${samples} per pixel: ${Math.round(100 * row / size[1])}%`;
    rows = count * Math.min(budget / await drawRows(size, samples, row, count), 2);
    row += count;
  }
}

async function drawVersion(mine) {
  const isCurrent = () => version === mine;
  if (keyIsOld) {
    keyIsOld = false;
    $("status").textContent = "Preparing";
    showKey(await (await ask("key")).json());
    const start = performance.now();
    await createImageBitmap(await (await ask("frame", {size: "1x1", "no-legend": ""})).blob());
    lagMs = performance.now() - start;
  }
  const scale = await drawPreview();
  showError(null);
  showCommand();
  if (isCurrent()) await new Promise((resume) => setTimeout(resume, 40));
  if (scale < 1) await refine(1, isCurrent);
  await refine(16, isCurrent);
}

async function redraw() {
  ++version;
  if (drawing) return;
  drawing = true;
  document.body.dataset.state = "drawing";
  for (let drawn = -1; drawn !== version;) {
    drawn = version;
    await drawVersion(drawn).catch(showError);
  }
  drawing = false;
  $("status").textContent = "";
  document.body.dataset.state = "done";
}

// ---- The panels

function scaleElement(scale) {
  const bar = element("div");
  bar.className = "bar";
  bar.style.background = `linear-gradient(to top, ${scale.colours})`;
  for (const tick of scale.ticks) {
    bar.appendChild(element("span", tick.text)).style.bottom = `${100 * tick.place}%`;
  }
  return element("div", scale.title, bar);
}

function button(text, act) {
  return Object.assign(element("button", text), {onclick: act});
}

/** The first `most` of a list as elements, and a count of the rest. */
function some(list, most, make) {
  const rest = list.length > most ? [element("small", `and ${list.length - most} more`)] : [];
  return [...list.slice(0, most).map(make), ...rest];
}

function showKey(key) {
  $("colour").value = key.colour;
  $("title").textContent = key.title;
  $("caption").textContent = key.caption;
  $("swatches").replaceChildren(...some(key.swatches, MOST_SWATCHES, (swatch) => {
    const patch = element("i");
    patch.style.background = swatch.colour;
    return element("div", "", patch, element("span", swatch.name));
  }));
  $("scales").replaceChildren(...key.scales.map(scaleElement));
  $("marks").replaceChildren(
      ...some(key.marks, MOST_MARKS, (mark) => button(mark.text, () => centre(mark.position))));
  canvas.parentElement.classList.toggle("white", $("white").checked);
}

function showCommand() {
  const quoted = (word) => /^[\w.,=+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const words = [...query()].map(([name, value]) => `--${name}${value && "=" + quoted(value)}`);
  $("command").textContent = [scene.command, ...words, "-o picture.png"].join(" ");
}

function faceElement(face) {
  const facts = {
    "seen from": face.side,
    "media": `${face.before} \u2192 ${face.beyond}`,
    "surface": face.surface ?? "none",
    "channel": face.channel,
    "charge": face.charge && rounded(face.charge, 6),
    "first hit, ns": face.time && rounded(face.time, 6),
    "at, mm": face.position.map((x) => +x.toFixed(3)).join(", "),
    "placed solid": face.placed,
  };
  const rows = Object.entries(facts).filter(([, value]) => value !== undefined).map(
      ([name, value]) => element("tr", "", element("th", name), element("td", value)));
  const hide = button("Hide", () => setHidden(face.solid, true));
  return element("details", "", element("summary", face.solid, hide), element("table", "", ...rows));
}

/** Shows the faces under the pointer, and returns the one that stands out. */
async function pick(event) {
  const [width, height] = fullSize(), scale = height / canvas.clientHeight;
  const at = [scale * event.offsetX, scale * event.offsetY].join();
  const faces = await (await ask("pick", {size: `${width}x${height}`, at})).json();
  const main = Math.max(faces.findIndex((face) => face.opaque), 0);
  $("picked").replaceChildren(
      ...faces.map((face, i) => Object.assign(faceElement(face), {open: i === main})));
  return faces[main];
}

function showSolids() {
  const wanted = $("filter").value.toLowerCase();
  const found = scene.solids.filter((solid) => solid.name.toLowerCase().includes(wanted));
  $("solids").replaceChildren(...some(found, MOST_SOLIDS, (solid) => {
    const box = Object.assign(element("input"), {type: "checkbox", checked: !has("hide", solid.name)});
    box.onchange = () => setHidden(solid.name, !box.checked);
    return element("label", "", box, element("span", solid.name), element("small", solid.count));
  }));
}

// ---- The controls

const has = (name, value) => options.get(name)?.includes(value) ?? false;

function set(name, ...values) {
  options.set(name, values);
  options.set("photons", has("lit", "") ? photons : []);
  keyIsOld ||= name !== "cut";
  redraw();
}

function toggle(name, value, on) {
  set(name, ...(options.get(name) ?? []).filter((other) => other !== value), ...(on ? [value] : []));
}

function setHidden(name, hidden) {
  toggle("hide", name, hidden);
  showSolids();
}

function setUpSwitches() {
  const switches = {opaque: ["opaque", ""], lit: ["lit", ""], white: ["background", "white"],
                    faults: ["mark", "faults"], lost: ["mark", "lost"]};
  if (has("background", "dark")) options.delete("background");
  for (const [id, [name, value]] of Object.entries(switches)) {
    $(id).checked = has(name, value);
    $(id).onchange = () => toggle(name, value, $(id).checked);
  }
  $("lost").disabled = !scene.has_photons;
  $("colour").onchange = () => {
    options.delete("range");
    set("colour", $("colour").value);
  };
}

function setUpCut() {
  const fitSlider = (value) => {
    const axis = "xyz".indexOf($("cut").value[0]);
    $("depth").hidden = axis < 0;
    if (axis < 0) return;
    const [min, max] = [scene.lower[axis], scene.upper[axis]];
    Object.assign($("depth"), {min, max, value: value ?? (min + max) / 2});
  };
  const apply = () =>
    set("cut", $("cut").value + ($("depth").hidden ? "" : rounded(+$("depth").value, 7)));
  const [, kind = "plane", depth] = options.get("cut")[0].match(/^(none|front|[xyz][<>])(.*)/) ?? [];
  $("cut").value = kind;
  fitSlider(depth);
  $("cut").onchange = () => { fitSlider(); apply(); };
  $("depth").oninput = apply;
}

function setUpEvents() {
  for (const part of document.querySelectorAll(".of-run")) part.hidden = scene.events === 0;
  const show = (step) => {
    $("event").value = clamp(Math.round(+$("event").value) + step, 0, scene.events - 1);
    $("all").checked = false;
    set("event", $("event").value);
  };
  $("all").checked = has("event", "all");
  if (!$("all").checked) $("event").value = options.get("event")?.[0] ?? 0;
  $("previous").onclick = () => show(-1);
  $("next").onclick = () => show(1);
  $("event").onchange = () => show(0);
  $("all").onchange = () => $("all").checked ? set("event", "all") : show(0);
  $("tracks").disabled = !scene.has_tracks;
  $("tracks").value = options.get("tracks")?.[0] ?? (scene.has_tracks ? 150 : 0);
  $("tracks").onchange = () => set("tracks", $("tracks").value);
}

async function save() {
  $("save").disabled = true;
  try {
    const picture = await (await ask("frame", {size: fullSize().join("x")})).blob();
    const link = Object.assign(element("a"), {href: URL.createObjectURL(picture), download: "aktis.png"});
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60000);
  } finally {
    $("save").disabled = false;
  }
}

// ---- The camera

const sceneSize = length(add(scene.upper, scene.lower, -1));
const firstAxis = [scene.up[2], scene.up[0], scene.up[1]], secondAxis = cross(scene.up, firstAxis);

function axes() {
  const offset = add(camera.position, camera.target, -1), back = unit(offset);
  const side = cross(scene.up, back), right = length(side) > 1e-9 ? unit(side) : firstAxis;
  return {distance: length(offset), back, right, up: cross(back, right)};
}

function move(shift) {
  camera.position = add(camera.position, shift);
  camera.target = add(camera.target, shift);
  redraw();
}

const centre = (point) => move(add(point, camera.target, -1));

/** Turns about the target or, `inPlace`, about the camera. */
function turn(around, above, inPlace) {
  const {distance, back, right} = axes();
  const azimuth = Math.atan2(-dot(right, firstAxis), dot(right, secondAxis)) + around;
  const elevation = clamp(Math.asin(clamp(dot(back, scene.up), -1, 1)) + above, -1.56, 1.56);
  const level = add(times(Math.cos(azimuth), firstAxis), secondAxis, Math.sin(azimuth));
  const turned = add(times(Math.cos(elevation), level), scene.up, Math.sin(elevation));
  if (inPlace) camera.target = add(camera.position, turned, -distance);
  else camera.position = add(camera.target, turned, distance);
  redraw();
}

function drag(dx, dy, event) {
  if (event.buttons === 1 && !event.shiftKey) return turn(-0.006 * dx, 0.006 * dy, event.ctrlKey);
  const {distance, right, up} = axes();
  const step = 2 * distance * Math.tan(scene.fov * Math.PI / 360) / canvas.clientHeight;
  move(add(times(-step * dx, right), up, step * dy));
}

function setUpCamera() {
  let last = null, travel = 0;
  canvas.onpointerdown = (event) => {
    [last, travel] = [event, 0];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!last) return;
    const dx = event.clientX - last.clientX, dy = event.clientY - last.clientY;
    last = event;
    travel += Math.hypot(dx, dy);
    if (travel > 3) drag(dx, dy, event);
  };
  canvas.onpointerup = canvas.onpointercancel = () => { last = null; };
  canvas.onclick = (event) => travel <= 3 && pick(event).catch(showError);
  canvas.ondblclick = (event) => pick(event).then((face) => face && centre(face.position), showError);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    const {distance, back} = axes(), pixels = event.deltaY * (event.deltaMode === 0 ? 1 : 30);
    const next = clamp(distance * Math.exp(0.0015 * pixels), 1e-6 * sceneSize, 1e4 * sceneSize);
    camera.position = add(camera.target, back, next);
    redraw();
  };
  canvas.onkeydown = (event) => {
    const {distance, back, right} = axes();
    const ways = {KeyW: times(-1, back), KeyS: back, KeyA: times(-1, right), KeyD: right,
                  KeyQ: times(-1, scene.up), KeyE: scene.up};
    if (!(event.code in ways) || event.ctrlKey || event.metaKey) return;
    move(times(Math.min(distance, sceneSize) * (event.shiftKey ? 0.1 : 0.02), ways[event.code]));
  };
  $("reset").onclick = () => {
    Object.assign(camera, {position: scene.position, target: scene.target});
    redraw();
  };
}

document.title = `${scene.name} \u2013 Aktis`;
$("name").textContent = scene.name;
$("filter").oninput = showSolids;
$("save").onclick = () => save().catch(showError);
setUpSwitches();
setUpCut();
setUpEvents();
setUpCamera();
showSolids();
new ResizeObserver(redraw).observe(canvas);
canvas.focus();
