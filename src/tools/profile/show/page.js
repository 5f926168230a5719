"use strict";
// All text from the report enters the page as text nodes, never as markup.
const report = JSON.parse(document.getElementById("report").textContent);
const tr = (message, ...values) =>
  (report.messages[message] ?? message).replace(/\{(\d)\}/g, (_, place) => values[place]);
const $ = selector => document.querySelector(selector);

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const label = (x, y, text, more = {}) => svg("text", { x, y, "text-anchor": "middle", ...more }, text);
const fill = (selector, ...children) => $(selector).replaceChildren(html("div", {}, ...children));

function choosable(node, action) {
  node.tabIndex = 0;
  node.onclick = action;
  node.onkeydown = event => event.key === "Enter" && action();
  return node;
}

const numberFormat = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const number = value => (Number.isFinite(value) ? numberFormat.format(value) : "–");
const duration = microseconds => (microseconds < 1000 ? `${number(microseconds)} µs` : `${number(microseconds / 1000)} ms`);
const where = place => (place?.line ? `${place.file.split("/").pop()}:${place.line}` : tr("unknown line"));
const sum = (list, of) => list.reduce((total, each) => total + of(each), 0);
const heatOf = kernel => sum(kernel.lines, line => line.heat);
const sectorsOf = counts => counts.global_load_sectors + counts.global_store_sectors;

function byteSize(bytes) {
  const unit = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  if (unit === 0) return tr("{0} bytes", number(bytes));
  return `${number(bytes / 1024 ** unit)} ${["KiB", "MiB", "GiB"][unit - 1]}`;
}

const row = (tag, cells) => html("tr", {}, cells.map(cell => html(tag, { title: cell }, cell)));
const table = (heads, rows) => html("table", {}, row("th", heads), rows);

// One warp's request, as pictures.

const kWidth = 640;
const activeLanes = access =>
  access.example.map((offset, lane) => ({ offset, lane })).filter(each => each.offset >= 0);
const quality = access => (access.cost >= 2 * access.least_cost ? "bad" : "good");

/** Lanes above, the sectors that they touch below, and in each sector the bytes that are used. */
function sectorPicture(access) {
  const lanes = activeLanes(access);
  if (access.memory === "local") {
    for (const each of lanes) each.offset = (Math.floor(each.offset / 4) * 32 + each.lane) * 4;
  }
  const bytes = access.memory === "local" ? 4 : access.bytes;
  const sectors = [...new Set(lanes.map(each => Math.floor(each.offset / 32)))].sort((a, b) => a - b);
  const pitch = kWidth / Math.max(sectors.length, 4), width = pitch - 3;
  const parts = sectors.map((sector, i) =>
    svg("rect", { class: "cell", x: i * pitch, y: 46, width, height: 18 },
        svg("title", {}, tr("bytes {0} to {1}", sector * 32, sector * 32 + 31))));
  for (const { offset, lane } of lanes) {
    const x = sectors.indexOf(Math.floor(offset / 32)) * pitch + (offset % 32) / 32 * width;
    const used = bytes / 32 * width;
    parts.push(svg("line", { class: "wire", x1: lane * 20 + 9, y1: 13, x2: x + used / 2, y2: 46 }),
               svg("rect", { class: quality(access), x, y: 46, width: used, height: 18 }),
               label(lane * 20 + 9, 10, `${lane}`));
  }
  parts.push(label(kWidth / 2, 78, tr("lanes, and the 32-byte sectors that they move; grey bytes go unused")));
  return svg("svg", { viewBox: `0 0 ${kWidth} 82` }, parts);
}

/** A column for each bank, with the words that it serves one above the other. */
function bankPicture(access) {
  const banks = Array.from({ length: 32 }, () => new Map());
  for (const { offset, lane } of activeLanes(access)) {
    for (let word = offset >> 2; word <= (offset + access.bytes - 1) >> 2; ++word) {
      banks[word % 32].set(word, [...(banks[word % 32].get(word) ?? []), lane]);
    }
  }
  const depth = Math.max(...banks.map(bank => bank.size));
  const height = Math.min(16, 128 / depth), bottom = depth * height;
  const parts = banks.flatMap((bank, i) => [
    svg("rect", { class: "cell", x: i * 20, y: 0, width: 18, height: bottom }),
    label(i * 20 + 9, bottom + 11, `${i}`),
    ...[...bank.values()].flatMap((lanes, level) => {
      const y = bottom - (level + 1) * height;
      const name = lanes.length > 1 ? `×${lanes.length}` : `${lanes[0]}`;
      return [svg("rect", { class: quality(access), x: i * 20, y, width: 18, height: height - 1 },
                  svg("title", {}, tr("lanes {0}", lanes.join(", ")))),
              label(i * 20 + 9, y + height - 4, height >= 11 ? name : "", { class: "on" })];
    })]);
  parts.push(label(kWidth / 2, bottom + 25, tr("the 32 banks, and the lanes that each serves in turn")));
  return svg("svg", { viewBox: `0 0 ${kWidth} ${bottom + 29}` }, parts);
}

