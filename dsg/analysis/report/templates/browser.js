// Searches, filters, sorts and pages the examples. Only one page of them is ever in the document.

const PAGE_SIZE = 20;
const byId = (id) => document.getElementById(id);
const controls = byId("controls");
controls.addEventListener("submit", (event) => event.preventDefault());

// A large page shows its first examples at once, while it unpacks all of them.
async function allExamples() {
  if (!byId("packed")) return data.examples;
  byId("cards").replaceChildren(...data.examples.map((example) => cardNode(unpackExample(example))));
  byId("status").textContent = "Loading the other examples…";
  const binary = atob(byId("packed").textContent);
  byId("packed").remove();
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

const examples = (await allExamples()).map(unpackExample);
const view = { matches: [], page: 0, phrase: null };

const partsOf = (text) => text.parts.map(unpackPart);
const most = (texts, value) => Math.max(...texts.map(value));
const hasInvented = (text) => partsOf(text).some((part) => part.invented);
const hasRepeated = (text) => partsOf(text).some((part) => part.repeated);

const FILTERS = {
  all: () => true,
  invented: (texts) => texts.some(hasInvented),
  omitted: (texts) => texts.some((text) => text.omitted.length),
  repeated: (texts) => texts.some(hasRepeated),
  clean: (texts) => !texts.some((text) => text.omitted.length || hasInvented(text) || hasRepeated(text)),
  maps: (texts, example) => data.maps[example.row],
};

// Higher keys come first.
const ORDERS = {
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

const outputsOf = (example) => example.texts.filter((text) => data.systems[text.system][1] !== "reference");
const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function holds(example, texts, terms) {
  example.folded ??= fold([example.id, ...example.triples.flat()].join("\n"));
  for (const text of texts) text.folded ??= fold(partsOf(text).map((part) => part.text).join(""));
  return terms.every((term) => example.folded.includes(term) || texts.some((text) => text.folded.includes(term)));
}

function update() {
  const { query, system, filter, order } = Object.fromEntries(new FormData(controls));
  const terms = [...fold(query).matchAll(/"([^"]+)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  const saysPhrase = (text) => partsOf(text).some((part) => part.invented && ` ${part.phrase} `.includes(` ${view.phrase} `));
  view.matches = [];
  for (const example of examples) {
    const texts = system ? example.texts.filter((text) => text.system === Number(system)) : outputsOf(example);
    if (!texts.length || !FILTERS[filter](texts, example)) continue;
    if (view.phrase !== null && !texts.some(saysPhrase)) continue;
    if (terms.length && !holds(example, system ? texts : example.texts, terms)) continue;
    example.key = ORDERS[order](texts, example);
    view.matches.push(example);
  }
  view.matches.sort((first, second) => second.key - first.key);
  showPage(0);
}

function showPage(page) {
  view.page = page;
  const start = page * PAGE_SIZE;
  const shown = view.matches.slice(start, start + PAGE_SIZE);
  const cards = shown.map((example) => {
    const card = cardNode(example);
    if (data.maps?.[example.row]) card.append(mapsNode(data.maps[example.row]));
    return card;
  });
  byId("cards").replaceChildren(...cards);
  const range = `${count(start + 1)}–${count(start + shown.length)} of ${count(view.matches.length)}`;
  const phrase = view.phrase === null ? "" : `, with the invented phrase “${view.phrase}”`;
  byId("status").textContent = (shown.length ? range : "No example matches") + phrase;
  byId("clear").hidden = view.phrase === null;
  for (const button of document.querySelectorAll("[data-turn]")) {
    const next = (page + Number(button.dataset.turn)) * PAGE_SIZE;
    button.disabled = next < 0 || next >= view.matches.length;
  }
}

function showPhrase(phrase, system = "") {
  controls.reset();
  controls.elements.system.value = system;
  view.phrase = phrase;
  update();
  byId("examples").scrollIntoView();
}

function showOrigin(phrase, system) {
  const [run, sayers, teachers, shown] = origins.get(phrase) ?? [phrase, 0, 0, []];
  const part = run === phrase ? "it" : `“${run}”`;
  const total = count(data.training.size);
  byId("origin-title").textContent = `Where “${phrase}” comes from`;
  const button = element("button", "", "Show the outputs that invent it");
  button.addEventListener("click", () => {
    byId("origin").close();
    showPhrase(phrase, system);
  });
  const finding = sayers
    ? `Training texts that say ${part}: ${count(sayers)} of ${total}. Without data to back it: ${count(teachers)}. `
    : `None of the ${total} training texts says it, or any of its invented words. `;
  byId("origin-note").replaceChildren(finding, button);
  byId("origin-cards").replaceChildren(...shown.map((place) => cardNode(unpackExample(data.training.pairs[place]))));
  byId("origin").showModal();
}

function point(target) {
  for (const node of document.querySelectorAll(".lit")) node.classList.remove("lit");
  const source = target?.closest("[data-triples], [data-tip]");
  const triples = source?.dataset.triples?.split(" ").filter(Boolean) ?? [];
  if (triples.length) {
    const others = source.matches(".fact") ? "[data-triples]" : ".fact";
    for (const node of [source, ...source.closest(".card").querySelectorAll(others)]) {
      if (node.dataset.triples.split(" ").some((index) => triples.includes(index))) node.classList.add("lit");
    }
  }
  const tip = byId("tip");
  tip.hidden = !source?.dataset.tip;
  if (tip.hidden) return;
  // An open dialog covers everything outside it.
  (source.closest("dialog") ?? document.body).append(tip);
  tip.textContent = source.dataset.tip;
  tip.style.left = "0";
  const box = source.getBoundingClientRect();
  const fitsBelow = box.bottom + tip.offsetHeight + 12 < innerHeight;
  tip.style.left = `${Math.max(4, Math.min(box.left, innerWidth - tip.offsetWidth - 20))}px`;
  tip.style.top = `${fitsBelow ? box.bottom + 7 : box.top - tip.offsetHeight - 7}px`;
}

controls.addEventListener("input", update);
byId("clear").addEventListener("click", () => showPhrase(null));
document.addEventListener("pointerover", (event) => point(event.target));
document.addEventListener("focusin", (event) => point(event.target));
document.addEventListener("wheel", () => point(null), { passive: true });
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches(".traced")) {
    event.preventDefault();
    event.target.click();
  }
});
document.addEventListener("click", (event) => {
  const { turn, phrase, system } = event.target.closest("[data-turn], [data-phrase]")?.dataset ?? {};
  if (turn) {
    showPage(view.page + Number(turn));
    byId("examples").scrollIntoView();
  } else if (phrase !== undefined) {
    const traceable = data.training && data.systems[system]?.[1] !== "reference";
    (traceable ? showOrigin : showPhrase)(phrase, system);
  }
});
update();
