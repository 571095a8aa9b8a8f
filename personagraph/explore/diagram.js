"use strict";
// A node-link diagram with a force-directed layout, dragging, panning and zooming.
// A node is { element, mass }. An edge is { from, to, colour, stiffness, ended }, where the ends are nodes.

const LAYOUT_STEPS = 300;
const REPULSION = 400;
const GRAVITY = 0.03;
const LAYOUT_AREA = 2.4; // as a multiple of the nodes' own area
const GAP = 8;
const MIN_DRAG_PIXELS = 4;
const [MIN_ZOOM, MAX_INITIAL_ZOOM, MAX_ZOOM] = [0.1, 1.1, 5];
const MIN_INITIAL_ZOOM = 0.8; // labels stay readable, so a small screen gets fewer nodes
const MAX_NODES = 90;
const GOLDEN_ANGLE = 2.4;

const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
const areaFor = (nodes) => LAYOUT_AREA * nodes.reduce((sum, node) => sum + node.width * node.height, 0);

// Nodes repel each other, edges pull their ends together, and gravity keeps unconnected parts in view.
function applyForces(nodes, edges) {
  nodes.forEach((node, n) => {
    const { x, y } = edges.find((edge) => edge.to === node && edge.from.x !== undefined)?.from ?? { x: 0, y: 0 };
    const radius = 40 * node.mass;
    Object.assign(node, { x: x + radius * Math.cos(n * GOLDEN_ANGLE), y: y + radius * Math.sin(n * GOLDEN_ANGLE) });
  });
  for (let step = 0; step < LAYOUT_STEPS; step++) {
    const maxMove = 20 * (1 - step / LAYOUT_STEPS);
    for (const node of nodes) {
      let [dx, dy] = [0, 0];
      const pull = ({ x, y }, strength) => ([dx, dy] = [dx + (x - node.x) * strength, dy + (y - node.y) * strength]);
      pull({ x: 0, y: 0 }, GRAVITY * node.mass);
      for (const other of nodes) {
        pull(other, (-REPULSION * node.mass * other.mass) / (1 + (other.x - node.x) ** 2 + (other.y - node.y) ** 2));
      }
      for (const { from, to, stiffness } of edges) {
        if (node === from || node === to) pull(node === from ? to : from, stiffness);
      }
      const scale = Math.min(1, maxMove / Math.hypot(dx, dy));
      Object.assign(node, { x: node.x + dx * scale, y: node.y + dy * scale });
    }
  }
}

// The centre and size of the rectangle around all nodes along one axis, such as ("x", "width").
function extent(nodes, axis, size) {
  const low = Math.min(...nodes.map((node) => node[axis] - (node[size] ?? 0) / 2));
  const high = Math.max(...nodes.map((node) => node[axis] + (node[size] ?? 0) / 2));
  return { centre: (low + high) / 2, length: high - low };
}

// Scales the layout to the view's shape, then moves each overlapping node along a spiral until it is free.
function spreadOut(nodes, aspectRatio) {
  const area = areaFor(nodes);
  const scaleX = Math.sqrt(area * aspectRatio) / Math.max(extent(nodes, "x").length, 1);
  const scaleY = Math.sqrt(area / aspectRatio) / Math.max(extent(nodes, "y").length, 1);
  nodes.forEach((node, n) => {
    const [x, y] = [node.x * scaleX, node.y * scaleY];
    const overlaps = (other) =>
      Math.abs(node.x - other.x) < (node.width + other.width) / 2 + GAP &&
      Math.abs(node.y - other.y) < (node.height + other.height) / 2 + GAP;
    for (let step = 0; !step || nodes.slice(0, n).some(overlaps); step++) {
      Object.assign(node, { x: x + 0.5 * step * Math.cos(step), y: y + 0.5 * step * Math.sin(step) });
    }
  });
}

class Diagram {
  all = { nodes: [], edges: [] };
  nodes = [];
  edges = [];
  view = { x: 0, y: 0, zoom: 1 };
  pointers = new Map();

