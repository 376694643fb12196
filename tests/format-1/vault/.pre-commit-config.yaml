# Each machine runs its own accepted copy of this file. After a change: vault-tool hooks accept
repos:
  - repo: local
    hooks:
      - id: vault-check
        name: vault rules
        entry: git vault-check
        language: system
        always_run: true
        pass_filenames: false
