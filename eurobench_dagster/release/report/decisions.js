// Decisions: kept in the browser for each release, and written as errata.

const SHELF = "eurobench:";

// `decisions` has one entry for each thing that can be decided, so no two errata can contradict each other.
const emptyDesk = () => ({ decisions: {}, downloaded: false });
let desk = stored(data.release) ?? emptyDesk();
let isKept = true;

function stored(release) {
  try {
    const found = JSON.parse(localStorage.getItem(SHELF + release));
    return found?.decisions ? found : null;
  } catch {
    return null;
  }
}

function store(release, state) {
  try {
    if (Object.keys(state.decisions).length) localStorage.setItem(SHELF + release, JSON.stringify(state));
    else localStorage.removeItem(SHELF + release);
    isKept = true;
  } catch {
    isKept = false;
  }
}

// A rebuild replaces this page, and must not take decisions with it that nobody has downloaded.
function otherReleases() {
  try {
    const releases = Object.keys(localStorage).filter((key) => key.startsWith(SHELF)).map((key) => key.slice(SHELF.length));
    return releases.filter((release) => release !== data.release && stored(release)?.downloaded === false);
  } catch {
    return [];
  }
}

// ---- What is decided

const itemSlot = (flag, kind) => [kind, flag.benchmark, flag.split, flag.id].join("/");
const flagSlot = (flag) => `accept/${flag.key}`;

// Questions that share a passage share its correction, as they do in a build.
function textSlot(flag, field) {
  if (field !== "passage") return ["text", flag.benchmark, flag.lang, flag.split, flag.id, field].join("/");
  flag.passage ??= ["en", flag.lang].map((lang) => checksum({ text: rowOf(flag, lang).passage })).join("/");
  return ["passage", flag.benchmark, flag.lang, flag.passage].join("/");
}

const correctionOf = (flag, field) => desk.decisions[textSlot(flag, field)]?.erratum.now;
const correctedKey = (flag) => desk.decisions[itemSlot(flag, "answer")]?.erratum.answer ?? keyOf(rowOf(flag));

function correctedTexts(flag) {
  return Object.fromEntries(Object.entries(textsOf(rowOf(flag))).map(([field, text]) => [field, correctionOf(flag, field) ?? text]));
}

// The slots that can settle a flag, strongest first. One that isn't `direct` does so only if it was decided on this flag.
function slotsOf(flag) {
  return flag.slots ??= [
    { status: "dropped", slot: itemSlot(flag, "drop"), direct: true },
    { status: "accepted", slot: flagSlot(flag), direct: true },
    { status: "corrected", slot: itemSlot(flag, "answer"), direct: false },
    ...Object.keys(textsOf(rowOf(flag))).map((field) => (
      { status: "corrected", slot: textSlot(flag, field), direct: flag.fields.includes(field) }
    )),
  ];
}

function outcomeOf(flag) {
  const taken = slotsOf(flag).filter(({ slot, direct }) => slot in desk.decisions && (direct || desk.decisions[slot].flag === flag.key));
  if (!taken.length) return null;
  const slots = taken.filter(({ status }) => status === taken[0].status).map(({ slot }) => slot);
  return { status: taken[0].status, slots, reason: desk.decisions[slots[0]].erratum.reason };
}

// ---- Deciding

// `changes` maps slots to an erratum's own keys, or to null to take a decision back.
function record(flag, changes) {
  if (isKept) desk = stored(data.release) ?? emptyDesk();  // another tab may have decided something
  for (const [slot, keys] of Object.entries(changes)) {
    if (keys) desk.decisions[slot] = { flag: flag.key, erratum: { benchmark: flag.benchmark, split: flag.split, id: flag.id, ...keys } };
    else delete desk.decisions[slot];
  }
  for (const each of flags.filter((other) => flagSlot(other) in desk.decisions)) {
    desk.decisions[flagSlot(each)].erratum.checksum = checksum(correctedTexts(each));  // of the text that will ship
  }
  desk.downloaded = false;
  store(data.release, desk);
}

