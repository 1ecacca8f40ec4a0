# Corrections that survive rebuilds. Each shows in the ledger, and one that no longer matches its
# source row stops the build. `split` is `test` unless given. Letters follow the source's order.
#
# Correct a text in one language. `field` is question, passage or an option's letter; `was` is its
# whole text, or a part that occurs once:
# - {benchmark: mmlu, id: anatomy/3, lang: de, field: B, was: Knocken, now: Knochen, reason: typo}
#
# Drop an item in every language:
# - {benchmark: arc_easy, id: Mercury_123, drop: true, reason: two options are right}
#
# Override its pins. Options move only within their group; `pins: none` frees them all:
# - {benchmark: mmlu, id: anatomy/7, pins: AB|C|D, reason: C means the first two}
