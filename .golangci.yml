version: "2"
run:
  build-tags: [stack, browser, corpus, remote, clients, mount, deploy, cfnlint, memorycap]
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions:
        # Deferred on things that were only read; writers' Close is checked where it matters.
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (io.ReadSeekCloser).Close
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - linters: [staticcheck]
        text: duplicate struct tag "set" # which is how kong takes several variables
formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]
