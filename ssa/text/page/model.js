// Turns the data that page.c writes into rows, with no DOM. A source line is known as `file:line`,
// where `file` is an index into data.sources, and a value or block by its function and its id.
//
// A row has `text`, and may have: `kind`; `func`, whose ids the text uses; `source`; `defines`, a
// value's id; `names`; `note`; `color`; and `draw`, if it is a figure.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const CONTEXT_LINE_COUNT = 4, MAX_UNFOLDED_CONSTANT_COUNT = 12, IDS_PER_ROW = 10;
const ID_PATTERN = /\b([vb]\d+)\b/;
const VALUE_PATTERN = /^ *(v\d+) = ([\w.$]+)( <.*?>)( [[{].*[\]}])?((?: v\d+)*)$/;
const CONSTANT_OPS = new Set(["Const", "ConstData", "Zero", "DataAddr", "GlobalAddr", "FuncAddr"]);

const fileIndexes = new Map(data.sources.map(([file], index) => [file, index]));
const toSource = (file, line) => fileIndexes.has(file) ? `${fileIndexes.get(file)}:${line}` : undefined;
const getLineNumber = source => +source.split(":")[1];
const describeSource = source => `${data.sources[parseInt(source)][0]}:${getLineNumber(source)}`;

// One version of a function. Its text is parsed when it is first needed.
class Func {
  #rows;
  definitions = new Map();

  constructor([name, text, valueCount, references]) {
    Object.assign(this, { name, text, valueCount, references });
  }

  get rows() {
    return this.#rows ??= this.#parse();
  }

  getDefinition(id) {
    return this.rows && this.definitions.get(id);
  }

  #parse() {
    const rows = [], blocks = this.blocks = new Map();
    let block;
    for (const line of this.text.trimEnd().split("\n")) {
      const comment = / \/\/(?: (\d+:\d+))?(?: \(([^()]*)\))?$/.exec(line);
      const text = (comment ? line.slice(0, comment.index) : line).replace(/^ {2}/, "");
      const row = { text, func: this, source: comment?.[1], names: comment?.[2], color: funcColors.get(this.name) };
      const value = VALUE_PATTERN.exec(text), label = /^(b\d+):( unlikely)?/.exec(text);
      if (!rows.length) {
        Object.assign(row, { kind: "head", func: undefined });
      } else if (label) {
        blocks.set(label[1], block = { id: label[1], index: blocks.size, isUnlikely: !!label[2], targets: [] });
        Object.assign(row, { kind: "label", block });
      } else if (value) {
        Object.assign(row, { kind: "value", block, defines: value[1], op: value[2], type: value[3], aux: value[4], args: value[5] });
        if (row.op === "Launch") row.color = funcColors.get(row.aux.replace(/^ \{"?|"?\}$/g, ""));
        this.definitions.set(row.defines, row);
      } else if (text !== "}") {
        Object.assign(row, { kind: "end", block });
        block.targets = text.match(/\bb\d+\b/g) ?? [];
        block.control = / (v\d+)/.exec(text)?.[1];
      }
      rows.push(row);
    }
    this.#markLive();
    return rows;
  }

  // As the pass `deadcode` would: from the controls and effects of the blocks that can be reached.
  #markLive() {
    const reached = new Set([...this.blocks.values()].slice(0, 1)), live = new Set();
    for (const block of reached) {
      block.isLive = true;
      live.add(this.definitions.get(block.control));
      block.targets.forEach(id => reached.add(this.blocks.get(id)));
    }
    for (const row of this.definitions.values())
      if (row.block.isLive && /\bmem\)?>$/.test(row.type) && !/^(Phi|SelectN|Copy|InitMem|MakeResult)$/.test(row.op)) live.add(row);
    for (const row of live) {
      if (!row) continue;
      row.isLive = true;
      row.args.split(" ").forEach(id => live.add(this.definitions.get(id)));
    }
  }
}

const funcs = data.texts.map(entry => new Func(entry));
const stages = data.columns.filter(column => column.funcs);

