title: PolyMath
description: Free-form maths problems at four levels of difficulty.
shape: maths
splits:
  test: {size: 500}
levels: [low, medium, high, top]

languages:
  en: [{use: polymath, tier: original}]
  ar: [polymath]
  bn: [polymath]
  de: [polymath]
  es: [polymath]
  fr: [polymath]
  id: [polymath]
  it: [polymath]
  ja: [polymath]
  ko: [polymath]
  ms: [polymath]
  pt: [polymath]
  ru: [polymath]
  sw: [polymath]
  te: [polymath]
  th: [polymath]
  vi: [polymath]
  zh-Hans: [polymath/zh]
