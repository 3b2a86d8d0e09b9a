// Shows the state that the address holds. Only one page of examples is ever in the document.

const PAGE_SIZE = 20;
const MOST_KEPT_PAGES = 30;
// The filters that only links set, each with a button that clears it.
const TOKENS = {
  phrase: (phrase) => ["the phrase", `“${clipped(phrase, 50)}”`],
  relation: (relation) => ["the field", `“${clipped(relation, 50)}”`],
  duplicates: (number) => ["the duplicates", `of group ${clipped(number, 5)}`],
  id: (id) => ["the id", `#${clipped(id, 50)}`],
};
const controls = byId("controls");
const fields = [...controls.querySelectorAll("[name]")];
const initial = (field) => field.options?.[0].value ?? "";
const shown = { choice: null, page: null, origin: null };
// The cards of the pages that were left. Back finds their folds as they were, so the browser can restore the scroll.
const kept = new Map();
let examples, state, typing;

// A bare word is kept as a filter, so that it is reported, unless it is a plain link to a part of the page.
function stateOf(hash) {
  const given = [...new URLSearchParams(byId(hash.slice(1)) ? "" : hash.slice(1))];
  return Object.fromEntries(given.map(([name, value]) => [name, value || (hash.includes(`${name}=`) ? "" : "?")]).filter(([, value]) => value));
}

// The names under which a mistyped or outdated address asks for what this page does not have.
function unknownIn(choice) {
  const offers = (field, value) => field && (!field.options || [...field.options].some((option) => option.value === value));
  const known = (name) => Object.hasOwn(TOKENS, name) || offers(fields.find((field) => field.name === name), choice[name]);
  return Object.keys(choice).filter((name) => !known(name));
}

function keepPage() {
  const key = `${shown.page}${shown.choice}`;
  kept.delete(key);
  kept.set(key, [...byId("cards").children]);
  if (kept.size > MOST_KEPT_PAGES) kept.delete(kept.keys().next().value);
}

// The history moves first. It notes the scroll, which a shorter list would have changed.
function go(next, { replace = false, entry = {} } = {}) {
  const url = new URL(address(next), location.href);
  const stays = replace || address(stateOf(url.hash)) === address(state);
  if (!stays) keepPage();
  history[stays ? "replaceState" : "pushState"](entry, "", url);
  show(url.hash);
}

function show(hash) {
  state = stateOf(hash);
  const { page, origin, of, ...choice } = state;
  if (shown.choice !== address(choice)) {
    const unknown = unknownIn(choice);
    Object.assign(shown, { choice: address(choice), page: null, unknown }, choose(unknown.length ? [] : examples, choice));
    showControls();
  }
  const pages = Math.max(1, Math.ceil(shown.matches.length / PAGE_SIZE));
  const number = Math.min(Math.max(parseInt(page) || 1, 1), pages);
  if (shown.page !== number) showPage((shown.page = number), pages);
  if (shown.origin !== origin) showOrigin((shown.origin = origin), of);
}

const asAsked = (name) => `“${clipped(state[name] === "?" ? name : `${name}=${state[name]}`, 60)}”`;

function showControls() {
  for (const field of fields) {
    const value = (!shown.unknown.includes(field.name) && state[field.name]) || initial(field);
    if (field.value !== value) field.value = value;
    field.classList.toggle("set", value !== initial(field));
  }
  byId("against").hidden = !state.differ;
  if (state.differ) controls.elements.against.value = viewOf(state).base;
  const tokens = [...Object.keys(TOKENS).filter((name) => state[name]), ...shown.unknown].map((name) => {
    const button = element("button", "token", `Clear ${shown.unknown.includes(name) ? asAsked(name) : TOKENS[name](state[name]).join(" ")} ✕`);
    button.addEventListener("click", () => visit({ ...state, [name]: "", page: "" }));
    return button;
  });
  byId("tokens").replaceChildren(...tokens);
  byId("reset").hidden = shown.choice === "#";
}

function showPage(page, pages) {
  const start = (page - 1) * PAGE_SIZE;
  const some = shown.matches.slice(start, start + PAGE_SIZE);
  const view = viewOf(state);
  const cards = kept.get(`${page}${shown.choice}`) ?? some.map((example) => {
    const card = cardNode(example, view);
    if (data.maps?.[example.place]) card.append(mapsNode(data.maps[example.place], Boolean(state.id)));
    return card;
  });
  showCards(byId("cards"), cards);
  const unit = data.unit ?? "example";
  const range = `${count(start + 1)}–${count(start + some.length)} of ${count(shown.matches.length)}`;
  const findings = view.chosen ? ` ${unit}${shown.matches.length > 1 ? "s" : ""}, with ${counted(shown.findings, "such finding")}` : "";
  const none = shown.unknown.length ? `Nothing is listed, as this page has no ${shown.unknown.map(asAsked).join(" or ")}` : `No ${unit} matches`;
  byId("status").textContent = some.length ? range + findings : none;
  for (const button of document.querySelectorAll("[data-turn]")) {
    const next = page + Number(button.dataset.turn);
    button.disabled = next < 1 || next > pages;
  }
}