const kAccessTitles = {
  global: { load: tr("global load"), store: tr("global store"), atomic: tr("global atomic") },
  shared: { load: tr("shared load"), store: tr("shared store"), atomic: tr("shared atomic") },
  local: { load: tr("local load"), store: tr("local store"), atomic: tr("local atomic") },
};

function describeAccess(access) {
  const shared = access.memory === "shared";
  const figures = [access.bytes, number(access.cost / access.requests), number(access.least_cost / access.requests)];
  return [html("p", { class: "note" },
               html("b", {}, tr("{0}, column {1}: ", kAccessTitles[access.memory][access.use], access.column)),
               shared ? tr("{0} bytes a lane, {1} wavefronts a request (at best {2}). The costliest:", ...figures)
                      : tr("{0} bytes a lane, {1} sectors a request (at best {2}). The costliest:", ...figures)),
          shared ? bankPicture(access) : sectorPicture(access)];
}

// The source, and one line of it.

function showLine(kernel, place) {
  const isHere = each => each.file === place.file && each.line === place.line;
  const counts = kernel?.lines.find(isHere) ?? {};
  $("#line-title").textContent = where(place);
  fill("#accesses", (kernel?.accesses ?? []).filter(isHere).flatMap(describeAccess));
  $("#counts").replaceChildren(...Object.entries(counts)
    .filter(([key, value]) => value && !["file", "line", "heat"].includes(key))
    .map(([key, value]) =>
      html("div", {}, html("span", {}, report.counters[key]), html("span", {}, number(value)))));
  for (const each of $("#source").children) {
    each.classList.toggle("chosen", each.dataset.at === `${place.file}:${place.line}`);
  }
}

function describeKernel(kernel) {
  const operations = kernel.fp16_operations + kernel.fp32_operations + kernel.fp64_operations;
  return [tr("{0}% occupancy, limited by {1}", number(kernel.theoretical_occupancy_percent), tr(kernel.occupancy_limit)),
          tr("an estimated {0} registers", kernel.estimated_registers),
          tr("{0} shared", byteSize(kernel.static_shared_bytes)),
          tr("{0} floating-point operations", number(operations)),
          tr("the margin shows each line's share of the cost")].join(" · ");
}

function showSource(kernel, place) {
  const lines = kernel?.lines ?? [];
  place ??= lines.reduce((a, b) => (b.heat > a.heat ? b : a), lines[0] ?? kernel);
  $("#source-title").textContent = kernel?.name ?? tr("Host code");
  $("#facts").textContent = kernel ? describeKernel(kernel) : "";
  kernelRows.forEach((each, key) => each.classList.toggle("chosen", key === kernel));

  const total = kernel ? heatOf(kernel) : 0, rows = [];
  const files = new Set([place.file, ...lines.map(line => line.file)]);
  for (const file of files) {
    const heats = new Map(lines.filter(line => line.file === file).map(line => [line.line, line.heat / total]));
    if (files.size > 1) rows.push(html("div", {}, html("b", {}, file)));
    (report.sources[file] ?? tr("(this source cannot be read)")).split(/\r?\n/).forEach((text, i) => {
      const share = heats.get(i + 1);
      const style = share ? `background: rgba(240, 100, 30, ${0.08 + 0.75 * Math.sqrt(share)})` : "";
      const shown = html("div", {}, html("span", { class: "heat", style }, share >= 0.005 ? `${Math.round(share * 100)}%` : ""),
                         html("span", { class: "number" }, `${i + 1}`), text);
      shown.dataset.at = `${file}:${i + 1}`;
      rows.push(share ? choosable(shown, () => showLine(kernel, { file, line: i + 1 })) : shown);
    });
  }
  $("#source").replaceChildren();
  build($("#source"), {}, rows);
  showLine(kernel, place);
  $("#source").scrollTop = ($("#source .chosen")?.offsetTop ?? 0) - 150;
}

// The whole program.

const kernelRows = new Map();

