version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck and unused
  enable: [copyloopvar, errorlint, nolintlint, unconvert, usestdlibvars]
  settings:
    errcheck:
      # Text goes to a buffer, which keeps the first error, or to standard error, which has nowhere to report one.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    errorlint:
      asserts: false
    staticcheck:
      checks: [all, -QF*] # those are refactorings for an editor to offer
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    paths: [node_modules]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