function showOrigin(phrase, of) {
  point(null);
  if (!phrase || !data.training) return byId("origin").close();
  const [run, sayers, teachers, places] = origins.get(phrase) ?? [phrase, 0, 0, []];
  const part = run === phrase.toLowerCase() ? "it" : `“${run}”`;
  const total = count(data.training.size);
  const listed = stateOf(address({ system: of, phrase }));
  const link = element("a", "button", `Show the ${counted(choose(examples, listed).matches.length, "output")} with it`);
  const pool = teachers || sayers;
  const some = places.length < pool ? `${places.length} of the ${count(pool)}` : `the ${counted(pool, "text")}`;
  const finding = sayers
    ? `Training texts that say ${part}: ${count(sayers)} of ${total}. Without data to back it: ${count(teachers)}. ` +
      `Below: ${some}${teachers ? " without data" : ""}. `
    : `None of the ${total} training texts says it, or any of its invented words. `;
  byId("origin-title").textContent = `Where “${clipped(phrase, 120)}” comes from`;
  byId("origin-note").replaceChildren(finding, Object.assign(link, { href: address(listed) }));
  if (!byId("origin").open) byId("origin").showModal();
  showCards(byId("origin-cards"), places.map((place) => cardNode(unpackExample(data.training.pairs[place]))));
  byId("origin").scrollTop = 0;
}

// How far the list's start is from its place under the bar.
const listOffset = () => byId("results").getBoundingClientRect().top - barHeight();

function toList() {
  scrollBy(0, listOffset());
  byId("status").focus({ preventScroll: true });
}

function toExamples() {
  scrollBy(0, byId("examples").getBoundingClientRect().top);
  byId("examples").focus({ preventScroll: true });
}

function visit(next) {
  typing = false;
  go(next);
  toList();
}

function onInput({ target }) {
  const value = target.value === initial(target) && target.name !== "against" ? "" : target.value;
  const next = { ...state, [target.name]: value, page: "" };
  if (!next.differ || (target.name === "system" && next.against === next.system)) next.against = "";
  // A search is one step of the history, and not one for each letter.
  go(next, { replace: typing && target.name === "query" });
  typing = target.name === "query";
  scrollBy(0, Math.min(0, listOffset()));
}

function onClick(event) {
  const target = event.target.closest("[data-turn], [data-origin], a[href^='#']");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { turn, origin, of } = target.dataset;
  // A finger cannot point, so its first tap on a word only shows the reason.
  if (target.matches("mark") && event.detail && isFirstTap) return;
  if (turn) visit({ ...state, page: shown.page + Number(turn) });
  else if (origin) go({ ...state, origin, of }, { entry: { opened: true } });
  else if (target.hash === "#examples") toExamples();
  else visit(stateOf(target.hash));
}

// The browser restores the scroll of an entry that it has seen. A new one with a state starts at its list.
function arrive() {
  typing = false;
  if (shown.page) keepPage();
  show(location.hash);
  if (history.state) return;
  history.replaceState({}, "");
  if (Object.keys(state).length && !state.origin) toList();
}

function onClose() {
  if (!state.origin || byId("origin").open) return;
  if (history.state?.opened) history.back();
  else go({ ...state, origin: "", of: "" }, { replace: true });
}

controls.addEventListener("submit", (event) => event.preventDefault());
examples = unpackExamples(data.examples);
if (byId("packed")) {
  // Its first examples show at once, unless the address asks for others.
  const first = Object.keys(stateOf(location.hash)).length ? [] : choose(examples, {}).matches.slice(0, PAGE_SIZE);
  showCards(byId("cards"), first.map((example) => cardNode(example)));
  byId("status").textContent = "Loading the examples…";
  controls.inert = true;
  examples = unpackExamples(await unpackedRows());
  controls.inert = false;
}
controls.addEventListener("input", onInput);
byId("reset").addEventListener("click", () => visit({}));
byId("origin").addEventListener("close", onClose);
document.addEventListener("click", onClick);
addEventListener("popstate", arrive);
arrive();
