"""Decides which memories a query, a prompt or a tool call should bring.

`search.search` answers a query, `choosing.for_prompt` a prompt, and `governing` a tool call. Each
takes an `asker.Asker`, which says who is asking. They read the `index`, whose terms come from
`text`, and `semantic` adds matching by meaning. `similarity` says when two memories are the same
fact, and every tuned number is in `tuning`.
"""
