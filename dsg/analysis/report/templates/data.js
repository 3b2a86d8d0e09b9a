// Unpacks what examples.py wrote. The user's texts reach the page only as text nodes and attribute values.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const origins = new Map(data.training?.origins);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

function unpackFinding([kind, severity, phrase, reason = data.kinds[kind][severity], field, triple = null, path]) {
  return { kind, severity, phrase, reason, field, triple, path };
}

// `missing` and `optional` are the omitted triples, and `required` is part of `missing`. `fault` is one of the whole text.
function unpackText([system, verdict, unsupported, coverage, words, parent, parts, found, ...rest]) {
  const [missing, optional, required, fault, corrected] = rest;
  const findings = found.map(unpackFinding);
  return { system, verdict, unsupported, coverage, words, parent, parts, findings, missing, optional, required, fault, corrected };
}

function unpackExample([id, triples, texts, otherReferences, tree]) {
  return { id, triples, texts: texts.map(unpackText), otherReferences, tree };
}

// An audit lists texts, so that a row with several is several examples. A report lists inputs.
function unpackExamples(rows) {
  const apart = (row) => row.texts.map((text, place) => ({ ...row, texts: [text], among: [place + 1, row.texts.length] }));
  const examples = rows.map(unpackExample).flatMap((row) => (data.unit === "text" && row.texts.length > 1 ? apart(row) : row));
  examples.forEach((example, place) => (example.place = place));
  return examples;
}

function unpackPart(part) {
  const [text, triples = [], repeated, invented, findings = []] = typeof part === "string" ? [part] : part;
  return { text, triples, repeated, invented, findings };
}

const partsOf = (text) => text.parts.map(unpackPart);
const wordsOf = (text) => partsOf(text).map((part) => part.text).join("");
const omittedBy = (text) => [...text.missing, ...text.optional];
const isReference = (system) => data.systems[system]?.[1] === "reference";
const outputsOf = (example) => example.texts.filter((text) => !isReference(text.system));

// A large page keeps its examples compressed.
async function unpackedRows() {
  const binary = atob(byId("packed").textContent);
  byId("packed").remove();
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}
