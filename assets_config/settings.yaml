format_version: 1

# With an item's id, the seed decides its shuffle. `--seed` overrides it.
seed: 42

# What a release may hold. The flags of the same names override these.
# min_tier: human        # or post_edited: only sources of that tier or better
# commercial: true       # only sources whose licence is known and allows commercial use
# exclude_flagged: high  # or medium, low: an item with such a flag in any language leaves them all

# When the `rebuild` schedule runs. It is off until you switch it on in the Dagster UI.
cron: "0 3 * * 1"
timezone: UTC

# With a repository here, the `publish` asset uploads each release that it writes.
upload:
  repo: null
  public: false
  allow_sample: false
  allow_non_commercial: false

# A folder written by `eurobench training-set`, relative to this one. Belebele's `_paper_enshot`
# tasks then take their English examples from it, which makes the release non-commercial.
training_set: null
