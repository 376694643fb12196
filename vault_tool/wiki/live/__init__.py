"""The served wiki, on which the owner looks after the vaults.

`server.serve` starts it. `guard` lets only its own pages in, `routes` lists the handlers, and each
handler gets a `visit.Visit`. The other files hold the handlers, one file for each part of the page.
"""
