// One flagged item beside its English, with the form that decides it.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const NUMBER = /(\d+(?:[.,]\d+)*)/g;
const ACTIONS = {
  correct: { key: "c", label: "Correct", reason: (flag) => words(flag.reason) },
  accept: { key: "a", label: "Accept as a false alarm", reason: () => "a false alarm" },
  drop: { key: "d", label: "Drop in every language", reason: (flag) => `${words(flag.reason)} in ${data.languages[flag.lang]}` },
};

const drafts = new Map();  // what was typed but not saved, by flag and action

const severityBadge = (flag) => element("span", { className: `severity ${flag.severity}` }, flag.severity);
const keyed = (label, key, properties) => element("button", { type: "button", ...properties }, `${label} `, element("kbd", {}, key));

// `dir="auto"` would misjudge Arabic that starts with a formula.
const direction = (text, lang) => (lang !== "en" && RIGHT_TO_LEFT.test(text) ? "rtl" : "ltr");

// `action` is the one whose form is open, if any. `on` has `open(action)`, `decided()` and `undo()`.
function itemView(flag, action, on) {
  const sameRow = (other) => ["benchmark", "lang", "split", "id"].every((name) => other[name] === flag[name]);
  const why = (each) => element(
    "p", { className: "why" }, severityBadge(each), element("b", {}, words(each.reason)), ` – ${each.detail}`,
    element("small", {}, each === flag ? ` (${data.reasons[flag.reason]})` : " (another flag on this row)"),
  );
  const form = element(
    "form", {},
    element("h3", {}, flag.id),
    element("p", {}, [configName(flag), flag.split, rowOf(flag).source_dataset].join(" · ")),
    ...[flag, ...flags.filter((other) => other !== flag && sameRow(other))].map(why),
    sideBySide(flag, action === "correct"),
    action ? decisionFields(flag, action, on) : buttons(flag, on),
  );
  if (action) wire(form, flag, action, on);
  return form;
}

function sideBySide(flag, editing) {
  const row = rowOf(flag);
  const langs = [...new Set(["en", flag.lang])];
  const pair = (className, ...cells) => element("div", { className: `pair ${className}` }, ...cells);
  const numbers = flag.reason === "changed_number" ? flag.detail.match(NUMBER) ?? [] : [];

  function text(field, lang) {
    const value = textsOf(rowOf(flag, lang))[field];
    const now = lang === flag.lang ? correctionOf(flag, field) : undefined;
    const properties = { className: "text", lang, dir: direction(now ?? (value || row.question), lang) };
    if (editing && lang === flag.lang) {
      const rows = Math.ceil(value.length / 45) || 1;  // for browsers that don't size it to its content
      return element("textarea", { ...properties, name: field, value: now ?? value, rows, ariaLabel: `Corrected ${field}` });
    }
    if (now !== undefined) return element("div", properties, element("del", {}, value), element("ins", {}, now));
    const marked = (part) => (flag.fields.includes(field) && numbers.includes(part) ? element("mark", {}, part) : part);
    return element("div", properties, ...value.split(NUMBER).map(marked));
  }

  const label = (field) => element(
    "div", {}, element("b", {}, field),
    row.choices && field === correctedKey(flag) && element("span", { className: "answer" }, " ✓ answer"),
    field.length === 1 && element("small", {}, `published as ${letter(row.perm.indexOf(field.charCodeAt(0) - 65))}`),
  );
  return element(
    "div", { style: `--texts: ${langs.length}` },
    pair("head", element("div", {}, row.choices && "In source"), ...langs.map((lang) => element("div", {}, data.languages[lang]))),
    ...Object.keys(textsOf(row)).map((field) => (
      pair(flag.fields.includes(field) ? "marked" : "", label(field), ...langs.map((lang) => text(field, lang)))
    )),
    !row.choices && pair("", element("b", {}, "answer"), element("div", { className: "text" }, correctedKey(flag))),
  );
}

function buttons(flag, on) {
  const outcome = outcomeOf(flag);
  return element(
    "div", { className: "actions" },
    outcome && element("p", { className: "done" }, `✓ ${outcome.status}: `, element("bdi", {}, outcome.reason)),
    ...Object.entries(ACTIONS).map(([action, { label, key }]) => keyed(label, key.toUpperCase(), { onclick: () => on.open(action) })),
    outcome && keyed("Undo", "U", { onclick: on.undo }),
  );
}

function decisionFields(flag, action, on) {
  const row = rowOf(flag);
  const outcome = outcomeOf(flag);
  const reason = outcome?.status.startsWith(action) ? outcome.reason : ACTIONS[action].reason(flag);
  const answer = row.choices ? element("select", {}, ...row.choices.map((_, place) => new Option(letter(place)))) : element("input", {});
  const hints = {
    correct: (flag.lang === "en" ? "This changes English alone: the translations keep their text. " : "") + "The answer holds in every language. Shift+Enter starts a new line.",
    accept: "The flag opens again if the row's text changes.",
    drop: row.choices && "Dropping an item moves other items' letters, unless you run eurobench freeze on this release before you build again.",
  };
  return element(
    "div", { className: "actions" },
    element("p", { className: "high", role: "alert" }, action !== "drop" && outcome?.status === "dropped" && "You dropped this item. Saving takes that back, in every language."),
    element("label", { className: "search" }, "Reason", element("input", { name: "reason", value: reason, dir: "auto", autocomplete: "off" })),
    action === "correct" && element("label", {}, "Answer", Object.assign(answer, { name: "answer", value: correctedKey(flag) })),
    keyed(ACTIONS[action].label.split(" ")[0], "Enter", { type: "submit", className: "primary" }),
    keyed("Cancel", "Esc", { onclick: () => on.open(null) }),
    element("p", {}, hints[action]),
  );
}

function wire(form, flag, action, on) {
  const draft = `${action}/${flag.key}`;
  for (const [name, value] of Object.entries(drafts.get(draft) ?? {})) form.elements[name].value = value;
  form.oninput = ({ target }) => drafts.set(draft, { ...drafts.get(draft), [target.name]: target.value });
  form.addEventListener("focusin", ({ target }) => target.scrollIntoView({ block: "nearest" }));  // from under the buttons
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches("textarea, select")) return;
    event.preventDefault();
    form.requestSubmit();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const value = (name) => form.elements[name].value.trim();
    const texts = Object.fromEntries([...form.querySelectorAll("textarea")].map((area) => [area.name, area.value]));
    const decide = { accept, drop, correct: (...given) => correct(...given, texts, value("answer")) }[action];
    const fault = value("reason") ? decide(flag, value("reason")) : "Give a reason. It goes into the ledger.";
    if (fault) {
      form.querySelector("[role=alert]").textContent = fault;
    } else {
      drafts.delete(draft);
      on.decided();
    }
  };
}

// Typing replaces a short text or the suggested reason. In a long text it would lose too much.
function focusForm(form, flag, action) {
  const input = action === "correct" ? form.elements[flag.fields[0]] ?? form.elements.question : form.elements.reason;
  input.focus();
  if (input.name === "reason" || input.name.length === 1) input.select();
}
