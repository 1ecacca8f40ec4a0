title: GSM8K
description: Grade-school maths word problems, machine-translated. Only the final answer is kept of each solution.
notes:
  - MGSM is its first 250 problems, translated by people, and PolyMath's `low` level is its first 125.
shape: maths
default: false
splits:
  test: {size: 1319}

languages:
  en: [gsm8k]
  bg: [gsm8kx/BG]
  cs: [gsm8kx/CS]
  da: [gsm8kx/DA]
  de: [gsm8kx/DE]
  el: [gsm8kx/EL]
  es: [gsm8kx/ES]
  et: [gsm8kx/ET]
  fi: [gsm8kx/FI]
  fr: [gsm8kx/FR]
  hu: [gsm8kx/HU]
  it: [gsm8kx/IT]
  lt: [gsm8kx/LT]
  lv: [gsm8kx/LV]
  nl: [gsm8kx/NL]
  pl: [gsm8kx/PL]
  pt: [gsm8kx/PT-PT]
  ro: [gsm8kx/RO]
  sk: [gsm8kx/SK]
  sl: [gsm8kx/SL]
  sv: [gsm8kx/SV]