function showKernels(kernels) {
  for (const kernel of kernels) {
    kernelRows.set(kernel, choosable(row("td", [
      kernel.name, number(kernel.launches), number(sectorsOf(kernel)),
      number(sectorsOf(kernel) / (kernel.global_load_requests + kernel.global_store_requests)),
      number(kernel.shared_bank_conflicts), number(kernel.thread_instructions / kernel.instructions),
      `${number(kernel.theoretical_occupancy_percent)}%`]), () => showSource(kernel)));
  }
  fill("#kernels", table([tr("kernel"), tr("launches"), tr("sectors"), tr("per request"), tr("bank conflicts"),
                          tr("active lanes"), tr("occupancy")], [...kernelRows.values()]));
  const shapes = kernels.flatMap(kernel => kernel.shapes.map(shape => ({ kernel, ...shape })))
    .sort((a, b) => b.predicted_microseconds - a.predicted_microseconds).slice(0, 100);
  fill("#launches", table([tr("kernel"), tr("blocks x threads"), tr("launches"), tr("each"), tr("bound by")],
    shapes.map(shape => choosable(row("td", [
      shape.kernel.name, `${number(shape.blocks / shape.launches)} × ${shape.threads_per_block}`, number(shape.launches),
      duration(shape.predicted_microseconds / shape.launches), report.limits[shape.bound_by]]),
    () => showSource(shape.kernel)))));
}

const followAdvice = advice =>
  showSource(report.kernels.find(kernel => kernel.name === advice.kernel), advice);

function showAdvice() {
  build($("#advice"), {}, report.advice.map(advice => choosable(
    html("li", {}, html("b", {}, advice.kind), " ",
         advice.kernel ? tr("at {0} in {1}", where(advice), advice.kernel) : tr("at {0}", where(advice)),
         ` (${duration(advice.saved_microseconds)})`,
         html("div", {}, advice.evidence), html("div", { class: "note" }, advice.change)),
    () => followAdvice(advice))));
  if (report.advice.length === 0) $("#advice").replaceWith(html("p", { class: "note" }, tr("No advice.")));
}

/** Each kernel sits on the roof: the most that its intensity allows. */
function showRoofline(kernels) {
  const { operations, bytes } = report.peak;
  const limit = intensity => Math.min(operations, intensity * bytes);
  const x = intensity => 70 + (Math.log10(intensity) + 2) * 110;
  const y = rate => 150 - (Math.log10(rate) - 9) * 27;
  const parts = [];
  for (const intensity of [0.01, 0.1, 1, 10, 100, 1000]) {
    parts.push(svg("path", { class: "grid", d: `M${x(intensity)} 10V150` }), label(x(intensity), 162, `${intensity}`));
  }
  for (const rate of [1e10, 1e12, 1e14]) {
    parts.push(svg("path", { class: "grid", d: `M70 ${y(rate)}H620` }),
               label(66, y(rate) + 3, `${rate / 1e12} TFLOP/s`, { "text-anchor": "end" }));
  }
  const corners = [0.01, operations / bytes, 1000].map(each => `${x(each)},${y(limit(each))}`);
  parts.push(svg("polyline", { class: "roof", points: corners.join(" ") }));
  const labelled = [];
  kernels.forEach(kernel => {
    const moved = 32 * (sectorsOf(kernel) + kernel.local_load_sectors + kernel.local_store_sectors);
    const done = kernel.fp16_operations + kernel.fp32_operations + kernel.fp64_operations;
    if (done === 0) return;
    const intensity = Math.min(1000, Math.max(0.01, done / moved));
    const cx = x(intensity), cy = y(limit(intensity));
    parts.push(choosable(svg("circle", { class: "bad", cx, cy, r: 4 },
                             svg("title", {}, tr("{0}: {1} operations a byte", kernel.name, (done / moved).toPrecision(3)))),
                         () => showSource(kernel)));
    if (labelled.some(other => Math.abs(other - cx) < 60)) return;
    labelled.push(cx);
    parts.push(label(cx - 4, cy + 17, kernel.name.slice(0, 16), { "text-anchor": "start" }));
  });
  parts.push(label(345, 176, tr("floating-point operations for each byte of sectors, if no cache helps; a bound, not a measurement")));
  fill("#roofline", svg("svg", { viewBox: `0 0 ${kWidth} 180` }, parts));
}

const kColours = { copy_to_device: "#d9480f", copy_to_host: "#f0a020", launch: "#2563c9", graph: "#2563c9", wait: "#98a2b3" };

