VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
GOBUILD := CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)'
LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
SUDO := $$(test "$$(id -u)" = 0 || echo sudo)
# Not under a home directory: started by root, PostgreSQL runs as a user who must reach it.
PG18 ?= /var/tmp/outcry-postgresql-18
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
# The packages whose goroutines share state.
CONCURRENT := ./commands/... ./outbox/... ./projections/... ./internal/cluster/... ./internal/store/eventlog/... \
	./api/watch/... ./cmd/outcry/node/...
SLOW_FILES = $(shell grep -rl --include '*_test.go' --exclude-dir node_modules '^//go:build slow' .)
SLOW_TESTS = $(shell sed -n 's/^func \(Test[A-Za-z0-9]*\).t .*/\1/p' $(SLOW_FILES) | paste -sd '|' -)

.PHONY: help build run demo test test-slow test-race test-pg18 faults simulate bench samples lint lint-web dist postgres

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/outcry
	$(GOBUILD) -o bin/outcry ./cmd/outcry

run: build $(if $(OUTCRY_DATABASE_URL),,postgres) ## Serve on loopback; flags go in ARGS
	@exec bin/outcry serve $(ARGS)

demo: build postgres ## Try a sale with simulated bidders, on a throwaway database
	@exec bin/outcry demo $(ARGS)

test: postgres ## Run the tests on a throwaway PostgreSQL
	@test -d ../shared/ebay || echo 'Skipping the two replays of real eBay histories: ../shared/ebay does not exist.'
	go tool nats-server --version
	go test -count 1 ./...

test-slow: postgres api/web/node_modules ## Run the suites behind the build tag slow
	go test -count 1 -tags slow -timeout 20m -run '^($(SLOW_TESTS))$$' $(sort $(dir $(SLOW_FILES)))

test-race: postgres ## Run the concurrent packages under the race detector
	go test -count 1 -race -short $(CONCURRENT)

test-pg18: ## Run the tests on PostgreSQL 18, fetched from conda-forge with micromamba
	test -x $(PG18)/bin/postgres || micromamba create -q -y -p $(PG18) -c conda-forge postgresql=18
	OUTCRY_POSTGRES_BIN=$(PG18)/bin OUTCRY_TEST_DATABASE_URL= $(MAKE) test

faults: postgres ## Break a real cluster under load and check it; ARGS='-faults 200 -bids 1000000 -seed 7'
	go test -tags slow -count 1 -timeout 2h -v ./internal/testing/faults $(ARGS)

simulate: ## Run cores against a model database in virtual time; ARGS='--seed 7 --commands 100000000'
	@go run ./internal/testing/simulator/cmd $(ARGS)

bench: build postgres ## Measure the binary beside its rivals; scenarios and flags go in ARGS (ARGS='run --help')
	@go build -o bin/bench ./cmd/bench
	@exec bin/bench $(ARGS)

samples: postgres ## Write this version's dump and export, which later versions must open
	go test -count 1 ./cmd/outcry -run 'TestWriteSamples|TestSamples' -write-samples

lint: ## Run golangci-lint on all code, tests included
	$(if $(shell command -v golangci-lint),golangci-lint,go run $(LINTER)) run ./...

lint-web: api/web/node_modules ## Check the pages' scripts with ESLint and tsc
	npm --prefix api/web run --silent check

api/web/node_modules: api/web/package-lock.json
	npm --prefix api/web ci --ignore-scripts --no-audit --no-fund
	@touch $@

dist: ## Build release archives and their checksums in dist/
	rm -f $(DIST)/outcry_*.tar.gz
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=outcry_$(VERSION)_$${os}_$$arch; \
		echo "$(DIST)/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(GOBUILD) -o $(DIST)/$$name/outcry ./cmd/outcry; \
		cp -R $(wildcard README.md CHANGELOG.md CONTRIBUTING.md LICENSE docs) $(DIST)/$$name; \
		tar --exclude node_modules --exclude '*_test.go' -C $(DIST) -czf $(DIST)/$$name.tar.gz $$name; rm -r $(DIST)/$$name; \
	done
	cd $(DIST) && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) outcry_*.tar.gz > SHA256SUMS

postgres: ## Install PostgreSQL if this machine has none
	@set -e; go run ./internal/store/localpg/locate >/dev/null 2>&1 && exit 0; \
	install() { echo "PostgreSQL 15 or later is missing, so installing it: $$*"; "$$@"; }; \
	if [ -n "$$OUTCRY_POSTGRES_BIN" ]; then :; \
	elif command -v apt-get >/dev/null; then \
		install $(SUDO) sh -c 'apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y postgresql'; \
	elif command -v dnf >/dev/null; then install $(SUDO) dnf install -y postgresql-server postgresql-contrib; \
	elif command -v brew >/dev/null; then install brew install postgresql@18; \
	fi; \
	go run ./internal/store/localpg/locate
