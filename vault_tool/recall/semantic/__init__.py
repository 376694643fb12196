"""Matches by meaning, with an embedding model that may not be installed.

The entry point is `availability`, which falls back to keywords and says why. The hook uses only
`neighbours`, a table of related words, and never loads the `model`.
"""
