"""Keeps a vault in a git repository, and changes it only by validated commits.

`worktree.WorkTree` is the vault's folder. It hands out a `snapshot.Snapshot` to read from, and
`transaction.open_transaction` is the way to write. `lifecycle` has the verbs, such as `remember`.
`githooks` installs the git hooks, `enforcement` is what they check, and `autofix` repairs hand
edits.
"""
