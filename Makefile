# Needs only Python 3.11 or later. uv is installed into .tools if it is not on the PATH.
PYTHON ?= python3
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)
RUN := $(UV) run --frozen

.PHONY: run test check bench faults train

run: $(UV)
	@$(RUN) --no-dev kept run --or-chat

test: $(UV)
	$(RUN) pytest -n 2 --dist worksteal

check: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

bench: $(UV)
	$(RUN) --group bench python -m benchmarks.speed

faults: $(UV)
	$(RUN) python -m benchmarks.faults

# Without these, glibc hands each batch's memory back to the system, which takes a quarter of the time.
train: $(UV)
	MALLOC_MMAP_THRESHOLD_=1000000000 MALLOC_TRIM_THRESHOLD_=4000000000 $(RUN) --group train python -m training

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
