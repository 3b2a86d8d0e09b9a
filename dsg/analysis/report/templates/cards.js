// Builds the card of one example. The user's texts reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const percent = (share) => `${Math.round(100 * share)}%`;
const count = (number) => number.toLocaleString("en");

function unpackText([system, parts, omitted, unsupported, coverage, words, parent]) {
  return { system, parts, omitted, unsupported, coverage, words, parent };
}

function unpackExample([id, triples, texts, otherReferences], row) {
  return { row, id, triples, texts: texts.map(unpackText), otherReferences };
}

function unpackPart(part) {
  const [text, triples = [], repeated, invented, phrase] = typeof part === "string" ? [part] : part;
  return { text, triples, repeated, invented, phrase };
}

const origins = new Map(data.training?.origins);
const wording = (triple) => triple.filter(Boolean).join(" · ");

// What the browser shows when a node is hovered or focused: a tip, and the triples to light up.
function explain(node, triples, tip) {
  node.dataset.triples = triples.join(" ");
  if (tip) node.dataset.tip = tip;
  node.tabIndex = 0;
  return node;
}

function partNode({ text, triples, repeated, invented, phrase }, example, traceable) {
  const facts = triples.map((index) => wording(example.triples[index]));
  if (!invented && !repeated) {
    return facts.length ? explain(element("span", "backed", text), triples, ["Backed by", ...facts].join("\n")) : text;
  }
  const mark = element("mark", [invented && "invented", repeated && "repeated"].filter(Boolean).join(" "), text);
  const tip = [invented ? (data.reasons[invented] ?? data.reasons.phrase) : "Said before", ...facts];
  if (invented && traceable) {
    mark.classList.add("traced");
    mark.dataset.phrase = phrase;
    mark.setAttribute("role", "button");
    tip.push(origins.has(phrase) ? "Click for the training pairs that say it" : "No training text says it");
  }
  return explain(mark, triples, tip.join("\n"));
}

// A name such as Alan_Bean may break after its underscores.
const breakable = (tag, className, text) =>
  element(tag, className, ...text.split(/(?<=_)/).flatMap((piece) => [piece, element("wbr")]));

function factsNode(example) {
  const byHead = new Map(example.triples.map(([head]) => [head, head ? [breakable("li", "head", head)] : []]));
  example.triples.forEach(([head, relation, tail], index) => {
    const fact = element("li", "fact", breakable("span", "", relation), breakable("span", "", tail));
    if (relation || tail) byHead.get(head).push(explain(fact, [index]));
  });
  const list = element("ul", "", ...[...byHead.values()].flat());
  return element("div", "facts", element("h3", "", `#${example.id}`), list);
}

function textNode(text, example) {
  const [name, colour] = data.systems[text.system];
  const traceable = data.training && colour !== "reference";
  const body = element("p", "text", ...text.parts.map((part) => partNode(unpackPart(part), example, traceable)));
  body.dir = "auto";
  if (!body.textContent.trim()) body.append(element("span", "empty", "No text"));
  const omitted = text.omitted.map((index) => {
    const triple = example.triples[index];
    return explain(element("span", "omitted", wording(triple.slice(1))), [index], `Not said\n${wording(triple)}`);
  });
  const figures = element("div", "figures", `${percent(text.unsupported)} unsupported\n${percent(text.coverage)} covered`);
  if (text.parent !== null) figures.title = `PARENT ${text.parent}`;
  const content = element("div", "", body, ...omitted);
  const others = colour === "reference" ? example.otherReferences : [];
  if (others.length) {
    const summary = element("summary", "", `${count(others.length)} more, not audited`);
    content.append(element("details", "", summary, ...others.map((other) => element("p", "text", other))));
  }
  return element("div", `output ${colour}`, ...(name ? [element("span", "name", name)] : []), content, figures);
}

function cardNode(example) {
  const texts = element("div", "", ...example.texts.map((text) => textNode(text, example)));
  const named = example.texts.some((text) => data.systems[text.system][0]);
  return element("article", named ? "card" : "card single", factsNode(example), texts);
}
