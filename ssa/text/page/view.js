// The columns, and what is selected in them. Data goes into the document as text, never as markup.
//
// A column is a list of chunks of rows. A chunk holds plain text, which the browser can search, until
// it is scrolled into view, so the cost of a click does not depend on the size of the function.
"use strict";
const CHUNK_ROW_COUNT = 48, ROW_HEIGHT = 18, SELECTION_COLOR_COUNT = 6, MAX_FUNCS_SHOWN_AT_ONCE = 30;
const HELP = [
  "Click a value or block to highlight it and its uses in every column, with its source line and its instructions. Click a source line or a kernel to highlight what came from it. Shift-click keeps several, each in its own colour. Escape clears them.",
  "A value has its source line before the =, and after it its variables and, in the last stage, its register. Rest the pointer on an argument to see its definition. Faded values and blocks are dead. Click ▾ to fold a block.",
  "Click a pass to open it. Shaded values are new, and those struck out were removed or changed. A faint pass changed nothing.",
  "In machine IR and assembly, a bold line number starts a row of the line table. In a graph, a green edge is taken if the condition is true, a dashed one goes back, and a dotted one is unlikely.",
];

const header = addElement(document.body, "header"), help = addElement(document.body, "aside");
const tabs = addElement(document.body, "nav"), main = addElement(document.body, "main");
const toggledFolds = new Set();
let columns = [], selections = [], valueLocations;

function addIds(parent, func, text) {
  if (!func) return parent.append(text);
  text.split(ID_PATTERN).forEach((part, i) => {
    if (i % 2) addElement(parent, "span", part[0] === "v" ? "value" : "block", part).dataset.id = part;
    else parent.append(part);
  });
}

function addLineNumber(parent, row, format) {
  const number = addElement(parent, "span", row.startsLine ? "number start" : "number", format(row.source ? `${getLineNumber(row.source)}` : ""));
  if (row.source) number.title = describeSource(row.source);
}

function addRow(parent, row) {
  const isDead = row.block && !(row.defines ? row.isLive : row.block.isLive);
  const element = addElement(parent, "div", `row ${row.kind ? `is-${row.kind}` : ""} ${row.isAdded ? "added" : ""} ${isDead ? "dead" : ""}`);
  const inParentheses = number => number && ` (${number})`;
  element.row = row;
  if (row.color) element.style.setProperty("--cluster", row.color);
  if (row.kind === "source" || row.kind === "instruction") addLineNumber(element, row, number => number.padStart(4) + (row.kind === "source" ? "  " : ""));
  if (row.kind === "value") {
    addIds(element, row.func, `  ${row.defines}`);
    addLineNumber(element, row, inParentheses);
    element.append(" = ");
    for (const part of ["op", "type", "aux"]) addElement(element, "span", part, row[part] ?? "");
    addIds(element, row.func, row.args);
    const location = finalFuncs.has(row.func) && valueLocations.get(`${row.defines} ${row.func.name}`);
    if (location) addElement(element, "span", "number", ` : ${location}`);
    if (row.names) addElement(element, "span", "names", ` (${row.names})`);
  } else {
    addIds(element, row.func, row.text);
  }
  if (row.kind === "end") addLineNumber(element, row, inParentheses);
  if (row.note) addIds(addElement(element, "span", "note"), row.func, `  ${row.note}`);
  if (row.foldKey) addElement(element, "span", "fold", row.hidden ? " ▸" : " ▾");
}

class Column {
  chunks = [];

  // `funcs` are the versions of the functions whose ids its rows use.
  constructor(name, note, funcs, listRows) {
    Object.assign(this, { funcs, listRows, section: addElement(main, "section", "folded"), tab: addElement(tabs, "button", "", name) });
    const heading = addElement(this.section, "button", "", name);
    addElement(heading, "small", "", this.tab.title = note);
    this.body = addElement(this.section, "div", "text");
    this.body.onscroll = () => this.paintVisibleChunks();
    heading.onclick = this.tab.onclick = () => this.toggle();
  }

  get isOpen() {
    return !this.section.classList.contains("folded");
  }

  toggle() {
    this.tab.setAttribute("aria-pressed", !this.section.classList.toggle("folded"));
    if (!this.isOpen) return;
    this.fill();
    this.highlight(true);
  }

