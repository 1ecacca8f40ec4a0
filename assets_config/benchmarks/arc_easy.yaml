title: ARC Easy
description: The easier school science questions of the AI2 Reasoning Challenge, machine-translated.
shape: questions
splits:
  test: {size: 2376}
  validation: {size: 570}

languages:
  en: [ai2_arc/Easy]
  bg: [arcx_easy/BG]
  cs: [arcx_easy/CS]
  da: [arcx_easy/DA]
  de: [arcx_easy/DE]
  el: [arcx_easy/EL]
  es: [arcx_easy/ES]
  et: [arcx_easy/ET]
  fi: [arcx_easy/FI]
  fr: [arcx_easy/FR]
  hu: [arcx_easy/HU]
  it: [arcx_easy/IT]
  lt: [arcx_easy/LT]
  lv: [arcx_easy/LV]
  nl: [arcx_easy/NL]
  pl: [arcx_easy/PL]
  pt: [arcx_easy/PT-PT]
  ro: [arcx_easy/RO]
  sk: [arcx_easy/SK]
  sl: [arcx_easy/SL]
  sv: [arcx_easy/SV]
