version: "2"

run:
  build-tags: [services]

linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, revive, unconvert]
  settings:
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      # A template's packages are no API, so a pitch's three sizes may share a line.
      - { path: cmd/umpire/templates, text: should have its own declaration }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
