title: MGSM
description: Grade-school maths word problems, translated by people.
notes:
  - Its problems are GSM8K's first 250, and PolyMath's `low` level is the first 125 of them.
shape: maths
default: false
splits:
  test: {size: 250}

languages:
  en: [{use: mgsm, tier: original}]
  de: [mgsm]
  es: [mgsm]
  fr: [mgsm]
  ru: [mgsm]
