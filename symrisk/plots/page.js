
// Draws the curves for the sliders' values. Words from the data only ever go into textContent.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { axis } = data;
const FRAME = { left: 56, right: 624, top: 20, bottom: 356 };
const SAMPLES = 241;
const STAR = { d: "M0 -10L2.4 -3.2 9.5 -3.1 3.8 1.2 5.9 8.1 0 4 -5.9 8.1 -3.8 1.2 -9.5 -3.1 -2.4 -3.2z", fill: "#f0e442" };
const DIAMOND = { d: "M0 -6L6 0 0 6 -6 0z", fill: "#fff" };
const settings = data.sliders.map((slider) => slider.start);

const short = (x) => String(Number(x.toPrecision(4))).replace("-", "−");
const stretched = axis.is_log ? Math.log10 : (x) => x;

function svg(parent, tag, attributes, words = "") {
  const element = document.createElementNS(byId("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = words;
  return parent.appendChild(element);
}

// The height of each curve, or NaN where it has none.
function heightsAt(x) {
  const value = evaluator(data.steps, [x, ...settings]);
  return data.curves.map(({ pieces }) => {
    const piece = data.domain.every(value) && pieces.find(({ where }) => where.every(value));
    return piece ? value(piece.value) : NaN;
  });
}

function samples() {
  const [low, high] = [axis.low, axis.high].map(stretched);
  const spaced = Array.from({ length: SAMPLES }, (_, i) => low + ((high - low) * i) / (SAMPLES - 1));
  const places = spaced.map((x) => (axis.is_log ? 10 ** x : x));
  return axis.is_whole ? [...new Set(places.map(Math.round))] : places;
}

function ticks(low, high, least = 0) {
  const decade = 10 ** Math.floor(Math.log10((high - low) / 7));
  const step = Math.max(least, decade * [1, 2, 5, 10].find((k) => (high - low) / (decade * k) <= 7));
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

// All of the curves but the far reaches of a pole, rounded up so that the frame seldom moves.
function heightsShown(rows) {
  const sorted = rows.map((row) => row.filter(Number.isFinite).sort((a, b) => a - b)).filter((row) => row.length);
  const share = (q) => [0, ...sorted.map((row) => row[Math.round(q * (row.length - 1))])];
  const [low, high] = [Math.min(...share(0.15)), Math.max(...share(0.85))];
  const span = high - low || 1;
  const roundedUp = (x) => {
    const decade = 10 ** Math.floor(Math.log10(x));
    return x > 0 ? decade * [1, 1.5, 2, 3, 5, 7, 10, 15].find((k) => decade * k > x) : 0;
  };
  const bottom = -roundedUp(-Math.max(Math.min(...share(0)), low - span));
  return [bottom, roundedUp(Math.min(Math.max(...share(1)), high + span)) || Number(bottom === 0)];
}

function drawFrame(chart, toX, toY, [bottom, top]) {
  const [low, high] = [axis.low, axis.high].map(stretched);
  const inDecades = axis.is_log && high - low >= 2;
  const across = inDecades ? ticks(low, high, 1).map((k) => 10 ** k) : ticks(axis.low, axis.high, +axis.is_whole);
  for (const x of across) {
    svg(chart, "path", { d: `M${toX(x)} ${FRAME.bottom}v5`, stroke: "#111" });
    svg(chart, "text", { x: toX(x), y: FRAME.bottom + 19, "text-anchor": "middle" }, short(x));
  }
  for (const y of ticks(bottom, top)) {
    svg(chart, "path", { d: `M${FRAME.left} ${toY(y)}H${FRAME.right}`, stroke: "#e6e6e6" });
    svg(chart, "text", { x: FRAME.left - 7, y: toY(y) + 4, "text-anchor": "end" }, short(y));
  }
  svg(chart, "path", { d: `M${FRAME.left} ${FRAME.top}V${FRAME.bottom}H${FRAME.right}`, stroke: "#111", fill: "none" });
  const middle = (FRAME.left + FRAME.right) / 2;
  svg(chart, "text", { x: middle, y: 395, "text-anchor": "middle", "font-style": "italic", "font-size": 16 }, axis.name);
}

function stroke({ colour, dashes, width }) {
  const thick = 1.4 * width;
  return { fill: "none", stroke: colour, "stroke-width": thick, "stroke-dasharray": dashes.map((d) => d * thick).join(" ") };
}

function outline(places, row, toX, toY, [bottom, top]) {
  const side = (y) => (y > top) - (y < bottom);
  const moves = row.map((y, i) => {
    const isJoined = Number.isFinite(row[i - 1]) && side(y) * side(row[i - 1]) >= 0; // never across a pole
    return Number.isFinite(y) ? `${isJoined ? "L" : "M"}${toX(places[i])} ${Math.max(-1e5, Math.min(1e5, toY(y)))}` : "";
  });
  return moves.join("");
}

function drawInfinite(chart, places, row, toX) {
  const half = axis.is_whole ? 0.5 : 0;
  row.forEach((y, i) => {
    if (y !== Infinity || row[i - 1] === Infinity) return;
    const after = row.findIndex((later, j) => j > i && later !== Infinity);
    const [left, right] = [Math.max(axis.low, places[i] - half), after < 0 ? axis.high : places[after - 1] + half].map(toX);
    svg(chart, "rect", { x: left, y: FRAME.top, width: Math.max(1, right - left), height: FRAME.bottom - FRAME.top, fill: "#ddd" });
    svg(chart, "text", { x: (left + right) / 2, y: FRAME.top - 4, "text-anchor": "middle", "font-size": 16 }, "∞");
  });
}

// The proved minimum where a case applies. Otherwise the lowest point that is drawn, and it says so.
function best(places, row, value) {
  const found = data.cases.find(({ where }) => where.every(value));
  [...byId("optimum").children].forEach((line, at) => line.classList.toggle("current", at === found?.at));
  if (found?.value === null) return { points: [], words: "Unbounded below." };
  if (found && Number.isFinite(value(found.value))) {
    const [level, points] = [value(found.value), found.points.map(value)];
    const where = points.length ? `at ${axis.name} = ${points.map(short).join(", ")}` : "is not attained";
    const name = data.is_numerical ? "★ Numerical minimum" : "★ Minimum";
    return { level, points, mark: STAR, words: `${points.length ? name : "The infimum"} ${short(level)} ${where}.` };
  }
  const level = Math.min(...row.filter(Number.isFinite));
  if (level === Infinity) return { points: [], words: "The curve has no value in this range." };
  const point = places[row.indexOf(level)];
  return { level, points: [point], mark: DIAMOND, words: `◇ Lowest drawn: ${short(level)} at ${axis.name} = ${short(point)}. This is not a proved minimum.` };
}

function draw() {
  const [chart, value] = [byId("chart"), evaluator(data.steps, [NaN, ...settings])];
  settings.forEach((setting, at) => (byId(`shown${at}`).textContent = short(setting)));
  chart.replaceChildren();
  const broken = data.assumptions.find(([step]) => !value(step));
  if (broken) {
    byId("status").textContent = `These values break the assumption ${broken[1]}.`;
    return;
  }
  const places = samples();
  const rows = transposed(places.map(heightsAt));
  const [bottom, top] = heightsShown(rows);
  const share = (x) => (stretched(x) - stretched(axis.low)) / (stretched(axis.high) - stretched(axis.low));
  const toX = (x) => FRAME.left + (FRAME.right - FRAME.left) * share(x);
  const toY = (y) => FRAME.bottom - ((FRAME.bottom - FRAME.top) * (y - bottom)) / (top - bottom);
  drawInfinite(chart, places, rows.at(-1), toX);
  drawFrame(chart, toX, toY, [bottom, top]);
  const box = { x: FRAME.left, y: FRAME.top, width: FRAME.right - FRAME.left, height: FRAME.bottom - FRAME.top + 2 };
  const clipped = svg(chart, "svg", { ...box, viewBox: Object.values(box).join(" ") });
  data.curves.forEach((curve, at) => {
    svg(clipped, "path", { class: "curve", d: outline(places, rows[at], toX, toY, [bottom, top]), ...stroke(curve) });
  });
  const { level, points, mark, words } = best(places, rows.at(-1), value);
  const visible = points.filter((x) => axis.low <= x && x <= axis.high);
  for (const x of visible) {
    svg(chart, "path", { d: `M${toX(x)} ${FRAME.bottom}V${toY(level)}`, stroke: "#555" });
    svg(chart, "path", { class: "mark", transform: `translate(${toX(x)} ${toY(level)})`, stroke: "#111", ...mark });
  }
  byId("status").textContent = words + (points.length && !visible.length ? " That is outside the range shown." : "");
}

for (const curve of data.curves) {
  const item = byId("legend").appendChild(document.createElement("li"));
  svg(svg(item, "svg", { width: 44, height: 10 }), "path", { d: "M0 5H44", ...stroke(curve) });
  item.append(curve.label);
}

// The inputs take any value, so that each starts exactly where it was asked to. They snap when moved.
data.sliders.forEach(({ low, high, step }, at) => {
  const input = byId(`slider${at}`);
  input.addEventListener("input", () => {
    const snapped = Number((Math.round(input.valueAsNumber / step) * step).toPrecision(12));
    settings[at] = Math.max(low, Math.min(high, snapped));
    draw();
  });
});
draw();
