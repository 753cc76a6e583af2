# Needs only Python. uv is installed into .tools if it is not on the PATH, and fetches a Python if none here fits.
PYTHON ?= python3
UV := $(shell command -v uv 2>/dev/null || echo .tools/bin/uv)
RUN := $(UV) run --frozen
SYNC := $(UV) sync --frozen --no-default-groups --inexact

.PHONY: run test check platforms bench faults train

# Where the audio decoder, the models' runtime or OCR has no build, Kept runs without it, and `kept doctor` says so.
run: $(UV)
	@$(SYNC) --no-build-package av \
		|| $(SYNC) --no-install-package av \
		|| $(SYNC) --no-install-package av --no-install-package ctranslate2
	@$(UV) sync --frozen --only-group ocr --inexact --no-build-package opencv-python-headless --quiet || true
	@$(UV) run --no-sync kept run --or-chat

test: $(UV)
	$(RUN) pytest -n 2 --dist worksteal

check: $(UV)
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

platforms: $(UV)
	UV=$(UV) .ci/platforms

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