// Each launched function has a colour, which the source lines of its values share.
const funcColors = new Map();
for (const func of funcs)
  for (const [op, target] of func.references)
    if (op === "Launch" && !funcColors.has(target)) funcColors.set(target, `hsl(${(205 + 137 * funcColors.size) % 360} 70% 52%)`);

// A function is shown with those that it launches, applies or runs in parallel, and with all that those reach.
function getShownFuncs(stage, name) {
  const all = stage.funcs.map(index => funcs[index]), byName = new Map(all.map(func => [func.name, func]));
  const names = new Set([name]);
  for (const each of names)
    for (const [op, target] of byName.get(each)?.references ?? [])
      if (op !== "Call" && op !== "FuncAddr" || each !== name || target.startsWith(`${name}.`) || /^(dispatch|kernel|loop)\b/.test(target)) names.add(target);
  return all.filter(func => !name || names.has(func.name));
}

// Maps each source line of the functions to its colour, if it has one.
function collectSources(shown) {
  const sources = new Map();
  for (const func of shown)
    for (const [, source] of func.text.matchAll(/ \/\/ (\d+:\d+)(?: \([^()\n]*\))?$/gm))
      sources.set(source, sources.get(source) ?? funcColors.get(func.name));
  return sources;
}

function listSourceRows(shown) {
  const used = collectSources(shown), rows = [];
  data.sources.forEach(([file, ...lines], fileIndex) => {
    let previous;
    for (const [number, text] of lines) {
      let isNear = false;
      for (let offset = -CONTEXT_LINE_COUNT; offset <= CONTEXT_LINE_COUNT; offset++) isNear ||= used.has(`${fileIndex}:${number + offset}`);
      if (!isNear) continue;
      if (!previous) rows.push({ kind: "head", text: file });
      else if (number > previous + 1) rows.push({ kind: "gap", text: "   ⋮" });
      const source = `${fileIndex}:${previous = number}`;
      rows.push({ kind: "source", text, source, color: used.get(source) });
    }
  });
  return rows;
}

// A removed or changed value stands, struck out, before the value that followed it.
function listChangedRows(func, old) {
  if (!old || old === func) return func.rows;
  const removedBefore = new Map(), rows = [];
  let removed = [];
  for (const row of old.rows.filter(row => row.defines)) {
    const current = func.getDefinition(row.defines);
    if (current?.text !== row.text) removed.push({ kind: "removed", text: row.text, block: current?.block });
    if (current) removed = (removedBefore.set(current, removed), []);
  }
  for (const row of func.rows) {
    for (const gone of removedBefore.get(row) ?? []) rows.push({ ...gone, block: row.block });
    rows.push(row.defines && old.getDefinition(row.defines)?.text !== row.text ? { ...row, isAdded: true } : row);
  }
  return rows.concat(removed);
}

function listVariableRows(func) {
  const idsByName = new Map(), rows = [];
  for (const row of func.definitions.values())
    for (const name of row.names?.split(", ") ?? []) (idsByName.get(name) ?? idsByName.set(name, []).get(name)).push(row.defines);
  for (const name of [...idsByName.keys()].sort())
    for (let i = 0, ids = idsByName.get(name); i < ids.length; i += IDS_PER_ROW)
      rows.push({ kind: "variable", text: `${name}: ${ids.slice(i, i + IDS_PER_ROW).join(" ")}`, func });
  return rows;
}

