# For work on vault-tool itself, with its `dev` extra installed. A vault's config is in hooks/.
repos:
  - repo: local
    hooks:
      - {id: ruff, name: ruff, entry: ruff check --fix, language: system, types: [python]}
      - {id: format, name: format, entry: ruff format, language: system, types: [python]}
      - {id: mypy, name: mypy, entry: mypy, language: system, types: [python], pass_filenames: false}
      - {id: imports, name: imports, entry: lint-imports, language: system, types: [python], pass_filenames: false}
