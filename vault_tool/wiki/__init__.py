"""Shows the vaults in a browser.

`live.server.serve` runs the page on which the owner reads, corrects and approves. `site.build`
writes a static site. Both fill the same `templates`, with what `pages` and `listing` work out.
"""