  fill() {
    const { scrollTop } = this.body;
    this.body.replaceChildren();
    this.chunks = [];
    let chunk;
    for (const row of this.listRows()) {
      if (row.draw || !chunk?.rows || chunk.rows.length === CHUNK_ROW_COUNT)
        this.chunks.push(chunk = { element: addElement(this.body, "div", row.draw ? "figure" : "chunk"), rows: row.draw ? undefined : [] });
      if (row.draw) row.draw(chunk.element);
      else chunk.rows.push(row);
    }
    for (const { element, rows } of this.chunks.filter(each => each.rows)) {
      element.textContent = rows.map(row => row.text).join("\n");
      element.style.height = `${ROW_HEIGHT * rows.length}px`;
      element.style.width = `${rows.reduce((max, row) => Math.max(max, row.text.length + (row.names?.length ?? 0) + (row.note?.length ?? 0)), 0) + 24}ch`;
    }
    if (scrollTop) this.body.scrollTop = scrollTop;
  }

  // A stage that builds a function anew gives its ids to other values, which have other sources.
  #hasId({ id, funcName, definition }) {
    const func = id && this.funcs.find(each => each.name === funcName), own = func && func.getDefinition(id);
    return !!func && (!definition || !!own && own.source === definition.source);
  }

  #findSelection(row) {
    return this.criteria.find(({ hasId, pattern, id, funcName, sources }) => hasId
      ? row.func?.name === funcName && (pattern.test(row.text) || pattern.test(row.note ?? "") || row.hidden?.has(id))
      : sources.has(row.source) || row.sources?.some(source => sources.has(source)));
  }

  #paint(chunk) {
    if (chunk.rows && !chunk.element.firstElementChild) {
      chunk.element.replaceChildren();
      chunk.rows.forEach(row => addRow(chunk.element, row));
    }
    const mark = (element, className, selection) => {
      element.classList.toggle(className, !!selection);
      if (selection) element.style.setProperty("--hue", (48 + 67 * selection.color) % 360);
    };
    for (const element of chunk.element.querySelectorAll(".row, .node")) mark(element, "near", this.#findSelection(element.row));
    for (const element of chunk.element.querySelectorAll("[data-id]")) {
      const funcName = findRow(element).func.name;
      mark(element, "lit", this.criteria.find(each => each.hasId && each.id === element.dataset.id && each.funcName === funcName));
    }
    chunk.criteria = this.criteria;
  }

  paintVisibleChunks() {
    const top = this.body.scrollTop - innerHeight / 4, bottom = top + 1.5 * innerHeight;
    const isVisible = ({ element }) => element.offsetTop < bottom && element.offsetTop + element.offsetHeight > top;
    if (this.isOpen) this.chunks.filter(chunk => chunk.criteria !== this.criteria && isVisible(chunk)).forEach(chunk => this.#paint(chunk));
  }

  // Does nothing if a row for which `test` holds is already in view.
  scrollToRow(test, fractionAbove) {
    const { scrollTop, clientHeight } = this.body, offsets = [];
    for (const { element, rows } of this.chunks) {
      rows?.forEach((row, i) => test(row) && offsets.push(element.offsetTop + ROW_HEIGHT * i));
      if (!rows) element.querySelectorAll(".node").forEach(node => test(node.row) && offsets.push(element.offsetTop + node.offsetTop));
    }
    if (offsets.length && !offsets.some(offset => offset >= scrollTop && offset < scrollTop + clientHeight * 0.9))
      this.body.scrollTop = offsets[0] - clientHeight * fractionAbove;
  }

  highlight(scrolls) {
    this.criteria = selections.map(each => ({ ...each, hasId: this.#hasId(each), pattern: new RegExp(`\\b${each.id}\\b`) })).reverse();
    if (scrolls && selections.length) this.scrollToRow(row => this.#findSelection(row) === this.criteria[0], 1 / 3);
    this.paintVisibleChunks();
  }
}

function findRow(element) {
  while (element && !element.row) element = element.parentElement;
  return element?.row;
}

function select(selection, keepsOthers, clicked) {
  const key = selection && (selection.id ? `${selection.id} ${selection.funcName}` : [...selection.sources].join());
  const others = selections.filter(each => each.key !== key), isNew = others.length === selections.length;
  selections = keepsOthers ? others : [];
  let color = 0;
  while (selections.some(each => each.color === color) && color < SELECTION_COLOR_COUNT - 1) color++;
  if (key && isNew) selections.push({ ...selection, key, color });
  for (const column of columns.filter(each => each.isOpen)) column.highlight(isNew && !column.body.contains(clicked));
}

main.onclick = ({ target, shiftKey, ctrlKey, metaKey }) => {
  const row = findRow(target);
  if (!row) return;
  if (row.foldKey && (row.kind === "gap" || target.matches(".fold"))) {
    if (!toggledFolds.delete(row.foldKey)) toggledFolds.add(row.foldKey);
    for (const column of columns.filter(each => each.isOpen && each.funcs.length)) column.fill(), column.highlight(false);
    return;
  }
  const id = target.closest("[data-id]")?.dataset.id ?? row.defines ?? (row.func && ID_PATTERN.exec(row.note ?? "")?.[1]);
  const definition = id && row.func.getDefinition(id), source = definition ? definition.source : row.source;
  select({ id, funcName: row.func?.name, definition, sources: new Set(row.sources ?? (source ? [source] : [])) }, shiftKey || ctrlKey || metaKey, target);
};
main.onmousedown = event => event.shiftKey && event.preventDefault();
main.onmouseover = ({ target }) => {
  if (target.matches(".value")) target.title = findRow(target).func.getDefinition(target.dataset.id)?.text.trim() ?? "";
};
document.onkeydown = ({ key }) => key === "Escape" && select(undefined, false, null);
onresize = () => columns.forEach(column => column.paintVisibleChunks());
main.addEventListener("toggle", onresize, true);

const finalFuncs = new Set(stages.at(-1)?.funcs.map(index => funcs[index]));

function addStageColumn(stage, shown, previous, isOptimized) {
  const isUnchanged = shown.length === previous.length && shown.every((func, i) => func === previous[i]) && !isOptimized;
  const size = isUnchanged ? "no change" : `${shown.reduce((sum, func) => sum + func.valueCount, 0)} values`;
  const column = new Column(isOptimized ? `${stage.name} (optimized)` : stage.name, size + (stage.us ? `, ${stage.us} µs` : ""), shown,
    () => listStageRows(shown, previous, toggledFolds, drawControlFlow));
  column.tab.classList.toggle("unchanged", isUnchanged);
  return column;
}

function addOtherColumn({ name, text, nodes }, final, everyVersion) {
  if (nodes) return new Column(name, `${nodes.length}`, [], () => [{ draw: parent => drawNodes(parent, nodes) }]);
  if (name === "remarks") return new Column(name, "", [], () => listRemarkRows(text, everyVersion));
  const isMachineCode = name === "assembly" || name === "machine IR";
  return new Column(name, "", final, () => isMachineCode ? listMachineRows(text, final) : listCodeRows(text, final, toggledFolds));
}

function showFunction(name) {
  main.replaceChildren();
  tabs.replaceChildren();
  const shownByStage = stages.map(stage => getShownFuncs(stage, name)), everyVersion = [...new Set(shownByStage.flat())];
  const launchedIndex = stages.findIndex(stage => stage.name === "launched");
  const optimized = stages[(launchedIndex < 0 ? stages.length : launchedIndex) - 1];
  const source = data.sources.some(file => file.length > 1) && new Column("source", "", [], () => listSourceRows(everyVersion));
  const opened = source ? [source] : [];
  columns = [...opened];
  for (const entry of data.columns) {
    const index = stages.indexOf(entry);
    columns.push(index < 0 ? addOtherColumn(entry, shownByStage.at(-1) ?? [], everyVersion)
      : addStageColumn(entry, shownByStage[index], shownByStage[index - 1] ?? [], entry === optimized));
    const showsGraph = entry.nodes && (funcColors.size || entry.nodes.some(node => node[3]));
    if (entry === optimized || showsGraph || entry.text !== undefined && entry === data.columns.at(-1)) opened.push(columns.at(-1));
  }
  opened.forEach(column => column.toggle());
  const [start] = collectSources(shownByStage[0]?.filter(func => func.name === name) ?? []).keys();
  if (source && start) source.scrollToRow(row => row.source === start, 0.1);
}

function addSwitch(label, isOn, apply) {
  const holder = addElement(header, "label"), box = addElement(holder, "input");
  box.type = "checkbox";
  holder.append(" " + label);
  box.onchange = () => (apply(box.checked), onresize());
  apply(box.checked = isOn);
}

function start() {
  valueLocations = findValueLocations(data.columns.find(column => column.name === "machine IR")?.text);
  document.title = `${data.title} · tupelo`;
  addElement(header, "strong", "", data.title);
  const names = [...new Set(funcs.map(func => func.name))], chooser = addElement(header, "select");
  chooser.setAttribute("aria-label", "function");
  chooser.append(new Option("all functions", ""));
  names.forEach(name => chooser.append(new Option(name, name)));
  chooser.value = names.includes(data.title) ? data.title : names.length > MAX_FUNCS_SHOWN_AT_ONCE ? names[0] : "";
  chooser.onchange = () => showFunction(chooser.value);
  addElement(header, "span", "hint", "Click a value, block or source line to follow it, and a pass to show its changes.");
  HELP.forEach(paragraph => addElement(help, "p", "", paragraph));
  addSwitch("help", false, isOn => help.hidden = !isOn);
  addSwitch("graphs", true, isOn => main.classList.toggle("no-graphs", !isOn));
  addSwitch("dark", matchMedia("(prefers-color-scheme: dark)").matches, isOn => document.documentElement.classList.toggle("dark", isOn));
  showFunction(chooser.value);
}

start();
