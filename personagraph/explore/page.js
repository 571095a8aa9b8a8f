"use strict";
// The filters, and the panel. The panel lists all that the diagram draws or has no room for.

const PAGE_SIZE = 40;

const byId = (id) => document.getElementById(id);
const button = (text, onclick, className) => Object.assign(element("button", text, className), { onclick });
const normalize = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[‘’ʼ´`]/g, "'").toLowerCase();

const filters = Object.fromEntries(["search", "view", "from", "to"].map((id) => [id, byId(id)]));
const panel = byId("panel");
const firstView = memories.length || !events.length ? "known" : "themes";
const searchable = events.map(([, , , text]) => normalize(text));
const diagram = new Diagram(byId("graph"), (node) => describe(node?.record), countDrawn);
let inView;

// A test for normalized text that has each word of the search, or its plural. Unspaced scripts match anywhere.
function searchTest() {
  const patterns = normalize(filters.search.value).split(/\s+/).filter(Boolean).map((word) => {
    const escaped = word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const isUnspaced = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Hangul}]/u.test(word);
    return new RegExp(isUnspaced ? escaped : `(?<![\\p{L}\\p{N}])${escaped}(e?s)?(?![\\p{L}\\p{N}])`, "u");
  });
  return patterns.length ? (text) => patterns.every((pattern) => pattern.test(text)) : undefined;
}

// The events and memories that pass the filters. A search finds the events behind a memory or a name too.
function filtered() {
  const [test, from, to, opened] = [searchTest(), filters.from.value, filters.to.value, topLevel[filters.view.value]];
  const matches = test && ((text) => test(normalize(text)));
  const isInRange = (row) => {
    const day = events[row][1];
    return (!from || day >= from) && (!to || (day && day <= to)) && (!opened || topLevelOf[row] === opened);
  };
  const shown = memories.filter((memory) => memory.rows.some(isInRange) && (!matches || matches(memory.text)));
  const found = new Set(matches ? [...shown, ...entities.filter((e) => matches(e.name))].flatMap((e) => e.rows) : []);
  const rows = [...events.keys()].filter((row) => isInRange(row) && (!test || found.has(row) || test(searchable[row])));
  return { rows, shown, opened, matches, isFiltered: Boolean(test || from || to) };
}

function draw() {
  inView = filtered();
  const { rows, shown, opened, matches } = inView;
  const isKnown = filters.view.value === "known" && shown.length;
  Object.assign(inView, isKnown ? knowledgeView(shown) : themeView(rows, opened, matches));
  for (const { element, record } of inView.nodes) element.ondblclick = () => record.depth === 0 && openView(record.top);
  diagram.show(inView.nodes, inView.edges);
  describe();
  document.body.dataset.state = "ready";
}

function openView(view) {
  filters.view.value = view;
  draw();
  panel.focus();
}

function countDrawn(nodes) {
  const keys = new Set(nodes.map((node) => node.record.key));
  const [all, drawn, noun] = inView.themes
    ? [inView.themes.length, nodes.filter((node) => "depth" in node.record).length, "themes"]
    : [inView.shown.length, inView.shown.filter((memory) => keys.has(memory.key)).length, "memories"];
  byId("drawn").textContent = drawn < all ? `${drawn} of ${all} ${noun} are drawn. The panel lists them all.` : "";
}

// Fills the panel with one theme, topic or entity, or else with all that is in view.
function describe(record) {
  panel.replaceChildren();
  if (record && !record.isUser) describeRecord(record);
  else describeView();
  panel.scrollTop = 0;
}

function describeRecord(record) {
  const own = record.own ?? record.memories?.map((number) => memories[number]) ?? [];
  const rows = record.rows ?? [...new Set(own.flatMap((memory) => memory.rows))].sort((a, b) => a - b);
  panel.append(
    button("← Back", () => select(), "back"),
    element("h2", record.name),
    element("p", [record.type, counted(rows.length, "event")].filter(Boolean).join(" · "), "faint"),
  );
  if (record.summary) panel.append(element("p", record.summary));
  if (record.depth === 0 && !inView.opened) panel.append(button("Open this theme", () => openView(record.top)));
  list("Memories", own, memoryItem);
  list("Events", [...rows].reverse(), eventItem);
}

function describeView() {
  const { rows, shown, opened, isFiltered, themes, mentioned } = inView;
  const heading = opened?.name ?? (!isFiltered ? name : rows.length ? "Matches" : "Nothing matches");
  if (opened) panel.append(button("← All themes", () => openView("themes"), "back"));
  panel.append(element("h2", heading));
  if (!events.length) return panel.append(element("p", "This user has no events yet."));
  panel.append(element("p", counted(rows.length, "event"), "faint"));
  if (opened) panel.append(element("p", opened.summary));
  for (const [title, text] of opened || isFiltered ? [] : profile) {
    panel.appendChild(element("p", "", "note")).append(element("b", `${title}: `), text);
  }
  const item = (record) => button(`${record.name} (${record.rows.length})`, () => select(record), "item");
  list("Memories", themes && !opened ? [] : shown, memoryItem);
  list("Themes", themes ?? restrict(topLevel, rows), item);
  list("Mentioned", mentioned ?? [], item);
  list("Events", [...rows].reverse(), eventItem);
}

// Choosing from the panel is the same as clicking the node, and leaves the keyboard in the panel.
function select(record) {
  const isIt = (other) => other === record || (other.key !== undefined && other.key === record?.key);
  diagram.select(diagram.nodes.find((node) => isIt(node.record)));
  describe(record);
  panel.focus();
}

function memoryItem({ text, kind, ended, key }) {
  return button((MARKS[kind] ?? "") + text, () => select(entityOf.get(key)), `item ${kind} ${ended ? "ended" : ""}`);
}

function eventItem(row) {
  const [id, day, author, text] = events[row];
  const card = element("div", "", "event");
  card.style.borderColor = topLevelOf[row].colour;
  card.append(element("div", [day, author, id].filter(Boolean).join(" · "), "faint"), element("div", text));
  return card;
}

function list(title, records, toItem) {
  if (!records.length) return;
  const section = panel.appendChild(element("section", ""));
  section.append(element("h3", title));
  const addPage = (start) => {
    const items = records.slice(start, start + PAGE_SIZE).map(toItem);
    const rest = records.length - start - items.length;
    section.append(...items);
    if (start) items[0].focus();
    if (rest) section.append(button(`${rest} more`, ({ target }) => (target.remove(), addPage(start + PAGE_SIZE)), "more"));
  };
  addPage(0);
}

function reset() {
  Object.values(filters).forEach((filter) => (filter.value = ""));
  filters.view.value = firstView;
  draw();
}

document.title = `${name}: personagraph`;
byId("user").textContent = name === user ? user : `${name} (${user})`;
topLevel.forEach((theme) => filters.view.add(new Option(shorten(theme.name, 50), theme.top)));
let redrawTimer;
for (const filter of Object.values(filters)) {
  filter.oninput = () => {
    document.body.dataset.state = "drawing";
    clearTimeout(redrawTimer);
    redrawTimer = setTimeout(draw, 200);
  };
}
byId("reset").onclick = reset;
reset();
