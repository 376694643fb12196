"""What the wiki needs beyond the public methods, with all that its reader may not see taken out.

`opening.WikiVault` is the `Vault` that the wiki calls, and `notes.Notes` is what one page reads.
The other files each serve one part of the wiki.
"""
