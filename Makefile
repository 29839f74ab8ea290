VERSION ?= $(shell git describe --tags --match 'v*' --dirty 2>/dev/null || echo dev)
COMMIT  ?= $(shell git rev-parse HEAD 2>/dev/null || echo unknown)
LDFLAGS := -s -w -X 'aksrest/internal/cli.stamp=$(VERSION) $(COMMIT)'
BUILD   := -trimpath -ldflags "$(LDFLAGS)"
TESTFLAGS ?=

.DEFAULT_GOAL := build
.PHONY: build test help

build: ## Build bin/aksrest
	CGO_ENABLED=0 go build $(BUILD) -o bin/aksrest ./cmd/aksrest

test: ## Run the tests; those that lack a program or the reference data skip
	go test $(TESTFLAGS) ./...

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## /{printf "%-10s %s\n", $$1, $$2}' Makefile
