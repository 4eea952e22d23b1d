"""Finds the passages that answer a question, in one page (`find`) or in many (`gather`).

`passages` cuts a text up, `index` puts the passages into SQLite's FTS5 and fetches candidates for
a `query`, and `ranking` orders those by words. `meaning` adds candidates and scores all with a
`model`, and `consensus` orders them. Then `find` or `selection` fits the best into an answer.
"""
