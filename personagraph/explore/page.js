"use strict";
// Whatever came from a user goes into the page as textContent, or onto the canvas.

const { user, events, themes, things } = JSON.parse(document.getElementById("data").textContent);
const field = Object.fromEntries(
  ["search", "theme", "from", "to", "reset", "panel"].map((id) => [id, document.getElementById(id)]),
);
// With more events than this in view, the overview has themes alone.
const MOST_WITH_THINGS = 1000;
const MOST_THEMES = 24;
const MOST_THINGS = 36;
const EVENTS_A_PAGE = 40;
const LOOKS = { like: ["▲ ", "#1a7f4b"], dislike: ["✖ ", "#c8312f"] };

const tops = themes.filter((theme) => theme.depth === 0);
const topOf = [];
tops.forEach((theme) => theme.rows.forEach((row) => (topOf[row] = theme)));
themes.forEach((theme, number) => (theme.id = `theme ${number}`));
things.forEach((thing, number) => (thing.id = `thing ${number}`));

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchable = events.map(([, , , text]) => folded(text));
const short = (text, most) => (text.length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const tint = (colour) =>
  `rgb(${[1, 3, 5].map((at) => Math.round(204 + parseInt(colour.slice(at, at + 2), 16) / 5))})`;

const network = new vis.Network(document.getElementById("graph"), {}, {
  layout: { randomSeed: 1, improvedLayout: false },
  nodes: { shape: "box", margin: 7, font: { face: "system-ui, sans-serif" } },
  edges: { smooth: false },
  physics: {
    solver: "forceAtlas2Based",
    forceAtlas2Based: { avoidOverlap: 0.5, centralGravity: 0.02, springLength: 60 },
    stabilization: { iterations: 300 },
  },
});
// By id, the themes and things in view, each with only the rows that pass the filters.
let shown = new Map();
let passing = [];

function passingRows() {
  const words = folded(field.search.value).split(/\s+/).filter(Boolean);
  const has = (text) => words.every((word) => text.includes(word));
  const named = new Set(words.length ? things.filter((t) => has(folded(t.name))).flatMap((t) => t.rows) : []);
  const [from, to, top] = [field.from.value, field.to.value, tops[field.theme.value]];
  return [...events.keys()].filter((row) => {
    const day = events[row][1];
    const inTime = (!from || day >= from) && (!to || (day && day <= to));
    return inTime && (!top || topOf[row] === top) && (named.has(row) || has(searchable[row]));
  });
}

function within(all, rows) {
  const kept = new Set(rows);
  return all
    .map((each) => ({ ...each, rows: each.rows.filter((row) => kept.has(row)) }))
    .filter((each) => each.rows.length);
}

function chosenHubs() {
  const parts = themes.filter((theme) => theme.depth && String(theme.top) === field.theme.value);
  const hubs = within(parts.length ? parts : tops, passing);
  return hubs.sort((a, b) => b.rows.length - a.rows.length).slice(0, MOST_THEMES);
}

// Each hub gets its most telling thing in turn, so that the small ones are not left bare.
function chosenThings(hubs, all) {
  const wanted = folded(field.search.value.trim());
  const weight = (thing) =>
    Math.log(thing.rows.length) + 2 * (thing.weight ?? 0) + (wanted && folded(thing.name).includes(wanted) ? 9 : 0);
  const turns = new Map(hubs.map((hub) => [hub, 0]));
  return all
    .sort((a, b) => weight(b) - weight(a))
    .map((thing) => ({ ...thing, turn: turns.set(thing.hub, turns.get(thing.hub) + 1).get(thing.hub) }))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MOST_THINGS);
}

function housed(hubs) {
  const hubOf = [];
  hubs.forEach((hub) => hub.rows.forEach((row) => (hubOf[row] = hub)));
  return within(things, hubs.flatMap((hub) => hub.rows)).map((thing) => {
    const counts = new Map();
    thing.rows.forEach((row) => counts.set(hubOf[row], (counts.get(hubOf[row]) ?? 0) + 1));
    const [hub, second] = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
    return { ...thing, hub, second };
  });
}

// Each hub is tied to the one with which it shares most things.
function hubEdges(hubs, all) {
  return hubs.flatMap((hub) => {
    const counts = new Map();
    all.filter((t) => t.hub === hub && t.second).forEach((t) => counts.set(t.second, (counts.get(t.second) ?? 0) + 1));
    const nearest = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a)).slice(0, 1);
    return nearest.map((other) => ({ from: hub.id, to: other.id, color: "#bbb", length: 160 }));
  });
}

function hubNode(hub) {
  return {
    id: hub.id,
    label: `${hub.name.split(", ").slice(0, 3).map((name) => short(name, 22)).join("\n")}\n(${counted(hub.rows.length, "event")})`,
    color: { background: tint(hub.colour), border: hub.colour, highlight: { background: "white", border: hub.colour } },
    borderWidth: 3,
    font: { size: 17 },
    mass: 2,
  };
}

