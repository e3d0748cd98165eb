version: "2"

run:
  build-tags: [slow]
  allow-parallel-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    gocognit:
      min-complexity: 25
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until)$
          msg: time comes into the domain and the core as a value
        - pattern: ^time\.Sleep$
          msg: a test waits on a condition (outcrytest.Eventually), a signal or a clock that it moves
        - pattern: ^[cs]\.(Replies|\w+\.(Log|Pool))$
          msg: routes call commands and projections
    # The import directions of docs/architecture.md.
    depguard:
      rules:
        domain:
          files: ["**/domain/*.go", "**/migrations/*.go", "!$test"]
          deny:
            - { pkg: outcry/, desc: domain and migrations import nothing of ours }
        pure-domain:
          files: ["**/domain/*.go", "!$test"]
          deny:
            - { pkg: github.com/jackc, desc: the domain is pure }
            - { pkg: net/http, desc: the domain is pure }
        pure-core:
          files: ["**/commands/core/*.go", "!$test"]
          deny:
            - { pkg: github.com/jackc, desc: the core asks for its I/O as tasks }
            - { pkg: net, desc: the core asks for its I/O as tasks }
            - { pkg: log, desc: the core returns reports }
            - { pkg: sync, desc: the core runs on one goroutine at a time }
            - { pkg: crypto/rand, desc: the same inputs give the same outputs }
            - { pkg: math/rand, desc: the same inputs give the same outputs }
        commands:
          files: ["**/commands/**", "!$test"]
          deny:
            - { pkg: outcry/projections, desc: bidding never waits for a read model }
            - { pkg: outcry/outbox, desc: bidding never waits for a consumer }
        read-side:
          files: ["**/projections/**", "**/outbox/**", "!$test"]
          deny:
            - { pkg: outcry/commands, desc: the read side follows the event log alone }
        outbox:
          files: ["**/outbox/**", "!$test"]
          deny:
            - { pkg: outcry/projections, desc: "the outbox carries commits and messages, and knows no read model" }
        below-api:
          files: ["**/commands/**", "**/projections/**", "**/outbox/**", "!$test"]
          deny:
            - { pkg: outcry/api, desc: imports go downward only }
        routes:
          files: ["**/api/routes/**", "**/api/watch/**", "!$test"]
          deny:
            - { pkg: outcry/internal/store, desc: routes call commands and projections }
            - { pkg: github.com/jackc, desc: routes call commands and projections }
        edge:
          files: ["**/api/*.go", "!$test"]
          deny:
            - { pkg: outcry/api/routes, desc: the routes import the edge }
            - { pkg: outcry/api/watch, desc: the routes import the edge }
        wire:
          files: ["**/api/wire/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, outcry/domain, outcry/internal/view, github.com/google/uuid, github.com/go-json-experiment]
        below-cmd:
          files: ["!**/cmd/**", "!**/internal/testing/**", "!$test"]
          deny:
            - { pkg: outcry/cmd, desc: imports go downward only }
            - { pkg: outcry/internal/testing, desc: the product does not hold its test rigs }
        internal:
          files: ["**/internal/**", "!**/internal/testing/**", "!$test"]
          deny:
            - { pkg: outcry/api, desc: internal lies below all but the domain }
            - { pkg: outcry/commands, desc: internal lies below all but the domain }
            - { pkg: outcry/projections, desc: internal lies below all but the domain }
            - { pkg: outcry/outbox, desc: internal lies below all but the domain }
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        text: time comes into
        path-except: ^(domain|commands/core)/
      - linters: [forbidigo]
        text: routes call
        path-except: ^api/(routes|watch)/
      - linters: [forbidigo]
        text: time comes into|routes call
        path: _test\.go$
      - linters: [forbidigo]
        text: a test waits
        path-except: _test\.go$
      - linters: [bodyclose, gocognit]
        path: _test\.go$
      # It has words of other languages.
      - linters: [misspell]
        path: lotsheet/vocabulary\.go$
      # A struct tag or a URL cannot be wrapped.
      - linters: [lll]
        source: '`\w+:".*"`|https?://'
