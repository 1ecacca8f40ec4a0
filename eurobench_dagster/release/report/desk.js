// The review desk: filters, the list of flags, the keys, and the address that holds it all.

const PAGE = 50;
const ADDRESS = "#flags?";
const KINDS = ["benchmark", "lang", "split", "reason", "severity"];

const filters = Object.fromEntries([...byId("filters").querySelectorAll("[name]")].map((input) => [input.name, input]));
let found = [];
let chosen = 0;
let action = null;  // the one whose form is open

// ---- Finding flags

const folded = (text) => text.normalize().toLowerCase();
const passes = (values) => KINDS.every((name, place) => !filters[name].value || values[place] === filters[name].value);

function searchText(flag) {
  return folded([flag.id, flag.detail, ...[flag.lang, "en"].flatMap((lang) => Object.values(textsOf(rowOf(flag, lang))))].join("\n"));
}

// A flag that is decided stays in the list until the filters change.
function applyFilters(wanted) {
  const terms = folded(filters.search.value).split(/\s+/).filter(Boolean);
  const status = filters.status.value;
  found = flags.filter((flag) => (
    passes(KINDS.map((name) => flag[name]))
    && terms.every((term) => (flag.text ??= searchText(flag)).includes(term))
    && (!status || flag.key === wanted || status === (outcomeOf(flag) ? "decided" : "open"))
  ));
  const omitted = data.omitted.filter(passes).reduce((sum, kind) => sum + kind.at(-1), 0);
  Object.assign(byId("omitted"), {
    hidden: !omitted,
    textContent: `${count(omitted, "more flag")} didn't fit on this page, and can't be searched. They are in ledger.jsonl, and move up as you decide these and build again.`,
  });
  choose(Math.max(found.findIndex((flag) => flag.key === wanted), 0));
}

