// Which examples an address asks for, and in what order. counts.py counts the same for the summary's links.

const most = (texts, value) => Math.max(...texts.map(value));
const hasRepeated = (text) => partsOf(text).some((part) => part.repeated);

const FILTERS = {
  all: () => true,
  invented: (text) => partsOf(text).some((part) => part.invented),
  omitted: (text) => text.missing.length || text.optional.length,
  repeated: hasRepeated,
  clean: (text) => !text.missing.length && !text.findings.length && !hasRepeated(text),
  maps: (text, example) => data.maps[example.place],
};

// Higher keys come first.
const ORDERS = {
  worst: (texts) => most(texts, (text) => 2 * text.verdict + text.unsupported),
  errors: (texts) => most(texts, (text) => text.findings.filter((finding) => finding.severity === "error").length),
  unsupported: (texts) => most(texts, (text) => text.unsupported),
  coverage: (texts) => most(texts, (text) => -text.coverage),
  parent: (texts) => most(texts, (text) => -(text.parent ?? 2)),
  length: (texts) => most(texts, (text) => text.words),
  input: () => 0,
  gap(texts, example) {
    const faults = (text) => text.unsupported - text.coverage;
    return most(texts, faults) + most(outputsOf(example), (text) => -faults(text));
  },
};

// The whole paths and the words of a tree's fields. It is quicker than unpacking every example's tree.
const treeStrings = (fields, parent = "") =>
  fields.flatMap(([step, content, own]) => {
    const path = parent + step;
    return Array.isArray(content) ? [own, ...treeStrings(content, path)] : [path, starred(path), content];
  });

function holds(example, texts, terms) {
  const strings = ({ id, triples, tree }) => [`#${id}`, ...triples.flat(), ...(tree ? [tree[0], ...treeStrings(tree[1])] : [])];
  example.folded ??= fold(strings(example).filter((item) => typeof item === "string").join("\n"));
  for (const text of texts) text.folded ??= fold(wordsOf(text));
  return terms.every((term) => example.folded.includes(term) || texts.some((text) => text.folded.includes(term)));
}

// The signs that the page prints round a field or a value are no part of it.
const termsOf = (query) =>
  [...fold(query).matchAll(/["“]([^"”]+)["”]|\S+/g)].map(([word, quoted]) => quoted ?? word.replace(/^[(·]+|[):,]+$/g, "")).filter(Boolean);

// What the cards need to know of a state.
function viewOf({ query = "", system, differ, against, ...state }) {
  const terms = termsOf(query);
  const asked = ["kind", "severity", "phrase", "field"].filter((name) => state[name]);
  const chosen = asked.length ? (finding) => asked.every((name) => finding[name] === state[name]) : null;
  const compares = (text) => (system ? text.system === Number(system) : !isReference(text.system));
  const base = differ ? Number(against ?? (system === String(data.baseline) ? Number(!data.baseline) : data.baseline)) : null;
  return { terms, chosen, compares, base, linked: true };
}

// One text must meet every filter, and one finding the kind, the severity, the phrase and the field.
// Where two texts are compared, either may be that one.
function choose(examples, state) {
  const { system, filter = "all", order = "worst", verdict, differ, relation, duplicates } = state;
  // A search for #1 means that example, and not #10 too.
  const sought = state.query?.trim().match(/^#(.+)/s)?.[1];
  const id = state.id ?? (sought && examples.some((example) => example.id === sought) ? sought : null);
  const { terms, chosen, compares, base } = viewOf(state);
  const twins = duplicates && new Set(data.duplicates?.[Number(duplicates) - 1]);
  const matches = [];
  let findings = 0;
  for (const example of examples) {
    if ((id && example.id !== id) || (twins && !twins.has(example.place))) continue;
    if (relation && !example.triples.some((triple) => triple[1] === relation)) continue;
    const other = differ && example.texts.find((text) => text.system === base);
    const compared = example.texts.filter(compares);
    const differing = differ ? compared.filter((text) => other && DIFFERENCES[differ](text, other)) : [];
    const listed = !differ ? compared : differing.length ? [...differing, other] : [];
    const texts = listed.filter(
      (text) =>
        (!verdict || data.verdicts[text.verdict] === verdict) && (!chosen || text.findings.some(chosen)) && FILTERS[filter](text, example),
    );
    if (!texts.length || (filter === "clean" && !listed.every(FILTERS.clean))) continue;
    if (terms.length && !holds(example, system ? texts : example.texts, terms)) continue;
    for (const text of chosen ? texts : []) findings += text.findings.filter(chosen).length;
    example.key = ORDERS[order](differ ? differing : texts, example);
    matches.push(example);
  }
  return { matches: matches.sort((first, second) => second.key - first.key), findings };
}
