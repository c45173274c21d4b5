# Building the linter takes longer than running it, so it is built without inlining or debug data.
GOLANGCI_LINT ?= go run -gcflags='all=-l -dwarf=false' -gcflags=std= github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
FUZZTIME ?= 30s
FUZZ_RUNS ?= 100000
NPM := node_modules/.package-lock.json

# Debian puts nginx here, off an ordinary user's PATH.
export PATH := $(PATH):/usr/sbin

# The packages with long simulations on one goroutine. The race detector would slow them tenfold and could find
# nothing, so they run without it. A test in internal/api fails if one of them becomes concurrent.
STEPPED := bench bench/internal/sight bench/internal/arena bench/internal/ball bench/internal/cheats bench/internal/honest bench/internal/replays bench/internal/terrain character cmd/umpire/templates/horde cmd/umpire/templates/kart/arena example_game/paint flat internal/delivery internal/extrapolate internal/fairness internal/fog internal/matcher internal/motion internal/patch internal/predictor internal/sets internal/setwire scripts
# The same goes for these tests of packages whose other tests keep the detector.
PARTLY_STEPPED := game internal/seat nav
STEPPED_TESTS := TestEachClientHoldsExactlyItsView|TestRapidFireGainsUnderOnePercentInTenMinutes|TestAnyLinkWithRoomForTheChangesGetsALargeStateOnceAndCatchesUp|TestALinkWithNoRoomForTheChangesGetsOneStateAfterAnother|TestResumesInALargeRoomArePacedByItsSize|TestALargeChangeIsNotDownloadedTwice|TestALargeValueIsChargedToWhoeverKeepsChangingIt|TestALargeValueIsChargedForEachEarlySync|TestADelayThatHoldsTooMuchLeavesAGap|TestADelayedSpectatorIsShownWhatALiveOneWas|TestEveryKindOfMovementGoesOnThroughRestartsWithNoRefusal|TestAChangedByteGivesAnErrorOrARoom|TestEntriesAndExitsStayPairedWhateverHandlersDo|TestTheTimersAndScriptsOfOnePlayersCallsAreBounded|TestAPlayerWhoHasLeftHoldsNoBacklog|TestOthersSeeSmoothMotionOverAJitteryLink|TestSampledLevels
# Its test floods a server to its limits. Slowed tenfold, the server would fall behind and drop the honest bots.
FLOODING := ./bench/internal/chaos
# Its tests play for minutes on a whole server, whose goroutines the detector sees in the tests of gametest.
PLAYED := ./cmd/umpire/templates/town
RACED = $(filter-out $(shell go list $(FLOODING) $(PLAYED) $(STEPPED:%=./%)),$(shell go list -e -tags services ./...))

# These reach the programs that the tests build, too. With -trimpath the build cache serves every
# clone and temporary directory, -w makes linking quicker, and -count=1 turns off the cache of test results.
test-timed test-stepped test-browser lint: export GOFLAGS := $(shell go env GOFLAGS) -trimpath -ldflags=-w -count=1
# Only the race detector needs cgo. All else is built as the Dockerfiles do, so that it is compiled once.
test-timed test-stepped test-browser lint: export CGO_ENABLED := 0
# A program built with -trimpath does not know this, and a test reads the standard library.
test-timed test-browser: export GOROOT := $(shell go env GOROOT)

# Lint runs vet.
GO_TEST := go test -vet=off -timeout 20m -tags services

.PHONY: test test-timed test-stepped test-browser lint generate bench fuzz

# The browser tests run alone: even at the lowest priority, other work starves Chromium.
test:
	$(MAKE) -j2 test-timed test-stepped
	$(MAKE) test-browser

test-browser: $(NPM)
	npx vitest run

# These have deadlines. Many of the Go packages mostly wait,
# so three run at once. The race detector otherwise waits a second as each ends.
test-timed: $(NPM)
	internal/tools/install-services.sh
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 $(GO_TEST) -race -exec 'env CGO_ENABLED=0' -p 3 -skip '^($(STEPPED_TESTS))$$' $(RACED)
	$(GO_TEST) $(FLOODING)

# These have no deadline, so they take the processor time that the others leave.
test-stepped:
	nice -n 19 $(GO_TEST) $(PLAYED) $(STEPPED:%=./%)
	nice -n 19 $(GO_TEST) -run '^($(STEPPED_TESTS))$$' $(PARTLY_STEPPED:%=./%)

lint: $(NPM)
	$(GOLANGCI_LINT) run ./...
	npx biome ci --error-on-warnings .
	npx tsc
	node internal/tools/bundle.mjs --check

generate: $(NPM)
	node internal/tools/bundle.mjs
	go run ./cmd/umpire gen example_game

bench: $(NPM)
	go run ./bench all

# Go fuzzes one target at a time.
fuzz: $(NPM)
	@set -e; for package in $$(go list ./...); do \
		tests=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done
	FUZZ_RUNS=$(FUZZ_RUNS) npx vitest run --project sdk --testTimeout 0

$(NPM): package-lock.json
	npm ci
