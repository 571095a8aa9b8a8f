"use strict";
// What to draw: what is known of the user, or the themes (communities) of their history.
// A view is { nodes, edges }, with the most important nodes first. A row is an index into `events`.
// Users' text must enter the page only as textContent.

const MAX_EVENTS_WITH_ENTITIES = 1000; // with more events in view, only themes are drawn
const MAX_THEMES = 24;
const MAX_ENTITIES = 36;
const MARKS = { like: "▲ ", dislike: "✖ ", avoid: "⚠ ", require: "✔ " };
const [DARK, GREY] = ["#333", "#999"];

const { user, name, profile, events, memories, communities, entities } = JSON.parse(
  document.getElementById("data").textContent,
);
const element = (tag, textContent, className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });
const shorten = (text, limit) => (text.length > limit ? `${[...text].slice(0, limit - 1).join("")}…` : text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const topLevel = communities.filter((community) => community.depth === 0);
const topLevelOf = indexByRow(topLevel);
const entityOf = new Map(entities.map((entity) => [entity.key, entity]));

function indexByRow(records) {
  const index = [];
  records.forEach((record) => record.rows.forEach((row) => (index[row] = record)));
  return index;
}

// The distinct values, most frequent first.
function byFrequency(values) {
  const counts = new Map();
  values.forEach((value) => counts.set(value, (counts.get(value) ?? 0) + 1));
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

// Copies of the records with only the given rows, leaving out those that have none.
function restrict(records, rows) {
  const kept = new Set(rows);
  return records
    .map((record) => ({ ...record, rows: record.rows.filter((row) => kept.has(row)) }))
    .filter((record) => record.rows.length);
}

function toNode(record, label, className, colour, mass = 1) {
  const node = { element: element("button", label, `node ${className}`), mass, record };
  node.element.title = record.name;
  node.element.style.setProperty("--colour", colour);
  return node;
}

// An entity, marked by what the user thinks of it now or, if that has ended, what they thought.
function entityNode(entity, colour, memory = memories.find((each) => each.key === entity.key)) {
  const label = (MARKS[memory?.kind] ?? "") + shorten(entity.name, 22);
  const node = toNode(entity, label, `${memory?.kind ?? ""} ${memory?.ended ? "ended" : ""}`, colour);
  const former = entity.memories.map((number) => memories[number]).find((each) => each.ended && each.key === entity.key);
  const caption = memory?.caption ?? (former && `${former.text.split(" ")[0]} ${former.caption}`);
  if (caption) node.element.prepend(element("small", shorten(caption, 26)));
  return node;
}

// The user, their facts, the facts of the people and things in those, and their tastes by topic.
function knowledgeView(shown) {
  const centre = toNode({ name, isUser: true }, shorten(name, 22), "hub", DARK, 3);
  const [nodes, edges] = [new Map([["", centre]]), []];
  const link = (from, to, { ended }) => edges.push({ from, to, colour: ended ? "#ccc" : GREY, stiffness: 0.4, ended });
  const add = (key, create, from, memory) => {
    const isNew = !nodes.has(key);
    if (isNew) nodes.set(key, create());
    if (from && (isNew || memory.subject !== undefined)) link(from, nodes.get(key), memory);
    return nodes.get(key);
  };
  const addEntity = (key, from, memory) => add(`=${key}`, () => entityNode(entityOf.get(key), GREY, memory), from, memory);
  const addSubject = (key) => {
    const own = memories.find((memory) => memory.key === key && memory.subject === null);
    return nodes.get(`=${key}`) ?? addEntity(key, own && centre, own ?? {});
  };
  const addTopic = ({ group }) => {
    const own = shown.filter((memory) => memory.group === group);
    return add(group, () => toNode({ name: group, own }, group, "hub topic", GREY, 2), centre, {});
  };
  for (const memory of shown.slice(0, MAX_NODES)) {
    addEntity(memory.key, memory.subject ? addSubject(memory.subject) : memory.group ? addTopic(memory) : centre, memory);
  }
  return { nodes: [...nodes.values()], edges };
}

// The largest themes among the rows, or the parts of the opened one, with their entities.
function themeView(rows, opened, matches) {
  const parts = communities.filter((community) => community.depth && community.top === opened?.top);
  const themes = restrict(parts.length ? parts : topLevel, rows).sort((a, b) => b.rows.length - a.rows.length);
  const visible = themes.slice(0, MAX_THEMES);
  const themeOf = indexByRow(visible);
  const candidates = restrict(entities, visible.flatMap((theme) => theme.rows)).map((entity) => {
    const [theme, second] = byFrequency(entity.rows.map((row) => themeOf[row]));
    return { ...entity, theme, second };
  });
  const themesOnly = rows.length > MAX_EVENTS_WITH_ENTITIES && !opened && !matches;
  const chosen = themesOnly ? [] : topEntities(candidates, matches);
  const label = (theme) => `${shorten(theme.name, 30)}\n(${counted(theme.rows.length, "event")})`;
  const nodes = new Map([
    ...visible.map((theme) => [theme, toNode(theme, label(theme), "hub community", theme.colour, 3)]),
    ...chosen.map((entity) => [entity, entityNode(entity, entity.theme.colour)]),
  ]);
  const edges = [];
  const link = (from, to, colour, stiffness) =>
    to && edges.push({ from: nodes.get(from), to: nodes.get(to), colour, stiffness });
  for (const entity of chosen) link(entity.theme, entity, entity.theme.colour, 0.5);
  for (const entity of chosen) link(entity, entity.second, "#ddd", 0.01);
  // Without entities, each theme is linked to the one with which it shares most.
  for (const theme of themesOnly ? visible : []) {
    const shared = candidates.filter((entity) => entity.theme === theme && entity.second);
    link(theme, byFrequency(shared.map((entity) => entity.second))[0], "#bbb", 0.2);
  }
  return { nodes: [...nodes.values()], edges, themes, mentioned: candidates };
}

// The most important entities. Themes take turns, so that small ones get some too.
function topEntities(candidates, matches) {
  const importance = (entity) => Math.log(entity.rows.length) + 2 * entity.weight + (matches?.(entity.name) ? 9 : 0);
  const counts = new Map();
  for (const entity of candidates.sort((a, b) => importance(b) - importance(a))) {
    entity.turn = counts.get(entity.theme) ?? 0;
    counts.set(entity.theme, entity.turn + 1);
  }
  return candidates.sort((a, b) => a.turn - b.turn).slice(0, MAX_ENTITIES);
}
