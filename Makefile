BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
SANITIZED ?= engine_tests io_tests library_tests
PYTHON := $(CURDIR)/.venv/build/bin/python

.PHONY: run build test packages sanitize lint format configure clean

run: build
	$(BUILD)/swarmfit run configs/faces.yaml

build: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target swarmfit swarmfit_library _core

test: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	OMP_WAIT_POLICY=passive ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

# Builds the wheel and the .deb into $(BUILD)/packages, and tries each way to install swarmfit.
packages: build
	@scripts/install_packages.sh packages
	@scripts/make_venv.sh .venv/wheel scripts/wheel-requirements.txt
	PATH=$$PATH:$(CURDIR)/.venv/wheel/bin SWARMFIT_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests/support \
	  $(PYTHON) tests/package/test_packages.py --verbose

sanitize:
	scripts/sanitize.sh address,undefined $(BUILD)-address $(JOBS) $(SANITIZED)
	scripts/sanitize.sh thread $(BUILD)-thread $(JOBS) library_tests

lint: configure
	scripts/lint.sh $(BUILD)

format:
	scripts/lint.sh --fix

configure:
	@scripts/install_packages.sh build
	@scripts/make_venv.sh .venv/build scripts/build-requirements.txt
	cmake -S . -B $(BUILD) -G Ninja -DSWARMFIT_PYTHON=ON -DPython_EXECUTABLE=$(PYTHON) $(CMAKE_FLAGS)

clean:
	rm -rf $(BUILD) $(BUILD)-address $(BUILD)-thread build-wheel