const cleared = (slots) => Object.fromEntries(slots.map((slot) => [slot, null]));
const undo = (flag) => record(flag, cleared(outcomeOf(flag)?.slots ?? []));
const drop = (flag, reason) => record(flag, { [itemSlot(flag, "drop")]: { drop: true, reason } });

function accept(flag, reason) {
  const own = Object.keys(desk.decisions).filter((slot) => desk.decisions[slot].flag === flag.key);
  record(flag, { ...cleared([...own, itemSlot(flag, "drop")]), [flagSlot(flag)]: { lang: flag.lang, accept: flag.reason, reason } });
}

function stillTheSame(flag, texts) {
  if (!["collapsed_options", "repeated_option"].includes(flag.reason)) return null;
  const english = textsOf(rowOf(flag, "en"));
  const pairs = flag.fields.flatMap((one) => flag.fields.filter((other) => one < other).map((other) => [one, other]));
  return pairs.find(([one, other]) => texts[one].trim() === texts[other].trim() && (flag.lang === "en" || english[one] !== english[other]));
}

// Says what is wrong with the correction, if anything.
function correct(flag, reason, texts, answer) {
  const changes = {};
  for (const [field, was] of Object.entries(textsOf(rowOf(flag)))) {
    const now = (was === was.normalize() ? texts[field].normalize() : texts[field]).trim();  // as a build will have it
    const asEdited = (text) => text.replace(/\r\n?/g, "\n").trim();  // a text area changes line ends
    if (now === asEdited(was)) changes[textSlot(flag, field)] = null;
    else if (!now) return `${field} is empty. Give it a text, or drop the item.`;
    else if (now !== correctionOf(flag, field) || desk.decisions[textSlot(flag, field)].flag === flag.key) {
      changes[textSlot(flag, field)] = { lang: flag.lang, field, was, now, reason };
    }
  }
  if (!answer) return "The answer is empty.";
  if (answer === keyOf(rowOf(flag))) changes[itemSlot(flag, "answer")] = null;
  else if (answer !== correctedKey(flag) || desk.decisions[itemSlot(flag, "answer")].flag === flag.key) {
    changes[itemSlot(flag, "answer")] = { answer, reason };
  }
  if (!Object.values(changes).some(Boolean)) return "Nothing has changed yet. Edit a text, or accept the flag as a false alarm.";
  const twins = stillTheSame(flag, texts);
  if (twins) return `${twins.join(" and ")} still read the same, so the flag would stay open.`;
  record(flag, { ...changes, ...cleared([flagSlot(flag), itemSlot(flag, "drop")]) });
  return null;
}

// ---- The errata file

// JSON's strings are YAML's too, once the characters that YAML refuses or folds are escaped.
function quoted(value) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}

function errataOf(state) {
  const errata = Object.values(state.decisions).map((decision) => decision.erratum);
  return errata.filter((erratum) => !(erratum.accept && itemSlot(erratum, "drop") in state.decisions));
}

// The name is new each time, so that saving the file never replaces other errata.
function download(release, state) {
  const lines = errataOf(state).map((erratum) => `- {${Object.entries(erratum).map(([key, value]) => `${key}: ${quoted(value)}`).join(", ")}}`);
  const header = `# Decisions on release ${release}. Keep this file in the config folder, beside settings.yaml.`;
  const name = `errata-${new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}.yaml`;
  const href = URL.createObjectURL(new Blob([[header, ...lines, ""].join("\n")], { type: "application/yaml" }));
  element("a", { href, download: name }).click();
  const earlier = state.file;
  store(release, Object.assign(state, { downloaded: true, file: name }));
  return `Put ${name} in your config folder (eurobench init DIR --overlay makes one), and build again with --config DIR.`
    + (earlier && earlier !== name ? ` It holds all your decisions on this release, so remove ${earlier} if it is there.` : "");
}
