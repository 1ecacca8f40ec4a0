// The page's flags and rows. Data reaches the page only as text nodes, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter(Boolean));
  return node;
}

const words = (code) => String(code).replaceAll("_", " ");
const letter = (place) => String.fromCharCode(65 + place);
const count = (number, noun) => number.toLocaleString("en") + (noun ? ` ${noun}${number === 1 ? "" : "s"}` : "");
const rowOf = (flag, lang = flag.lang) => data.rows[`${flag.benchmark}/${lang}/${flag.split}`][flag.id];
const languageName = (lang) => (lang === "en" ? "The item itself" : data.languages[lang] ?? lang);
const keyOf = (row) => (row.choices ? letter(row.perm[row.answer]) : row.answer);

// A detail names its fields as errata do: "B: the same text as A; question: ...".
function fieldsIn(detail) {
  const named = [...String(detail).matchAll(/(?:^|; )(passage|question|[A-Z]):|(?:same text as|English's) ([A-Z])\b/g)];
  return named.map((match) => match[1] ?? match[2]);
}

const flags = data.flags.map(([benchmark, lang, split, id, reason, severity, detail]) => ({
  benchmark, lang, split, id, reason, severity, detail,
  fields: fieldsIn(detail),
  key: [benchmark, lang, split, id, reason].join("/"),
}));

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

// The CRC-32 that a build compares with an `accept` erratum's.
function checksum(texts) {
  const joined = Object.entries(texts).filter(([field, text]) => text || field !== "passage").map(([, text]) => text).join("\x1f");
  let sum = -1;
  for (const byte of new TextEncoder().encode(joined)) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return (~sum >>> 0).toString(16).padStart(8, "0");
}
