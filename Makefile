# Tasks live beside the code that they run; `make help` lists them all.
.DEFAULT_GOAL := help
SHELL := bash
.SHELLFLAGS := -euo pipefail -c

# Tools that tasks install for themselves are kept here, outside the checkout.
export SNIP_TOOLS ?= $(HOME)/.cache/snip

# Nothing that a task runs reports home.
export CDK_DISABLE_CLI_TELEMETRY := true
export JSII_SILENCE_WARNING_END_OF_LIFE_NODE_VERSION := 20

GOLANGCI_LINT := $(SNIP_TOOLS)/bin/golangci-lint

include $(wildcard scripts/make/*.mk)

.PHONY: help build test test-quick lint

help: ## List every task
	@grep -hE '^[a-z-]+:.*## ' $(MAKEFILE_LIST) | sort | awk -F':.*## ' '{printf "  %-16s %s\n", $$1, $$2}'

build: ## Build bin/snip
	CGO_ENABLED=0 go build -o bin/snip ./cmd/snip

test: ## Run the unit, event, template and black-box tests (needs Go and Node)
	go test -timeout 30m $(TESTFLAGS) ./...

# These synthesize with the CDK, build every function, or wait on real servers.
SLOW_PACKAGES := snip/infra|snip/functions|snip/scripts/rig|snip/shared/test

test-quick: ## Run the tests but for the CDK, the functions, and the black-box and durability suites (needs Go)
	go test $(TESTFLAGS) $$(go list ./... | grep -vE '^($(SLOW_PACKAGES))(/|$$)')

lint: $(GOLANGCI_LINT) ## Lint all Go code, tests included
	go vet -tags stack,browser,corpus,remote,clients,mount,deploy,cfnlint,memorycap ./...
	$(GOLANGCI_LINT) run

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
