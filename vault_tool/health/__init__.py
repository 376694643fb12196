"""Tells a quiet vault from a broken one.

`status.status` is the vault at a glance, `doctor.doctor` tests every part, `stats.stats` sums up
the `hook_log`, and `why.what_was_given` shows what one conversation got.
"""
