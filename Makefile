BUILD ?= build
TYPE ?= Release
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=

.PHONY: run build test sanitize lint format configure clean

run: build
	$(BUILD)/swarmfit run configs/faces.yaml

build: configure
	cmake --build $(BUILD) --parallel $(JOBS) --target swarmfit

test: configure
	cmake --build $(BUILD) --parallel $(JOBS)
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

# The CPU tests in a debug build under ASan and UBSan.
sanitize:
	$(MAKE) test BUILD=$(BUILD)-sanitize TYPE=Debug CMAKE_FLAGS="$(CMAKE_FLAGS) \
	  -DSWARMFIT_CUDA=OFF -DSWARMFIT_SANITIZE=address,undefined -DCMAKE_CXX_FLAGS_DEBUG='-Og -g1'"

lint: configure
	scripts/lint.sh $(BUILD)

format:
	scripts/lint.sh --fix

configure:
	@scripts/install_packages.sh build
	cmake -S . -B $(BUILD) -G Ninja -DCMAKE_BUILD_TYPE=$(TYPE) $(CMAKE_FLAGS)

clean:
	rm -rf $(BUILD) $(BUILD)-sanitize $(BUILD)-ci $(BUILD)-ci-sanitize