  // onSelect gets the node that was clicked, or undefined for the background. onArrange gets those drawn.
  constructor(container, onSelect, onArrange) {
    this.onArrange = onArrange;
    this.container = container;
    this.layer = container.appendChild(document.createElement("div"));
    container.onpointerdown = (event) => {
      if (event.button === 0) this.pointers.set(event.pointerId, event);
      this.dragged = false;
    };
    container.onclick = (event) => {
      const fromKeyboard = event.detail === 0;
      if (fromKeyboard || !this.dragged) onSelect(this.select(this.nodeOf(event)));
    };
    container.onwheel = (event) => {
      event.preventDefault();
      this.zoom(event, Math.exp(-event.deltaY / 500));
    };
    addEventListener("pointermove", (event) => this.drag(event));
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (e) => this.pointers.delete(e.pointerId));
    // A notebook may load the page while it is hidden, when nothing can be measured.
    new ResizeObserver(() => this.arrange()).observe(container);
  }

  show(nodes, edges) {
    this.all = { nodes: nodes.slice(0, MAX_NODES), edges };
    this.arrange();
  }

  // Draws as many of the first nodes as fit.
  arrange() {
    const [width, height] = [this.container.clientWidth, this.container.clientHeight];
    if (!width || !height) return;
    let nodes = this.all.nodes;
    this.layer.replaceChildren(...nodes.map((node) => node.element));
    for (const node of nodes) Object.assign(node, { width: node.element.offsetWidth, height: node.element.offsetHeight });
    while (!this.fit(nodes, width, height) && nodes.length > 1) nodes = nodes.slice(0, Math.floor(0.9 * nodes.length));
    const svg = svgElement("svg");
    for (const edge of this.edges) edge.element = svg.appendChild(svgElement("line"));
    for (const edge of this.edges) edge.element.classList.toggle("ended", Boolean(edge.ended));
    this.layer.replaceChildren(svg, ...nodes.map((node) => node.element));
    this.render();
    this.onArrange(nodes);
  }

  // Lays the nodes out, and says whether they can be read.
  fit(nodes, width, height) {
    this.nodes = nodes;
    this.edges = this.all.edges.filter(({ from, to }) => nodes.includes(from) && nodes.includes(to));
    if (!nodes.length) return true;
    if (nodes.length > 1 && areaFor(nodes) * MIN_INITIAL_ZOOM ** 2 > width * height) return false;
    for (const node of nodes) node.x = undefined;
    applyForces(nodes, this.edges);
    spreadOut(nodes, width / height);
    const [across, down] = [extent(nodes, "x", "width"), extent(nodes, "y", "height")];
    const zoom = Math.min((0.96 * width) / across.length, (0.96 * height) / down.length, MAX_INITIAL_ZOOM);
    this.view = { x: width / 2 - across.centre * zoom, y: height / 2 - down.centre * zoom, zoom };
    return zoom >= MIN_INITIAL_ZOOM;
  }

  render() {
    this.layer.style.transform = `translate(${this.view.x}px, ${this.view.y}px) scale(${this.view.zoom})`;
    for (const { element, x, y } of this.nodes) Object.assign(element.style, { left: `${x}px`, top: `${y}px` });
    for (const { element, from, to, colour } of this.edges) {
      const attributes = { x1: from.x, y1: from.y, x2: to.x, y2: to.y, stroke: colour };
      for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    }
  }

  nodeOf(event) {
    return this.nodes.find((node) => node.element.contains(event.target));
  }

  select(node) {
    for (const other of this.nodes) other.element.classList.toggle("selected", other === node);
    for (const { element, from, to } of this.edges) element.classList.toggle("selected", [from, to].includes(node));
    return node;
  }

  // One pointer moves the node that it went down on, or else the view. Two pointers pinch to zoom.
  drag(event) {
    const last = this.pointers.get(event.pointerId);
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    if (!last || (!this.dragged && distance(event, last) < MIN_DRAG_PIXELS)) return;
    this.dragged = true;
    this.pointers.set(event.pointerId, { clientX: event.clientX, clientY: event.clientY, target: last.target });
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) return this.zoom(other, distance(event, other) / Math.max(distance(last, other), 1));
    const node = this.nodeOf(last);
    const [moved, scale] = node ? [node, this.view.zoom] : [this.view, 1];
    moved.x += (event.clientX - last.clientX) / scale;
    moved.y += (event.clientY - last.clientY) / scale;
    this.render();
  }

  // The point under the pointer stays where it is.
  zoom({ clientX, clientY }, factor) {
    const { left, top } = this.container.getBoundingClientRect();
    const [x, y, old] = [clientX - left, clientY - top, this.view];
    const zoom = Math.min(Math.max(old.zoom * factor, MIN_ZOOM), MAX_ZOOM);
    this.view = { x: x - ((x - old.x) * zoom) / old.zoom, y: y - ((y - old.y) * zoom) / old.zoom, zoom };
    this.render();
  }
}
