# DATA holds eth80/, for table1 and for the rows that fit on real images.
DATA ?= ../shared/data
ETH80 = $(abspath $(DATA))/eth80
# BENCH selects benchmarks, as go test's -bench does.
BENCH ?= Row
# PYTHON and MKL_PYTHON need NumPy, SciPy, pyRiemann and threadpoolctl, on OpenBLAS and on MKL.
# The defaults are made by micromamba. Where there is no MKL, as on arm64, pass MKL_PYTHON=.
PYTHON ?= build/python/bin/python
MKL_PYTHON ?= build/python-mkl/bin/python
PEERS = build/peers -python $(PYTHON) -mkl '$(MKL_PYTHON)' -eth80 $(ETH80)/eth80.npz -write BENCHMARKS.md
ENVIRONMENT = micromamba create -y -q -p $(abspath $(@D)/..) -c conda-forge python=3.12 numpy scipy 'pyriemann>=0.12' threadpoolctl
# DIST gets the Python packages. PACKAGING is an environment that micromamba makes, whose compiler links against glibc 2.17.
DIST ?= build/dist
PACKAGING ?= build/packaging
ARCH = $(shell uname -m)
PLATFORM = $(if $(filter x86_64,$(ARCH)),linux-64,linux-$(ARCH))
STATICCHECK = go tool -modfile=tools.mod staticcheck

.PHONY: build test test-avx512 lint bench profile bench-peers bench-sweep table1 wheel sdist

build:
	CGO_ENABLED=0 go build -o build/spdkit ./cmd/spdkit

test:
	go test ./...

# Natively if the CPU has AVX-512, and otherwise emulated.
test-avx512: TESTS = ./kernels ./linalg ./spd ./accel
test-avx512:
	go run ./asm/internal/emulate/gotest $(TESTS)

lint:
	@unformatted=$$(gofmt -l $$(go list -f '{{.Dir}}' ./...)); test -z "$$unformatted" || { echo "gofmt: $$unformatted"; exit 1; }
	go vet ./...
	$(STATICCHECK) ./...

bench:
	go test ./bench -run '^$$' -bench '$(BENCH)' -timeout 0 -eth80 $(ETH80)/eth80.npz

profile: BENCH = Row/E3/logarithm///threads=1
profile:
	@mkdir -p build
	go test ./bench -run '^$$' -bench '$(BENCH)' -o build/bench.test -cpuprofile build/cpu.prof -eth80 $(ETH80)/eth80.npz
	go tool pprof -top -nodecount 25 build/bench.test build/cpu.prof

build/python/bin/python:
	$(ENVIRONMENT) 'libblas=*=*openblas' 'libopenblas>=0.3.34'

build/python-mkl/bin/python:
	$(ENVIRONMENT) 'libblas=*=*mkl'

# The openblas column is filled where that back end builds.
bench-peers: $(filter build/%,$(PYTHON) $(MKL_PYTHON))
	CGO_ENABLED=0 go build -o build/peers ./bench/peers
	$(PEERS) $$(go build -tags openblas -o build/peers-openblas ./bench/peers && echo -openblas build/peers-openblas)

bench-sweep: $(filter build/%,$(PYTHON) $(MKL_PYTHON))
	CGO_ENABLED=0 go build -o build/peers ./bench/peers
	$(PEERS) -sweep -plot docs/speed.svg

table1: build
	build/spdkit eval $(ETH80)/eth80.npz --splits $(ETH80)/splits.csv --method all --plot build/table1.png

$(PACKAGING)/bin/auditwheel:
	micromamba create -y -q -p $(abspath $(PACKAGING)) --override-channels -c conda-forge python=3.12 hatchling auditwheel patchelf wheel \
		gcc_impl_$(PLATFORM) sysroot_$(PLATFORM)=2.17

wheel sdist: export PATH := $(abspath $(PACKAGING))/bin:$(PATH)

# That compiler writes its own folder into the library's search path, which patchelf takes out again.
# auditwheel gives the wheel its manylinux tag, and fails if the library needs a newer glibc.
wheel: $(PACKAGING)/bin/auditwheel
	rm -rf $(PACKAGING)/untagged
	cd python && CC=$(ARCH)-conda-linux-gnu-gcc hatchling build -t wheel -d $(abspath $(PACKAGING))/untagged
	cd $(PACKAGING)/untagged && wheel unpack *.whl && patchelf --remove-rpath */spdkit/libspdkit.so && wheel pack */
	auditwheel repair --plat manylinux_2_17_$(ARCH) --only-plat -w $(DIST) $(PACKAGING)/untagged/*.whl

sdist: $(PACKAGING)/bin/auditwheel
	cd python && hatchling build -t sdist -d $(abspath $(DIST))
