- id: no-new-type-errors
  name: no new type errors
  description: Fails on the type errors that a commit brings, in callers too, and passes over old ones.
  entry: vouchgraph typecheck --staged
  language: python
  pass_filenames: false
  # A commit that only deletes a module has no file for the hook, and can still break its importers.
  always_run: true
  stages: [pre-commit]
