"""Records the owner's approval, which turns a memory from data into their own rule.

`trust` gives and withdraws approval, `review` lists the memories that wait for it, `offers` asks
for it in a chat, and `pairing` shares it between machines. A snapshot reads the records back
through `store.approvals`.
"""
