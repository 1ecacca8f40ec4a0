title: SIB-200
description: The topic of a sentence, out of seven, in all 24 EU languages and ten more, translated by people.
notes:
  - The question and the seven topic names are in English in every language. Only the sentence is translated.
  - >-
    One topic, science/technology, holds 25% of the test items, so always choosing it scores 25% against a chance of
    14.3%. Balanced letters don't change that.
  - Most of its sentences also occur in Belebele's passages, so the two are not independent evidence.
shape: passages
default: false
splits:
  test: {size: 204}
  dev: {size: 99}

languages:
  en: [{use: sib200, name: eng_Latn, tier: original}]
  bg: [sib200/bul_Cyrl]
  ca: [sib200/cat_Latn]
  cs: [sib200/ces_Latn]
  da: [sib200/dan_Latn]
  de: [sib200/deu_Latn]
  el: [sib200/ell_Grek]
  es: [sib200/spa_Latn]
  et: [sib200/est_Latn]
  eu: [sib200/eus_Latn]
  fi: [sib200/fin_Latn]
  fr: [sib200/fra_Latn]
  ga: [sib200/gle_Latn]
  hr: [sib200/hrv_Latn]
  hu: [sib200/hun_Latn]
  is: [sib200/isl_Latn]
  it: [sib200/ita_Latn]
  lt: [sib200/lit_Latn]
  lv: [sib200/lvs_Latn]
  mk: [sib200/mkd_Cyrl]
  mt: [sib200/mlt_Latn]
  nb: [sib200/nob_Latn]
  nl: [sib200/nld_Latn]
  pl: [sib200/pol_Latn]
  pt: [sib200/por_Latn]
  ro: [sib200/ron_Latn]
  ru: [sib200/rus_Cyrl]
  sk: [sib200/slk_Latn]
  sl: [sib200/slv_Latn]
  sq: [sib200/als_Latn]
  sr: [sib200/srp_Cyrl]
  sv: [sib200/swe_Latn]
  tr: [sib200/tur_Latn]
  uk: [sib200/ukr_Cyrl]
