# Corrections that survive rebuilds. Each shows in the ledger, and one that no longer matches its
# source row stops the build. `split` is `test` unless given. Letters follow the source's order.
# report.html writes these lines for you: save its download beside this file, as every errata*.yaml is read.
#
# Correct a text in one language. `field` is question, passage or an option's letter; `was` is its
# whole text, or a part that occurs once:
# - {benchmark: mmlu, id: anatomy/3, lang: de, field: B, was: Knocken, now: Knochen, reason: typo}
#
# Correct the key in every language:
# - {benchmark: mmlu, id: anatomy/5, answer: C, reason: the source's key is wrong}
#
# Close a flag that is a false alarm, for as long as the row's text is unchanged:
# - {benchmark: mmlu, id: anatomy/6, lang: de, accept: changed_number, reason: converted to metres}
#
# Drop an item in every language:
# - {benchmark: arc_easy, id: Mercury_123, drop: true, reason: two options are right}
#
# Override its pins. Options move only within their group; `pins: none` frees them all:
# - {benchmark: mmlu, id: anatomy/7, pins: AB|C|D, reason: C means the first two}
