title: ARC Challenge
description: The harder school science questions of the AI2 Reasoning Challenge, machine-translated.
shape: questions
splits:
  test: {size: 1172}
  validation: {size: 299}

languages:
  en: [ai2_arc/Challenge]
  bg: [arcx_challenge/BG]
  cs: [arcx_challenge/CS]
  da: [arcx_challenge/DA]
  de: [arcx_challenge/DE]
  el: [arcx_challenge/EL]
  es: [arcx_challenge/ES]
  et: [arcx_challenge/ET]
  fi: [arcx_challenge/FI]
  fr: [arcx_challenge/FR]
  hu: [arcx_challenge/HU]
  it: [arcx_challenge/IT]
  lt: [arcx_challenge/LT]
  lv: [arcx_challenge/LV]
  nl: [arcx_challenge/NL]
  pl: [arcx_challenge/PL]
  pt: [arcx_challenge/PT-PT]
  ro: [arcx_challenge/RO]
  sk: [arcx_challenge/SK]
  sl: [arcx_challenge/SL]
  sv: [arcx_challenge/SV]
