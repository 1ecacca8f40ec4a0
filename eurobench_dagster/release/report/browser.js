// The flag browser. Data reaches the page only as text nodes, never as markup.
"use strict";

const PAGE = 50;
const SEVERITIES = ["high", "medium", "low"];
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const flags = data.flags.map(([benchmark, lang, split, id, reason, severity, detail]) => (
  { benchmark, lang, split, id, reason, severity, detail }
));
const filters = Object.fromEntries([...byId("filters").querySelectorAll("[name]")].map((input) => [input.name, input]));
let found = [];
let chosen = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null));
  return node;
}

const words = (code) => String(code).replaceAll("_", " ");
const letter = (place) => String.fromCharCode(65 + place);
const count = (number) => number.toLocaleString("en");
const rowOf = (flag, lang) => data.rows[`${flag.benchmark}/${lang}/${flag.split}`]?.[flag.id];
const languageName = (lang) => (lang === "en" ? "The item itself" : data.languages[lang]);
const severityBadge = (flag) => element("span", { className: `severity ${flag.severity}` }, flag.severity);

// `dir="auto"` would misjudge Arabic that starts with a formula.
const direction = (text, lang) => (lang !== "en" && RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr");

function configName(flag) {
  const partial = data.partial.includes(`${flag.benchmark}/${flag.lang}`) ? " (partial)" : "";
  return `${data.benchmarks[flag.benchmark]} · ${languageName(flag.lang)}${partial}`;
}

// A row's texts under the names that errata use: options by their letter in the source.
function textsOf(row) {
  const texts = row.passage === undefined ? {} : { passage: row.passage };
  texts.question = row.question;
  row.choices?.forEach((_, place) => { texts[letter(place)] = row.choices[row.perm.indexOf(place)]; });
  return texts;
}

// ---- Finding flags

function searchText(flag) {
  const rows = [rowOf(flag, flag.lang), rowOf(flag, "en")].filter(Boolean);
  return [flag.id, flag.detail, ...rows.flatMap((row) => Object.values(textsOf(row)))].join("\n").toLowerCase();
}

function applyFilters() {
  const terms = filters.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const wanted = ["benchmark", "lang", "reason", "severity"].map((name) => [name, filters[name].value]);
  found = flags.filter((flag) => (
    wanted.every(([name, value]) => !value || flag[name] === value)
    && terms.every((term) => (flag.text ??= searchText(flag)).includes(term))
  ));
  showPage(0);
}

function showPage(first) {
  const page = found.slice(first, first + PAGE);
  byId("found").textContent = page.length ? `${count(first + 1)}–${count(first + page.length)} of ${count(found.length)}` : "0 flags";
  Object.assign(byId("previous"), { disabled: first === 0, onclick: () => showPage(first - PAGE) });
  Object.assign(byId("next"), { disabled: first + PAGE >= found.length, onclick: () => showPage(first + PAGE) });
  byId("list").replaceChildren(...page.map((flag, place) => element(
    "button", { onclick: () => choose(first + place) },
    severityBadge(flag), words(flag.reason),
    element("small", {}, configName(flag)),
    element("small", {}, flag.id.replace(/^https?:.*\//, "…/")),
  )));
  byId("list").scrollTop = 0;
  choose(first);
}

function choose(index) {
  chosen = index;
  [...byId("list").children].forEach((button, place) => { button.ariaCurrent = place === index % PAGE ? "true" : null; });
  byId("item").replaceChildren(...(found[index] ? itemView(found[index]) : [element("p", {}, "No flag matches.")]));
}

function step(event) {
  const next = chosen + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? NaN);
  if (!found[next]) return;
  event.preventDefault();
  if (Math.floor(next / PAGE) !== Math.floor(chosen / PAGE)) showPage(next - (next % PAGE));
  choose(next);
  byId("list").children[next % PAGE].focus();
}

// The tables link here as `#flags?benchmark=mmlu&lang=de`.
function followLink(hash) {
  if (!hash.startsWith("#flags?")) return;
  const wanted = new URLSearchParams(hash.slice("#flags?".length));
  for (const [name, input] of Object.entries(filters)) input.value = wanted.get(name) ?? "";
  applyFilters();
  byId("flags").scrollIntoView();
}

// ---- Reading an item

function itemView(flag) {
  const own = flags.filter((other) => ["benchmark", "lang", "split", "id"].every((name) => other[name] === flag[name]));
  const row = rowOf(flag, flag.lang);
  const head = [
    element("h3", {}, flag.id),
    element("p", {}, [configName(flag), flag.split, row?.source_dataset].filter(Boolean).join(" · ")),
    ...own.map((each) => element("p", { className: "why" }, severityBadge(each), element("b", {}, words(each.reason)), ` – ${each.detail}`)),
  ];
  if (!row) {
    const file = `${flag.benchmark}/${flag.lang}/${flag.split}.jsonl`;
    return [...head, element("p", {}, `This language has too many flags for the page to hold all their text. The row is in ${file}.`)];
  }
  const named = [...String(flag.detail).matchAll(/(?:^|; )(passage|question|[A-Z]):|(?:same text as|English's) ([A-Z])\b/g)];
  const marked = named.map((match) => match[1] ?? match[2]);
  return [...head, sideBySide(flag, row, marked), erratumForm(flag, row, marked[0])];
}

function sideBySide(flag, row, marked) {
  const langs = [...new Set(["en", flag.lang])];
  const texts = langs.map((lang) => textsOf(rowOf(flag, lang)));
  const pair = (className, ...cells) => element("div", { className: `pair ${className}` }, ...cells);
  const numbers = flag.reason === "changed_number" ? flag.detail.match(/\d+(?:[.,]\d+)*/g) ?? [] : [];
  const text = (value, lang, wanted = []) => element(
    "div", { className: "text", lang, dir: direction(value, lang) },
    ...value.split(/(\d+(?:[.,]\d+)*)/).filter(Boolean).map((part) => (wanted.includes(part) ? element("mark", {}, part) : part)),
  );
  const label = (field) => {
    const shown = field.length === 1 ? row.perm.indexOf(field.charCodeAt(0) - 65) : null;
    return element(
      "div", {}, element("b", {}, field),
      shown === row.answer ? element("span", { className: "answer" }, " ✓ answer") : null,
      shown === null ? null : element("small", {}, `published as ${letter(shown)}`),
    );
  };
  return element(
    "div", { style: `--texts: ${langs.length}` },
    pair("head", element("div", {}, row.choices ? "In source" : ""), ...langs.map((lang) => element("div", {}, data.languages[lang]))),
    ...Object.keys(texts[0]).map((field) => {
      const [className, wanted] = marked.includes(field) ? ["marked", numbers] : ["", []];
      return pair(className, label(field), ...langs.map((lang, n) => text(texts[n][field], lang, wanted)));
    }),
    row.choices ? null : pair("", element("b", {}, "answer"), ...langs.map((lang) => text(rowOf(flag, lang).answer, lang))),
  );
}

// ---- Writing an erratum

// JSON's strings are YAML's too, once the characters that YAML refuses or folds are escaped.
function quoted(value) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}

function erratum(flag, fields) {
  const all = { benchmark: flag.benchmark, split: flag.split, id: flag.id, ...fields, reason: words(flag.reason) };
  return `- {${Object.entries(all).map(([name, value]) => `${name}: ${quoted(value)}`).join(", ")}}`;
}

function copyable(pre) {
  const button = element("button", {}, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(pre);
    const copied = await navigator.clipboard?.writeText(pre.textContent).then(() => true, () => false);
    button.textContent = copied ? "Copied" : "Press Ctrl+C";
    setTimeout(() => { button.textContent = "Copy"; }, 1500);
  };
  return element("div", { className: "line" }, pre, button);
}

function erratumForm(flag, row, suspect) {
  const texts = textsOf(row);
  const field = element("select", { ariaLabel: "Field to correct" }, ...Object.keys(texts).map((name) => new Option(name)));
  const editor = element("textarea", { rows: 2, lang: flag.lang, ariaLabel: "Corrected text" });
  const correction = element("pre", { id: "correction" });
  editor.oninput = () => {
    correction.textContent = erratum(flag, { lang: flag.lang, field: field.value, was: texts[field.value], now: editor.value });
  };
  field.onchange = () => {
    editor.value = texts[field.value];
    editor.dir = direction(editor.value || row.question, flag.lang);
    editor.oninput();
  };
  field.value = suspect in texts ? suspect : "question";
  field.onchange();
  return element(
    "div", { className: "erratum" },
    element("h3", {}, "Erratum"),
    element("small", {}, "Correct the text, then paste the line into errata.yaml."), field, editor, copyable(correction),
    element("small", {}, "Or drop the item in every language:"), copyable(element("pre", { id: "drop" }, erratum(flag, { drop: true }))),
  );
}

// ---- Start

const labels = { benchmark: (name) => data.benchmarks[name], lang: languageName, reason: words, severity: words };
for (const [name, label] of Object.entries(labels)) {
  const values = [...new Set(flags.map((flag) => flag[name]))];
  values.sort((a, b) => SEVERITIES.indexOf(a) - SEVERITIES.indexOf(b) || label(a).localeCompare(label(b), "en"));
  filters[name].append(new Option("All", ""), ...values.map((value) => new Option(label(value), value)));
}
byId("filters").oninput = applyFilters;
byId("list").onkeydown = step;
byId("audit").onclick = (event) => followLink(event.target.hash ?? "");  // also when the address stays the same
addEventListener("hashchange", () => followLink(location.hash));
applyFilters();
followLink(location.hash);