/** A canvas, since there may be thousands of events. The wheel zooms. */
function showTimeline({ calls, events, measured_on: measured }) {
  const trackOf = call => (call.action === "wait" && call.blocking ? tr("host") : tr("stream {0}", call.stream));
  const titleOf = call => (call.action === "launch" ? call.name : tr(call.name));
  const tracks = [...new Set(calls.map(trackOf))].sort().slice(0, 32);
  const rows = calls.map(call => tracks.indexOf(trackOf(call)));
  const span = i => events[i].slice(2);
  const timeOf = call => call.measured_microseconds + call.predicted_microseconds;
  let first = Infinity, last = 0;
  events.forEach((_, i) => {
    first = Math.min(first, span(i)[0]);
    last = Math.max(last, span(i)[0] + span(i)[1]);
  });
  const canvas = $("canvas"), pen = canvas.getContext("2d"), margin = 130, height = 44;
  canvas.width = 2 * kWidth;
  canvas.height = Math.max(1, tracks.length) * height;
  let from = first, to = last;
  const x = time => margin + (time - from) / (to - from) * (canvas.width - margin);
  const timeAt = mouse =>
    from + (mouse.offsetX / canvas.clientWidth * canvas.width - margin) / (canvas.width - margin) * (to - from);

  function draw() {
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.font = "20px sans-serif";
    const drawnAt = tracks.map(() => -1);
    events.forEach(([call], i) => {
      const [start, duration] = span(i), track = rows[call];
      const left = Math.max(margin, Math.floor(x(start))), width = x(start + duration) - left;
      if (track < 0 || width < 0 || left > canvas.width || (width < 1 && drawnAt[track] === left)) return;
      drawnAt[track] = left;
      pen.fillStyle = kColours[calls[call].action] ?? "#2f9e77";
      pen.fillRect(left, track * height + 4, Math.max(1, width - 2), height - 8);
      pen.fillStyle = "#fff";
      const name = titleOf(calls[call]).replace(/^copy | (for )?(the|an?)(?= )/g, "");
      if (width > 60) pen.fillText(name.slice(0, width / 8), left + 5, track * height + 29, width - 10);
    });
    pen.fillStyle = "#667085";
    tracks.forEach((name, track) => pen.fillText(name, 0, track * height + 29));
  }

  canvas.onwheel = wheel => {
    wheel.preventDefault();
    const at = timeAt(wheel), factor = wheel.deltaY > 0 ? 1.5 : 1 / 1.5;
    if (factor < 1 && to - from < 1) return;
    [from, to] = [Math.max(first, at - (at - from) * factor), Math.min(last, at + (to - at) * factor)];
    draw();
  };
  canvas.onmousemove = mouse => {
    const at = timeAt(mouse), track = Math.floor(mouse.offsetY / canvas.clientHeight * tracks.length);
    const event = events.find(([call], i) => rows[call] === track && span(i)[0] <= at && at < span(i)[0] + span(i)[1]);
    if (!event) return;
    const call = calls[event[0]];
    $("#event").textContent = tr("{0} at {1}", titleOf(call), where(call.callers[0])) +
      (event[1] ? `, ${byteSize(event[1])}` : "") + `, ${duration(event[3])}`;
  };
  draw();

  $("#event").textContent = measured
    ? tr("{0} events, over {1} ms. Scroll to zoom.", number(events.length), number((last - first) / 1000))
    : tr("{0} events, over a predicted {1} ms. Scroll to zoom.", number(events.length), number((last - first) / 1000));
  const all = calls.reduce((sum, call) => sum + call.count, 0);
  if (all > events.length) $("#event").append(" ", tr("They are the first of {0}.", number(all)));
  const heaviest = [...calls].sort((a, b) => timeOf(b) - timeOf(a));
  fill("#calls", table([tr("call"), tr("called from"), tr("stream"), tr("count"), tr("bytes"), "µs"],
    heaviest.slice(0, 200).map(call => row("td", [
      titleOf(call), where(call.callers[0]), `${call.stream}`, number(call.count), call.bytes ? byteSize(call.bytes) : "",
      number(timeOf(call))]))));
}

const kernels = [...report.kernels].sort((a, b) => b.predicted_microseconds - a.predicted_microseconds);
document.title = $("h1").textContent = tr("Profile of {0}", report.program);
document.documentElement.lang = report.language;
const kHeadings = [tr("Advice, by the time that it would save"), tr("Kernels"), tr("Predicted times"), tr("Roofline"), tr("Timeline"), tr("Source"), tr("Line")];
document.querySelectorAll("h2").forEach((heading, i) => heading.append(kHeadings[i]));
$("#subtitle").textContent = report.timeline.measured_on
  ? tr("timed on the {0}; counts need the CPU device", report.timeline.measured_on)
  : tr("counted by Lockstep on the CPU, for the {0}", report.peak.name);
showAdvice();
showKernels(kernels);
showRoofline(kernels);
showTimeline(report.timeline);
for (const part of kernels.length ? [] : ["#kernels", "#launches", "#roofline"]) $(part).parentNode.hidden = true;
const opening = report.advice.find(advice => advice.kernel) ?? report.advice[0];
if (opening?.kernel || (opening && kernels.length === 0)) followAdvice(opening);
else if (kernels.length > 0) showSource(kernels[0]);