function nothingFound() {
  const search = filters.search.value.trim();
  const shellWord = (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
  const folder = location.protocol === "file:" ? decodeURIComponent(new URL(".", location).pathname).replace(/^\/(?=\w:)/, "") : "RELEASE";
  return [
    element("p", {}, flags.length ? "No flag matches." : "There are no open flags."),
    element("p", {}, "This page holds only flagged items. To read any item, flagged or not, in all its languages:"),
    element("pre", {}, `eurobench show ${shellWord(folder)} ${/^\S+$/.test(search) ? shellWord(search) : "ID"}`),
  ];
}

// ---- Drawing

function choose(index, opened = null) {
  [chosen, action] = [index, opened];
  drawList();
  const on = { open: openForm, decided: nextOpen, undo: takeBack };
  byId("item").replaceChildren(...(found[chosen] ? [itemView(found[chosen], action, on)] : nothingFound()));
  const decided = flags.filter(outcomeOf).length;
  byId("progress").textContent = `${count(decided)} of ${count(flags.length, "flag")} decided${decided && !desk.downloaded ? ", not yet downloaded" : ""}`;
  byId("download").disabled = !errataOf(desk).length;
  if (!isKept) say("This browser won't store decisions, so they are lost when the page closes. Download them first.");
}

function drawList() {
  const first = chosen - (chosen % PAGE);
  const page = found.slice(first, first + PAGE);
  const list = byId("list");
  byId("found").textContent = page.length ? `${count(first + 1)}–${count(first + page.length)} of ${count(found.length)}` : "0 flags";
  Object.assign(byId("previous"), { disabled: first === 0, onclick: () => go(first - PAGE) });
  Object.assign(byId("next"), { disabled: first + PAGE >= found.length, onclick: () => go(first + PAGE) });
  list.replaceChildren(...page.map((flag, place) => {
    const isChosen = first + place === chosen;
    const outcome = outcomeOf(flag);
    return element(
      "button", { onclick: () => go(first + place), ariaCurrent: isChosen ? "true" : null, tabIndex: isChosen ? 0 : -1 },
      outcome && element("span", { className: "done" }, `✓ ${outcome.status}`),
      severityBadge(flag), words(flag.reason),
      element("small", {}, configName(flag)),
      element("small", {}, flag.id.replace(/^https?:.*\//, "…/")),
    );
  }));
  const current = list.children[chosen - first];
  if (current) list.scrollTop = Math.min(Math.max(list.scrollTop, current.offsetTop + current.offsetHeight - list.clientHeight), current.offsetTop);
}

function say(text) {
  Object.assign(byId("said"), { hidden: false, textContent: text });
}

function drawOtherReleases() {
  byId("elsewhere").replaceChildren(...otherReleases().map((release) => {
    const button = (label, act) => element("button", { onclick() { act(); drawOtherReleases(); } }, label);
    return element(
      "p", { className: "notice" },
      `You never downloaded ${count(errataOf(stored(release)).length, "decision")} on another release, ${release}.`,
      button("Download", () => say(download(release, stored(release)))),
      button("Discard", () => store(release, emptyDesk())),
    );
  }));
}

// ---- Acting

function go(index, opened = null) {
  if (!found[index]) return;
  choose(index, opened);
  writeAddress();
  if (opened) return focusForm(byId("item").firstChild, found[index], opened);
  byId("list").children[index % PAGE].focus({ preventScroll: true });
  const { top, bottom } = byId("item").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) byId("toolbar").scrollIntoView();
}

const openForm = (opened) => go(chosen, opened);

function nextOpen() {
  const later = found.findIndex((flag, index) => index > chosen && !outcomeOf(flag));
  const next = later < 0 ? found.findIndex((flag) => !outcomeOf(flag)) : later;
  go(next < 0 ? chosen : next);
}

function takeBack() {
  if (found[chosen] && outcomeOf(found[chosen])) undo(found[chosen]);
  go(chosen);
}

function save() {
  if (byId("download").disabled) return;
  const advice = download(data.release, desk);
  choose(chosen);
  go(chosen);
  say(advice);
  byId("said").scrollIntoView({ block: "nearest" });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { target, key } = event;
  const inList = byId("list").contains(target);
  const isTyping = target.matches("input, textarea, select");
  const letters = {
    j: () => go(chosen + 1), k: () => go(chosen - 1), u: takeBack, s: save, "/": () => filters.search.select(),
    ...Object.fromEntries(Object.entries(ACTIONS).map(([name, each]) => [each.key, () => openForm(name)])),
  };
  const named = {
    Escape: (action || isTyping) && (() => (found.length ? openForm(null) : target.blur())),
    Enter: target === filters.search && (() => openForm(null)),
    ArrowDown: inList && letters.j,
    ArrowUp: inList && letters.k,
  };
  const act = key.length > 1 ? named[key] : !isTyping && letters[key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  act();
}

// ---- The address: #flags?benchmark=mmlu&lang=de&flag=mmlu/de/test/anatomy/3/run_on

function writeAddress() {
  const state = [...Object.entries(filters).map(([name, input]) => [name, input.value]), ["flag", found[chosen]?.key]];
  history.replaceState(null, "", ADDRESS + String(new URLSearchParams(state.filter(([, value]) => value))).replaceAll("%2F", "/"));
}

function readAddress() {
  if (location.hash === "#flags") writeAddress();
  if (!location.hash.startsWith(ADDRESS)) return;
  const wanted = new URLSearchParams(location.hash.slice(ADDRESS.length));
  for (const [name, input] of Object.entries(filters)) {
    const value = wanted.get(name) ?? "";
    // A value that no flag has must match nothing, not everything.
    if (input.options && ![...input.options].some((option) => option.value === value)) input.append(new Option(value, value));
    input.value = value;
  }
  applyFilters(wanted.get("flag"));
  if (wanted.get("flag") && found[chosen]?.key !== wanted.get("flag")) say(`The address names a flag that isn't open here: ${wanted.get("flag")}.`);
  byId("flags").scrollIntoView();
  byId("list").children[chosen % PAGE]?.focus({ preventScroll: true });
}

// ---- Start

const same = (values) => values.map((value) => [value, words(value)]);
const options = {
  benchmark: Object.entries(data.benchmarks),
  lang: [...new Set(["en", ...Object.keys(data.languages)])].map((lang) => [lang, languageName(lang)]),
  split: same([...new Set(["test", ...flags.map((flag) => flag.split)])]),
  reason: same(Object.keys(data.reasons)),
  severity: same(["high", "medium", "low"]),
  status: same(["open", "decided"]),
};
for (const [name, values] of Object.entries(options)) {
  filters[name].append(new Option("All", ""), ...values.map(([value, label]) => new Option(label, value)));
}
byId("filters").oninput = () => { applyFilters(); writeAddress(); };
byId("download").onclick = save;
addEventListener("keydown", onKey);
addEventListener("hashchange", readAddress);
addEventListener("click", ({ target }) => target.closest("a")?.hash === location.hash && readAddress());  // no hashchange comes
addEventListener("beforeunload", (event) => !isKept && !desk.downloaded && event.preventDefault());
addEventListener("storage", () => {
  desk = stored(data.release) ?? emptyDesk();
  if (!action) choose(chosen);
  drawOtherReleases();
});
drawOtherReleases();
applyFilters();
readAddress();