function thingNode(thing) {
  const [mark, color] = LOOKS[thing.polarity] ?? ["", "#222"];
  const border = thing.hub.colour;
  return {
    id: thing.id,
    label: mark + short(thing.name, 22),
    color: { background: "white", border, highlight: { background: tint(border), border } },
    font: { color, size: 15 },
  };
}

function draw() {
  passing = passingRows();
  const hubs = chosenHubs();
  const all = housed(hubs);
  const isBroad = passing.length > MOST_WITH_THINGS && !field.theme.value && !field.search.value;
  const chosen = isBroad ? [] : chosenThings(hubs, all);
  const edges = chosen.flatMap((thing) => [
    { from: thing.hub.id, to: thing.id, color: thing.hub.colour },
    ...(thing.second ? [{ from: thing.second.id, to: thing.id, color: "#ddd", physics: false }] : []),
  ]);
  shown = new Map([...hubs, ...chosen].map((each) => [each.id, each]));
  document.body.dataset.state = "drawing";
  network.setOptions({ physics: { enabled: true } });
  network.setData({
    nodes: [...hubs.map(hubNode), ...chosen.map(thingNode)],
    edges: isBroad ? hubEdges(hubs, all) : edges,
  });
  if (!hubs.length) settle();
  describe();
}

// Springs leave some boxes overlapping. Each in turn moves out along a spiral until it is free.
function settle() {
  network.setOptions({ physics: { enabled: false } });
  network.redraw();
  const taken = [];
  const stretch = Math.sqrt(Math.min(2, innerWidth * 0.7 / innerHeight));
  for (const [id, { x, y }] of Object.entries(network.getPositions([...shown.keys()]))) {
    const { left, right, top, bottom } = network.getBoundingBox(id);
    const box = { width: right - left, height: bottom - top };
    const clashes = (other) =>
      Math.abs(box.x - other.x) < (box.width + other.width) / 2 + 2 &&
      Math.abs(box.y - other.y) < (box.height + other.height) / 2 + 2;
    for (let step = 0; !step || taken.some(clashes); step++) {
      box.x = x * stretch * 0.8 + 0.5 * step * Math.cos(step);
      box.y = (y / stretch) * 0.8 + 0.5 * step * Math.sin(step);
    }
    taken.push(box);
    network.moveNode(id, box.x, box.y);
  }
  network.redraw();
  network.fit({ maxZoomLevel: 1.1 });
  document.body.dataset.state = "ready";
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function button(text, onclick) {
  return Object.assign(element("button", text), { onclick });
}

function listEvents(rows) {
  for (const row of rows.slice(0, EVENTS_A_PAGE)) {
    const [id, day, author, text] = events[row];
    const card = element("div", "", "event");
    card.style.borderColor = topOf[row].colour;
    card.append(element("div", [day, author, id].filter(Boolean).join(" · "), "faint"), element("div", text));
    field.panel.append(card);
  }
  const rest = rows.slice(EVENTS_A_PAGE);
  if (rest.length) {
    field.panel.append(button(`${rest.length} more`, ({ target }) => (target.remove(), listEvents(rest))));
  }
}

// The evidence for a theme or a thing, or with none all the events in view. The latest come first.
function describe(chosen) {
  const rows = chosen?.rows ?? passing;
  const about = chosen?.notes ?? [(chosen ?? tops[field.theme.value])?.summary].filter(Boolean);
  const present = new Set(rows.map((row) => topOf[row])).size;
  if (!chosen && present > MOST_THEMES) about.push(`The ${MOST_THEMES} largest of ${present} themes are drawn.`);
  field.panel.replaceChildren(
    element("h2", chosen?.name ?? (rows.length ? "In view" : "Nothing matches")),
    element("p", [chosen?.type, counted(rows.length, "event")].filter(Boolean).join(" · "), "faint"),
    ...about.map((note) => element("p", note)),
  );
  if (chosen?.depth === 0 && !field.theme.value) field.panel.append(button("Open this theme", () => openTheme(chosen)));
  listEvents([...rows].reverse());
  field.panel.scrollTop = 0;
}

function openTheme(chosen) {
  if (chosen?.depth === 0) {
    field.theme.value = chosen.top;
    draw();
  }
}

document.title = `${user}: personagraph`;
document.getElementById("user").textContent = user;
tops.forEach((theme) => field.theme.add(new Option(short(theme.name, 50), theme.top)));
const filters = [field.search, field.theme, field.from, field.to];
let waiting;
for (const filter of filters) {
  filter.oninput = () => {
    document.body.dataset.state = "drawing";
    clearTimeout(waiting);
    waiting = setTimeout(draw, 200);
  };
}
field.reset.onclick = () => (filters.forEach((filter) => (filter.value = "")), draw());
network.on("stabilizationIterationsDone", settle);
network.on("click", ({ nodes }) => describe(shown.get(nodes[0])));
network.on("doubleClick", ({ nodes }) => openTheme(shown.get(nodes[0])));
draw();
