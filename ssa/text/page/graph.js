// Draws a function's control flow, and the graphs of tp_page_add_graph.
"use strict";
const MAX_DRAWN_BLOCK_COUNT = 400, MAX_UNFOLDED_BLOCK_COUNT = 12;

function addElement(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  if (className) element.className = className;
  if (text !== undefined) element.textContent = text;
  return element;
}

function addShape(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const name in attributes) element.setAttribute(name, attributes[name]);
  return element;
}

// Vertices are in an order in which only the edges that close a cycle go back, and the other edges
// give each its layer. Sets `layer`, `x` and `y`, which are those of its centre, and returns the size.
function layOutGraph(vertices, stepX, stepY, margin) {
  const layers = [];
  vertices.forEach(vertex => vertex.layer = 0);
  for (const vertex of vertices) {
    (layers[vertex.layer] ??= []).push(vertex);
    for (const to of vertex.successors)
      if (to.index > vertex.index) to.layer = Math.max(to.layer, vertex.layer + 1);
  }
  const width = stepX * Math.max(...layers.map(layer => layer.length)) + 2 * margin;
  layers.forEach((layer, y) => layer.forEach((vertex, x) => {
    vertex.x = width / 2 + stepX * (x - (layer.length - 1) / 2);
    vertex.y = stepY * (y + 0.5);
  }));
  return { width, height: stepY * layers.length };
}

// An edge that skips a layer or goes back curves round the side on which it starts.
function drawEdge(svg, from, to, box, centerX, className) {
  const goesBack = to.index <= from.index, span = Math.abs(to.layer - from.layer);
  const style = { class: `${className} ${goesBack ? "back" : ""}` };
  if (span === 1 && !goesBack) {
    const top = to.y - box.height / 2;
    addShape(svg, "path", { ...style, d: `M${from.x} ${from.y + box.height / 2} L${to.x} ${top - 4}` });
    addShape(svg, "polygon", { points: `${to.x - 3},${top - 5} ${to.x + 3},${top - 5} ${to.x},${top}` });
    return;
  }
  const side = Math.sign(from.x - centerX) || (goesBack ? 1 : -1), endX = to.x + side * box.width / 2;
  const curveX = side * (Math.max(side * from.x, side * to.x) + box.width / 2 + Math.min(20 + 9 * span, box.maxCurve));
  addShape(svg, "path", { ...style, d: `M${from.x + side * box.width / 2} ${from.y + 3} C${curveX} ${from.y + 9} ${curveX} ${to.y - 9} ${endX} ${to.y - 3}` });
  addShape(svg, "polygon", { points: `${endX},${to.y - 3} ${endX + 6 * side},${to.y - 7} ${endX + 6 * side},${to.y}` });
}

function drawBlocks(parent, func) {
  const blocks = [...func.blocks.values()], box = { width: 40, height: 18, maxCurve: 75 };
  blocks.forEach(block => block.successors = block.targets.map(id => func.blocks.get(id)));
  const size = layOutGraph(blocks, 54, 34, 65);
  const svg = addShape(parent, "svg", { ...size, role: "img", "aria-label": "control flow" });
  for (const from of blocks)
    from.successors.forEach((to, i) =>
      drawEdge(svg, from, to, box, size.width / 2, to.isUnlikely ? "unlikely" : !i && from.successors.length === 2 ? "taken" : ""));
  for (const block of blocks) {
    const group = addShape(svg, "g", { "data-id": block.id });
    group.row = { func };
    addShape(group, "rect", { x: block.x - box.width / 2, y: block.y - box.height / 2, width: box.width, height: box.height, rx: 4 });
    addShape(group, "text", { x: block.x, y: block.y + 4 }).textContent = block.id;
  }
}

// A large graph is drawn when it is first unfolded.
function drawControlFlow(parent, func) {
  if (func.blocks.size > MAX_DRAWN_BLOCK_COUNT) return;
  const details = addElement(parent, "details", "flow");
  addElement(details, "summary", "", `control flow of ${func.blocks.size} blocks`);
  details.open = func.blocks.size <= MAX_UNFOLDED_BLOCK_COUNT;
  details.ontoggle = () => details.open && !details.querySelector("svg") && drawBlocks(details, func);
  details.ontoggle();
}

// A node is [text, inputs, sources, weight]. The first line of its text is its title.
function drawNodes(parent, entries) {
  const nodes = entries.map(([text, , sources, weight], index) => ({ index, lines: text.split("\n"), sources, weight, successors: [] }));
  entries.forEach(([, inputs], index) => inputs.forEach(input => nodes[input].successors.push(nodes[index])));
  const lineCount = nodes.reduce((max, node) => Math.max(max, node.lines.length), 0);
  const box = { width: 236, height: 15 * lineCount + 10, maxCurve: 44 };
  const size = layOutGraph(nodes, box.width + 16, box.height + 24, 14), figure = addElement(parent, "div", "nodes");
  const svg = addShape(figure, "svg", { ...size, role: "img", "aria-label": "data flow" });
  parent.closest("section").style.width = `${size.width + 16}px`;
  for (const node of nodes) {
    node.successors.forEach(to => drawEdge(svg, node, to, box, size.width / 2, ""));
    const element = addElement(figure, "div", "node");
    element.title = node.lines.join("\n");
    element.row = { sources: node.sources };
    Object.assign(element.style, { left: `${node.x - box.width / 2}px`, top: `${node.y - box.height / 2}px`, width: `${box.width}px`, height: `${box.height}px` });
    element.style.setProperty("--weight", `${100 * node.weight}%`);
    node.lines.forEach((line, i) => addElement(element, i ? "div" : "strong", "", line));
  }
}
