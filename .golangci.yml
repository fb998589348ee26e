version: "2"

run:
  build-tags: [kafka, mutants, full]
  tests: true

linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam]
  settings:
    # No locale: both British and American spellings pass.
    misspell: {}
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    # Closing what was only read, printing, and removing temporary files.
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
