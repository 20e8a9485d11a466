# make           builds bin/tenon
# make test      runs the tests; one that needs a missing program skips and says so
#                test-race, test-wasi and test-install run more
# make lint      runs the formatters' checks, the linters and tsc
# make bench     times Tenon beside LLVM; BENCH='-suite coro' passes flags
# make bench-page times the web page
# make wasm      builds and weighs the WebAssembly files, in build/wasm
# make profile   takes the profile that guides their inlining, on the modules in the folder INPUTS
# make npm       builds the npm module, in jsglue/dist
# make site      serves the web page; make site-build writes it to site/dist
# make dist      writes the archives and the npm tarball to dist

GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)
PLATFORMS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64
DIST ?= dist
VERSION = $(shell node -p 'require("./package.json").version')

.PHONY: build build-arm test test-go test-js test-page test-race test-wasi test-install lint bench bench-page profile wasm npm site site-build dist clean

build:
	CGO_ENABLED=0 go build -o bin/ ./cmd/tenon

build-arm:
	CGO_ENABLED=0 GOOS=linux GOARCH=arm GOARM=7 go build -o bin/linux-arm/ ./cmd/tenon

test: test-go test-js test-page

# Many tests build and run programs, which Go's cache of results does not see.
test-go: node_modules tests/hosts/node_modules
	go test -count=1 -timeout 20m ./...

test-js: npm tests/hosts/node_modules
	node --test jsglue/test/*.test.js tests/hosts/*.test.js

test-page: build site-build tests/browser/node_modules
	cd tests/browser && npm test

test-race:
	go test -race -short . ./core/... ./coro/... ./linker/... ./native

# The unit tests of the portable packages, compiled for wasip1 and rewritten as the product is, under wazero.
test-wasi:
	CGO_ENABLED=0 go build -o build/ ./tests/wasirun ./wasmbuild
	build/wasmbuild -go test -- -short -vet=off -exec '$(CURDIR)/build/wasmbuild -exec $(CURDIR)/build/wasirun' ./core/... ./coro/... ./linker/...

# Installs the last commit in every way that a user can.
test-install: node_modules tests/hosts/node_modules
	go test -count=1 -timeout 20m ./tests/install -install

lint: npm site/node_modules
	$(GOLANGCI_LINT) run
	go run ./wasmbuild -go vet ./cmd/... ./wasmbuild/entry
	npx eslint .
	cd site && npm run check

bench: node_modules
	go run ./tests/bench $(BENCH)

bench-page: site-build tests/browser/node_modules
	cd tests/browser && npm run bench

profile:
	GOGC=800 go test -trimpath -o build/ ./wasmbuild/internal/service -bench Calls -benchtime 1x -cpu 1 -cpuprofile wasmbuild/cpu.pprof -inputs '$(abspath $(INPUTS))'

wasm:
	go run ./wasmbuild $(WASM)

npm: node_modules
	npm run build

site: site-build
	cd site && npm run serve

site-build: npm site/node_modules
	cd site && npm run build

# npm's prepare script would build the module, which not every target needs.
node_modules: package-lock.json
	npm ci --ignore-scripts
	touch $@

%/node_modules: %/package-lock.json
	cd $* && npm ci --ignore-scripts
	touch $@

dist: npm
	rm -rf build/dist
	mkdir -p $(DIST)
	set -e; for platform in $(PLATFORMS) wasip1; do \
		name=tenon-$(VERSION)-$$platform; \
		mkdir -p build/dist/$$name; \
		cp -R LICENSE README.md docs build/dist/$$name; \
		if [ $$platform = wasip1 ]; then \
			go run ./wasmbuild -weigh=false -o build/dist/$$name; \
		else \
			CGO_ENABLED=0 GOOS=$${platform%-*} GOARCH=$${platform#*-} go build -trimpath -buildvcs=false \
				-ldflags='-s -w -X main.release=v$(VERSION)' -o build/dist/$$name/ ./cmd/tenon; \
		fi; \
		tar -C build/dist -czf $(DIST)/$$name.tar.gz $$name; \
	done
	npm pack --ignore-scripts --loglevel warn --pack-destination $(DIST)

clean:
	rm -rf bin build dist jsglue/dist site/dist
