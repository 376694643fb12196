- id: vault-check
  name: vault rules
  description: Refuse memories that break vault-tool's rules.
  entry: vault-tool git-hook any-repository
  language: python
  always_run: true
  pass_filenames: false
