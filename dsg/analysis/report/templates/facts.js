// Shows an example's data: triples under their heads, or nested data as a tree.

const MOST_OPEN_FIELDS = 24;
const wording = (triple) => triple.filter(Boolean).join(" · ");

// As the Field filter names a field of all a list's members.
const starred = (path) => path.replace(/\[\d+]/g, "[*]");

// A name such as Alan_Bean or OutdoorSeating may break between its words.
const breakable = (tag, className, text) =>
  element(tag, className, ...(text.length > 500 ? [text] : text.split(/(?<=_)|(?<=\p{Ll})(?=\p{Lu})/u)).flatMap((piece) => [piece, element("wbr")]));

// The fields of field_tree.py, with their whole paths. `below` has all that lie in one.
// A `label` adds the name of the list's member that the field is in, as reasons.py does: `menu[1].price (Lemon tart)`.
function unpackFields(example, fields, parent = "", member = "") {
  return fields.map(([step, content, own]) => {
    const path = parent + step;
    const children = Array.isArray(content) ? unpackFields(example, content, path, (step.endsWith("]") && typeof own === "string" && own) || member) : null;
    const held = children ? own : content;
    const triple = typeof held === "number" ? held : null;
    const value = triple === null ? held : children ? "" : example.triples[triple][2];
    const field = { name: step.replace(/^\./, "") || "value", path, label: member && member !== value ? `${path} (${member})` : path, triple, value, children };
    return { ...field, below: children?.flatMap((child) => [child, ...child.below]) ?? [] };
  });
}

function treeOf(example) {
  if (!example.tree) return null;
  if (!example.fields) {
    const top = unpackFields(example, example.tree[1]);
    const all = top.flatMap((field) => [field, ...field.below]);
    example.fields = { top, all, byKey: new Map(all.flatMap((field) => keysOf(field).map((key) => [key, field]))) };
  }
  return example.fields;
}

const keysOf = (field) => (field.triple === null ? [field.path] : [field.triple, field.path]);
// A triple says more than a path, which fields of one name share.
const faultKey = (finding) => finding.triple ?? finding.path ?? null;

// A triple or a path, as a short name and value.
function fieldOf(example, key) {
  const field = treeOf(example)?.byKey.get(key);
  if (field) return [field.label, field.children ? "" : (field.value ?? "unknown")];
  return typeof key === "number" ? example.triples[key].slice(1) : [key, ""];
}

function factOf(example, key, most = 300) {
  const whole = !example.tree && typeof key === "number";
  return wording((whole ? example.triples[key] : fieldOf(example, key)).map((part) => clipped(part, most)));
}

function factNode(name, value, keys, faults) {
  const shown = value === null ? element("span", "empty", "unknown") : breakable("span", "", value);
  shown.dir = "auto";
  return explain(element("li", `fact ${faultClass(keys, faults)}`, breakable("span", "", name), shown), keys);
}

function faultClass(keys, faults) {
  const severities = keys.map((key) => faults.get(key));
  return severities.includes("error") ? "fault error" : severities.includes("doubt") ? "fault doubt" : "";
}

function tripleNodes(example, faults) {
  const byHead = new Map(example.triples.map(([head]) => [head, head ? [breakable("li", "head", head)] : []]));
  example.triples.forEach(([head, relation, tail], index) => {
    if (relation || tail) byHead.get(head).push(factNode(relation, tail, [index], faults));
  });
  return [...byHead.values()].flat();
}

const endsWithPath = (path, term) => [path, starred(path)].some((each) => fold(each).endsWith(term));

// A large tree opens only at the fields that are at fault or were searched for.
function treeNodes(example, faults, terms) {
  const { top, all } = treeOf(example);
  const sought = (field) => terms.some((term) => fold(`${field.name}\n${field.value ?? ""}`).includes(term) || endsWithPath(field.path, term));
  const wanted = (field) => faultClass(keysOf(field), faults) || sought(field);
  function fieldNode(field) {
    const prose = !field.children && field.triple === null && field.value !== null;
    if (!field.children && !prose) return factNode(field.name, field.value, keysOf(field), faults);
    const size = prose ? "prose" : counted(field.children.length, field.children[0].name.startsWith("[") ? "item" : "field");
    const about = element("span", "", clipped(field.value, 40) || size);
    const summary = element("summary", `branch ${faultClass(keysOf(field), faults)}`, breakable("span", "", field.name), " ", about);
    explain(summary, [field, ...field.below].flatMap(keysOf));
    const content = () => [prose ? Object.assign(element("p", "prose", field.value), { dir: "auto" }) : listOf(field.children.map(fieldNode))];
    const open = prose ? sought(field) : all.length <= MOST_OPEN_FIELDS || field.below.some(wanted);
    return element("li", "", lazyDetails("", summary, content, open));
  }
  return [...(example.tree[0] ? [breakable("li", "head", example.tree[0])] : []), ...top.map(fieldNode)];
}

function listOf(items) {
  const list = element("ul");
  for (const item of items) list.append(item);
  return list;
}

function factsNode(example, { terms = [], linked }) {
  const faults = new Map();
  for (const finding of example.texts.flatMap((text) => text.findings)) {
    if (faults.get(faultKey(finding)) !== "error") faults.set(faultKey(finding), finding.severity);
  }
  const name = `#${example.id}`;
  const link = Object.assign(element("a", "stop", name), { href: address({ id: example.id }), title: "Link to this example" });
  const among = example.among ? [element("span", "note", `text ${example.among.join(" of ")}`)] : [];
  const fields = scroller("fields", listOf(example.tree ? treeNodes(example, faults, terms) : tripleNodes(example, faults)));
  const heading = element("div", "heading", element("h3", "", linked ? link : name), ...among);
  return group(element("div", "facts", element("div", "", heading, fields)), `Data of ${example.id}`);
}