// `toggled` has the keys of the folds that have been clicked. Blocks start unfolded, and a long list
// of constants folded. A folded row lists the ids that it hides in `hidden`.
function listStageRows(shown, previous, toggled, drawGraph) {
  const rows = [];
  for (const func of shown) {
    const [head, ...body] = listChangedRows(func, previous.find(other => other.name === func.name));
    const isConstant = row => row.block?.index === 0 && CONSTANT_OPS.has(row.op);
    const constantCount = body.filter(isConstant).length;
    const makeFold = (row, id, startsFolded) => {
      const foldKey = `${id} ${func.name}`;
      return { ...row, foldKey, hidden: toggled.has(foldKey) !== startsFolded ? new Set() : undefined };
    };
    rows.push(head);
    if (func.blocks.size > 1) rows.push({ text: "", draw: parent => drawGraph(parent, func) });
    let label, constants;
    for (const row of body) {
      if (row.kind === "label") {
        rows.push(label = makeFold(row, row.block.id, false));
        if (!row.block.index && !label.hidden && constantCount > MAX_UNFOLDED_CONSTANT_COUNT)
          rows.push(constants = makeFold({ kind: "gap", text: `  ${constantCount} constants`, func }, "constants", true));
        continue;
      }
      const hidden = row.block && (label.hidden ?? (isConstant(row) ? constants?.hidden : undefined));
      if (hidden) hidden.add(row.defines);
      else rows.push(row);
    }
    for (const row of listVariableRows(func)) rows.push(row);
  }
  return rows;
}

// Emitted C names a function `name_f3` and keeps the ids of its values and blocks.
function listCodeRows(text, shown, toggled) {
  const lines = text.trimEnd().split("\n"), heading = /(\w+)_f\d+\(.*\{$/;
  const start = Math.max(0, lines.findIndex(line => heading.test(line))), foldKey = "preamble";
  const isFolded = !toggled.has(foldKey);
  const rows = start ? [{ kind: "gap", text: `${start} lines of run-time support`, foldKey, hidden: isFolded ? new Set() : undefined }] : [];
  let func;
  for (const line of lines.slice(isFolded ? start : 0)) {
    const name = heading.exec(line)?.[1];
    if (name) func = shown.find(other => name.endsWith(other.name.replace(/\W/g, "_")));
    rows.push({ text: line, func, color: funcColors.get(func?.name) });
  }
  return rows;
}

// Machine IR and assembly have a paragraph for each symbol, a `# file:line` comment where the source
// line changes, and after an instruction a comment with its value or block.
function listMachineRows(text, shown) {
  const byLabel = new Map(shown.map(func => [`${func.name}:`, func])), rows = [];
  const symbols = text.trimEnd().split("\n\n").map(symbol => [symbol.slice(0, symbol.indexOf("\n")), symbol]);
  const matching = symbols.filter(([label]) => byLabel.has(label));
  for (const [label, symbol] of matching.length ? matching : symbols) {
    const func = byLabel.get(label), color = funcColors.get(func?.name);
    rows.push({ kind: "head", text: label });
    let source, startsLine;
    for (const line of symbol.split("\n").slice(1)) {
      const [, file, number] = /^ +# (.*):(\d+)$/.exec(line) ?? [];
      if (file) {
        source = toSource(file, number);
      } else {
        const [code, note] = line.replace(/^ {2}/, "").split(/  # (?!live)/), isInstruction = line.startsWith("    ");
        rows.push({ kind: isInstruction ? "instruction" : undefined, text: code, note, func, color, source: isInstruction ? source : undefined, startsLine });
      }
      startsLine = !!file;
    }
  }
  return rows;
}

// Maps `id function` to the register or slot in which the machine IR defines that value.
function findValueLocations(text = "") {
  const locations = new Map();
  let name;
  for (const [, label, results, id] of text.matchAll(/^(?:(\S.*):|    (%.*?) = .*?(?:  # (v\d+))?)$/gm)) {
    name = label ?? name;
    for (const [, location, ownId] of results?.matchAll(/:([^ ,]+)(?: \((v\d+)\))?/g) ?? []) locations.set(`${ownId ?? id} ${name}`, location);
  }
  return locations;
}

// Each line is `file:line:column: text`. Those about other functions' source are left out.
function listRemarkRows(text, shown) {
  const sources = collectSources(shown);
  return text.split("\n").flatMap(line => {
    const [, file, number, remark] = /^(.*?):(\d+):\d+: (.*)$/.exec(line) ?? [], source = toSource(file, number);
    return sources.has(source) ? [{ kind: "source", text: remark, source }] : [];
  });
}
