# `make demo` and `make test` need only Rust, make, a C compiler and, for the tests, Node.js 20. They say what else they install.

export PATH := $(CURDIR)/target/tools/usr/bin:$(PATH)
export LD_LIBRARY_PATH := $(CURDIR)/target/tools/usr/lib/$(shell uname -m)-linux-gnu$(if $(LD_LIBRARY_PATH),:$(LD_LIBRARY_PATH))

LINTERS := target/tools/python/bin
FUZZER := target/tools/schemathesis/bin
MCP_SDK := target/tools/mcp/bin
VENDOR_SDKS := target/tools/sdks/bin
NODE_TOOLS := node_modules/.package-lock.json
PYTHON_FILES = $(shell git ls-files "*.py")

.PHONY: demo build test test-console test-api test-mcp test-s3 test-sdks lint

demo: build
	cargo run --locked --release --quiet -p earwitness -- demo $(ARGS)

build:
	@scripts/need cmake "to build libopus"
	cargo build --locked --release -p earwitness

# Most tests wait on calls in real time, so more run at once than there are cores.
test: export RUST_TEST_THREADS ?= $(shell expr 2 \* $$(getconf _NPROCESSORS_ONLN))
test:
	@scripts/need cmake "to build libopus"
	@scripts/need caddy "to test signatures behind a real TLS proxy"
	@scripts/need postgresql "to test the store on a real server"
	@scripts/need-open-jtalk
	@echo "The tests download the speech models from huggingface.co on first use."
	cargo test --locked --workspace --all-features
	@$(MAKE) --no-print-directory test-console

# The binary is the one that the other tests use, so after them nothing is built.
test-console: $(NODE_TOOLS)
	@scripts/need cmake "to build libopus"
	@[ -n "$$CHROMIUM" ] || scripts/need chromium "to test the console in a real browser"
	cargo test --locked --workspace --all-features --quiet --no-run --test server
	node --test --test-concurrency=1 --test-reporter=spec server/tests/browser/*.test.js

test-api: $(FUZZER)/schemathesis
	@scripts/need cmake "to build libopus"
	PATH="$(CURDIR)/$(FUZZER):$$PATH:/usr/sbin" cargo test --locked --workspace --all-features --test schemathesis

test-mcp: build $(MCP_SDK)/mcp
	$(MCP_SDK)/python server/tests/mcp_client.py target/release/earwitness

test-s3:
	@scripts/need cmake "to build libopus"
	@scripts/need postgresql "to test the store on a real server"
	scripts/test-s3

test-sdks:
	@scripts/need cmake "to build libopus"
	@echo "Installing the vendors' Python SDKs in target/tools, to check the stand-ins with them."
	python3 -m venv target/tools/sdks
	$(VENDOR_SDKS)/pip install --quiet --disable-pip-version-check -r engines/tests/sdks/requirements.txt
	cargo build --locked --workspace --all-features --example stand_ins
	$(VENDOR_SDKS)/python engines/tests/sdks/drive.py target/debug/examples/stand_ins
	PATH="$(CURDIR)/$(VENDOR_SDKS):$$PATH" cargo test --locked --workspace --all-features --test server agents::sdks -- --ignored

lint: $(LINTERS)/ruff $(NODE_TOOLS)
	@scripts/need cmake "to build libopus"
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	$(LINTERS)/ruff check --no-cache $(PYTHON_FILES)
	$(LINTERS)/mypy --cache-dir target/tools/mypy $(PYTHON_FILES)
	npm run --silent lint

$(NODE_TOOLS): package-lock.json
	@scripts/need npm "to check the console"
	@node -e 'process.exit(+(parseInt(process.versions.node) < 20))' || { echo "Checking the console needs Node.js 20 or later."; exit 1; }
	@echo "Installing Playwright, ESLint, Prettier and TypeScript in node_modules, to check the console."
	npm ci --loglevel=error

$(LINTERS)/ruff:
	@echo "Installing ruff and mypy in target/tools, to check the measuring tools."
	python3 -m venv target/tools/python
	$(LINTERS)/pip install --quiet --disable-pip-version-check mypy==2.5.0 ruff==0.17.8

$(FUZZER)/schemathesis:
	@echo "Installing Schemathesis in target/tools, to test the API against its OpenAPI document."
	python3 -m venv target/tools/schemathesis
	$(FUZZER)/pip install --quiet --disable-pip-version-check schemathesis==4.32.5

$(MCP_SDK)/mcp:
	@echo "Installing the official MCP Python SDK in target/tools, to test the MCP server with it."
	python3 -m venv target/tools/mcp
	$(MCP_SDK)/pip install --quiet --disable-pip-version-check mcp==2.4.1
