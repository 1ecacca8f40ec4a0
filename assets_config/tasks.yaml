# The lm-eval tasks of a release. prompts.yaml has their wording.

# The longest reply, in tokens. `--gen_kwargs max_gen_toks=N` overrides both for one run.
reply_tokens: 512
maths_reply_tokens: 4096

# How long math-verify may take to parse or compare one answer.
maths_seconds: 5

# A maths benchmark gets a `weighted` score if all its levels are here.
level_weights: {low: 1, medium: 2, high: 4, top: 8}

# At most this many rows of `training_set` (settings.yaml) are copied into a release as examples.
training_examples: 200

# Each line gives tasks for every reading comprehension benchmark that has the three languages in full.
cross_lingual:
  - {passage: en, question: de, options: de}
  - {passage: de, question: en, options: en}
  - {passage: en, question: fr, options: fr}
  - {passage: fr, question: en, options: en}
  - {passage: de, question: fr, options: es}

# Where a benchmark's language takes another entry of prompts.yaml than its own.
native_prompts:
  okapi_arc: {sr: sr-Latn}  # mostly in Latin script
