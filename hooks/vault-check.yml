name: vault rules
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - run: pipx install "git+$VAULT_TOOL_URL"
        env:
          VAULT_TOOL_URL: ${{ vars.VAULT_TOOL_URL }}
      # After a purge the earlier commit is gone, and the whole vault is checked instead.
      - run: |
          if git cat-file -e "$SINCE^{commit}" 2>/dev/null; then
            vault-tool check --since "$SINCE"
          else
            vault-tool check
          fi
        env:
          SINCE: ${{ github.event.pull_request.base.sha || github.event.before }}
