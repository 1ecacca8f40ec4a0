# The sample's languages. This folder is written by tools/make_sample.py, and its text is model-written.
arc_challenge: [en, bg, de, es, fr]
arc_easy: [en, bg, de, es, fr]
belebele: [en, bg, de, es, fr]
mmlu: [en, bg, de, es, fr, hr]
okapi_arc: [en, de, es, fr]
polymath: [en, de, es, fr]
