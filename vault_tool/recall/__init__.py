"""Decides which memories a query, a prompt or a tool call should bring.

`search.search` answers a query, `choosing.for_prompt` a prompt, and `governing` a tool call. Each
is told by an `asker.Asker` who wants to know. They read the `index`, which `text` fills with terms
and `semantic` helps with meaning. `similarity` says when two memories are the same fact, and every
tuned number is in `tuning`.
"""
