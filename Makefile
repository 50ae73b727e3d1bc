# make                 build ./brio and, if configure found MPI, ./brio-mpi
# make demo            a short benchmark on a scratch file, in DEMO_DIR
# make check           every test; check-unit and check-blackbox are its halves
# make check-sanitize  the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make check-threads   the tests that use threads, under ThreadSanitizer
# make check-devices   NVMe, zones, md and LVM, in a QEMU guest on each of VM_KERNELS
# make check-cost      instructions and system calls for each I/O, and the growth of planning, against budgets
# make fuzz            each libFuzzer target for FUZZ_SECONDS; needs clang
# make lint            every linter; `make format` rewrites the C sources
# make bench           brio against FIO="fio /path/to/other/fio"; BENCH_ARGS=--help says more
# make bench-scale     how CPU time and memory grow with the size of a job
# make install         and the packages: see packaging/shipping.mk
#
# `make BUILD=DIR BRIO=DIR/brio` builds wholly in DIR. WERROR=1 makes warnings fatal.

BUILD := build
BRIO := brio
DEMO_DIR := .
FIO := fio
PYTHON := python3
VM_KERNELS := 6.12 6.1

.PHONY: all programs demo bench clean distclean check check-unit check-blackbox check-sanitize \
	check-cost check-devices check-threads format lint lint-format lint-tidy lint-shell lint-python lint-includes
.DELETE_ON_ERROR:
.SUFFIXES:
.DEFAULT_GOAL := all

# `./configure --build-dir=DIR` gives a build a configuration of its own.
CONFIG := $(or $(wildcard $(BUILD)/config.mk),config.mk)
ifneq ($(filter-out clean distclean dist deb,$(or $(MAKECMDGOALS),all)),)
-include $(CONFIG)
endif

$(CONFIG): configure
	./configure $(CONFIGURE_ARGS)

BRIO_MPI := $(if $(MPI_LIBS),$(BRIO)-mpi)

# Each is a folder in engines/, whose options.c is also a part of brio. configure lists those that it can build.
LOADABLE := $(LOADABLE_ENGINES:%=$(dir $(BRIO))brio-%.so)

all: $(BRIO) $(BRIO_MPI) $(LOADABLE)

# Sources

MODULES := cli study study/peak study/qualify record cluster run run/supervisor run/findings run/logs run/worker run/worker/verify run/worker/tree \
	job job/plan job/check job/parse workload engines engines/nvme crc integrity stats \
	report report/runs report/html report/qualification report/saved report/trend result result/import sys lib
MPI_SOURCE := cluster/mpi.c
SOURCES := $(filter-out $(LEFT_OUT) $(MPI_SOURCE),$(sort $(wildcard *.c $(MODULES:=/*.c))))
SOURCES += $(wildcard engines/*/options.c)
SOURCES += $(if $(STATIC),packaging/static.c)
UNIT_SOURCES := $(filter-out $(if $(http_LIBS),,t/unit/http_%),$(sort $(wildcard t/unit/*.c)))
ALL_RIG_SOURCES := $(sort $(wildcard t/rig/*.c))
FUSE_SOURCES := $(shell grep -lE 'include <(fuse3/)?fuse' $(ALL_RIG_SOURCES) /dev/null)
RIG_SOURCES := $(filter-out $(if $(FUSE_LIBS),,$(FUSE_SOURCES)),$(ALL_RIG_SOURCES))

OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o)
CORE_OBJECTS := $(filter-out $(BUILD)/obj/fio.o,$(OBJECTS))
UNIT_OBJECTS := $(UNIT_SOURCES:%.c=$(BUILD)/obj/%.o)
UNIT_TESTS := $(UNIT_SOURCES:t/%.c=$(BUILD)/%)
RIGS := $(RIG_SOURCES:t/%.c=$(BUILD)/%)
MEMORY_BRIO := $(BUILD)/rig/brio-memory
FLOOR := $(BUILD)/bench/floor
NBD_FLOOR := $(if $(nbd_LIBS),$(BUILD)/bench/nbd_floor)
CONTROLLER := $(BUILD)/bench/controller

# Flags. The user's CFLAGS come last, so they can override any of ours.

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes \
	-Wold-style-definition -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wimplicit-fallthrough
# Not -I: that would let a header in sys/ hide the system's <sys/...> of the same name.
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -iquote . $(DEP_CFLAGS) $(CPPFLAGS)
BASE_CFLAGS := $(LANGUAGE) -O2 -g -pthread $(WARNINGS) $(if $(WERROR),-Werror)
SANITIZE_CFLAGS := -O1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
ALL_CFLAGS := $(BASE_CFLAGS) $(if $(SANITIZE),$(SANITIZE_CFLAGS)) $(CFLAGS)
# Any other call that needs shared libraries at run time draws a warning, which fails the link.
STATIC_LIBS := -static -Wl,--fatal-warnings,--wrap=dlopen,--wrap=getaddrinfo,--wrap=gethostbyname
comma := ,
LIBS := $(DEP_LIBS) -lm -lrt $(if $(STATIC),$(STATIC_LIBS),-Wl$(comma)--dynamic-list=engines/exports.list)
# Ceph's libraries throw C++ exceptions, and a sanitizer looks for that runtime only at start-up.
LIBS += $(if $(and $(SANITIZE),$(rados_LIBS)),-Wl$(comma)--no-as-needed -l:libstdc++.so.6)

# A stamp is a file that is rewritten only when its text changes. Through these two, a change of
# flags recompiles, and a source that has gone relinks.
compile_stamp := $(CC) $(ALL_CFLAGS) $(CMOCKA_CFLAGS) $(FUSE_CFLAGS) $(MPI_CFLAGS)
link_stamp := $(LDFLAGS) $(LIBS) $(CMOCKA_LIBS) $(FUSE_LIBS) $(MPI_LIBS) $(OBJECTS)

.PHONY: FORCE
$(BUILD)/compile.stamp $(BUILD)/link.stamp: export STAMP = $($(basename $(@F))_stamp)
$(BUILD)/compile.stamp $(BUILD)/link.stamp: FORCE
	@mkdir -p $(@D)
	@printf '%s\n' "$$STAMP" | cmp -s - $@ || printf '%s\n' "$$STAMP" >$@

# Building. V=1 shows the commands.

show = $(if $(V),,@printf '  %-4s %s\n' $(1) $(2);) mkdir -p $(@D);

$(BRIO): $(OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBS)

$(OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/compile.stamp
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

rbd_SOURCES := engines/ceph/cluster.c
rados_SOURCES := engines/ceph/cluster.c
loadable_sources = $(sort $(wildcard engines/$(1)/*.c) $($(1)_SOURCES))
LOADABLE_SOURCES := $(sort $(foreach name,$(LOADABLE_ENGINES),$(call loadable_sources,$(name))))
LOADABLE_CFLAGS := $(patsubst -I%,-isystem %,$(foreach name,$(LOADABLE_ENGINES),$($(name)_CFLAGS)))

$(LOADABLE_SOURCES:%.c=$(BUILD)/pic/%.o): $(BUILD)/pic/%.o: %.c $(BUILD)/compile.stamp
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) $(LOADABLE_CFLAGS) -fPIC -fvisibility=hidden -MMD -MP -c -o $@ $<

define loadable_engine
$(dir $(BRIO))brio-$(1).so: $(patsubst %.c,$(BUILD)/pic/%.o,$(call loadable_sources,$(1))) $(BUILD)/link.stamp
	$$(call show,LD,$$@) $$(CC) $$(ALL_CFLAGS) $$(LDFLAGS) -shared -o $$@ $$(filter %.o,$$^) $$($(1)_LIBS)
endef
$(foreach name,$(LOADABLE_ENGINES),$(eval $(call loadable_engine,$(name))))

-include $(LOADABLE_SOURCES:%.c=$(BUILD)/pic/%.d)

# The same program, with another launcher.
MPI_OBJECT := $(MPI_SOURCE:%.c=$(BUILD)/obj/%.o)
MPI_INCLUDES := $(patsubst -I%,-isystem %,$(MPI_CFLAGS))
$(MPI_OBJECT): $(MPI_SOURCE) $(BUILD)/compile.stamp
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) $(MPI_INCLUDES) -MMD -MP -c -o $@ $<

$(BRIO)-mpi: $(filter-out %/no_mpi.o,$(OBJECTS)) $(MPI_OBJECT) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS) $(MPI_LIBS)

$(BUILD)/obj/cli/quick.o: examples/quick.fio examples/quick-files.fio
$(BUILD)/obj/cli/profile.o: $(wildcard examples/profiles/*.fio)

$(UNIT_OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/compile.stamp
	$(if $(CMOCKA_LIBS),,$(error the unit tests need cmocka: run ./configure --install-deps))
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) $(CMOCKA_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/unit/worker_loop: private WRAPS := -Wl,--wrap=system_clock_ns,--wrap=syscall
$(BUILD)/unit/http_signer: $(BUILD)/pic/engines/http/signer.o $(BUILD)/pic/engines/http/buffer.o
$(BUILD)/unit/http_signer: private LIBS += $(http_LIBS)
$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/t/%.o $(CORE_OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(WRAPS) $(CMOCKA_LIBS) $(LIBS)

# Rigs are instruments, not subjects: they are built without sanitizers.
$(FUSE_SOURCES:t/%.c=$(BUILD)/%): private RIG_FLAGS := $(FUSE_CFLAGS) $(FUSE_LIBS)
$(BUILD)/rig/fail_allocation $(BUILD)/rig/log_io: private RIG_FLAGS := -shared -fPIC
$(RIGS): $(BUILD)/%: t/%.c $(BUILD)/compile.stamp $(BUILD)/link.stamp
	$(call show,CC,$<) $(CC) $(BASE_CFLAGS) $(CFLAGS) $(LDFLAGS) -MMD -MP -o $@ $< $(RIG_FLAGS)

# brio with one more engine.
$(MEMORY_BRIO): t/engine/memory.c $(OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $< $(OBJECTS) $(LIBS)

$(CONTROLLER): t/unit/replay.h
$(FLOOR) $(NBD_FLOOR): t/bench/floor.h
$(FLOOR): t/bench/floor_log.h
$(FLOOR) $(CONTROLLER): $(BUILD)/%: t/%.c $(CORE_OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $< $(CORE_OBJECTS) $(LIBS)

$(BUILD)/bench/nbd_floor: t/bench/nbd_floor.c $(CORE_OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(nbd_CFLAGS) $(LDFLAGS) -o $@ $< $(CORE_OBJECTS) $(nbd_LIBS) $(LIBS)

-include $(OBJECTS:.o=.d) $(MPI_OBJECT:.o=.d) $(UNIT_OBJECTS:.o=.d) $(RIGS:=.d)

programs: $(BRIO) $(BRIO_MPI) $(LOADABLE) $(UNIT_TESTS) $(RIGS) $(MEMORY_BRIO) $(FLOOR) $(NBD_FLOOR) $(CONTROLLER)

clean:
	rm -rf $(BUILD) $(BRIO) $(BRIO)-mpi $(dir $(BRIO))brio-*.so

distclean: clean
	rm -f config.mk

# Running

# A -j on the command line overrides this one.
ifeq ($(MAKECMDGOALS),demo)
MAKEFLAGS += -j$(shell nproc)
endif

demo: $(BRIO)
	$(abspath $(BRIO)) quick '$(DEMO_DIR)'

bench: $(BRIO) $(LOADABLE) $(FLOOR) $(NBD_FLOOR)
	$(PYTHON) t/bench/bench.py --brio $(abspath $(BRIO)) --floor $(abspath $(FLOOR)) \
		$(addprefix --nbd-floor ,$(abspath $(NBD_FLOOR))) $(addprefix --fio ,$(FIO)) $(BENCH_ARGS)

.PHONY: bench-scale
bench-scale: $(BRIO) $(CONTROLLER)
	$(PYTHON) t/bench/scale.py --brio $(BRIO) $(BENCH_ARGS)
	$(PYTHON) t/bench/hosts.py --brio $(BRIO) --controller $(CONTROLLER) $(BENCH_ARGS)

# Tests. Some measure time, so the halves run one after the other, and after all compiling.

# A race must end the process, since the one that writes the logs has no standard error. On a host,
# that process is forked beside the link's thread. The sanitizer cannot see the locks of Ceph's libraries.
TEST_ENV := $(if $(SANITIZE),BRIO_SANITIZED=1 UBSAN_OPTIONS=print_stacktrace=1 \
	TSAN_OPTIONS=halt_on_error=1:die_after_fork=0:ignore_noninstrumented_modules=1)
run_unit_tests = @failed=; for test in $(UNIT_TESTS); do \
		echo "$$test"; $(TEST_ENV) $(EMULATOR) $$test || failed="$$failed $$test"; \
	done; \
	test -z "$$failed" || { echo "failed:$$failed" >&2; exit 1; }
run_blackbox_tests = $(TEST_ENV) $(PYTHON) t/run.py --binary $(abspath $(BRIO)) \
	--rigs $(abspath $(BUILD)/rig) $(TEST_ARGS)

check: programs
	$(run_unit_tests)
	$(run_blackbox_tests)
	$(TEST_ENV) $(PYTHON) t/random_verify.py --binary $(abspath $(BRIO)) \
		--rigs $(abspath $(BUILD)/rig) 0:300

check-unit: $(UNIT_TESTS)
	$(run_unit_tests)

check-blackbox: $(BRIO) $(BRIO_MPI) $(LOADABLE) $(RIGS) $(MEMORY_BRIO)
	$(run_blackbox_tests)

check-devices: $(BRIO)
	for kernel in $(VM_KERNELS); do \
		VM_KERNEL=$$kernel t/devices/guest.sh $(PYTHON) -u t/run.py --suite devices --jobs 3 \
			--binary $(abspath $(BRIO)) $(TEST_ARGS) || exit; \
	done

check-cost: $(BRIO)
	$(PYTHON) t/bench/cost.py $(abspath $(BRIO))
	$(PYTHON) t/bench/growth.py $(abspath $(BRIO))

check-sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize BRIO=$(BUILD)/sanitize/brio SANITIZE=address,undefined check

check-threads:
	$(MAKE) BUILD=$(BUILD)/tsan BRIO=$(BUILD)/tsan/brio SANITIZE=thread check-blackbox \
		TEST_ARGS='thread offload verify_async logs.'

include packaging/shipping.mk

include t/fuzz/fuzz.mk

# Linters

PACKAGING_C_FILES := $(wildcard packaging/*.c packaging/generate/*.[ch])
C_FILES := $(sort $(wildcard *.[ch] $(MODULES:=/*.[ch]) engines/*/*.[ch] t/*/*.[ch] examples/*/*.c $(PACKAGING_C_FILES)))
TIDY_TARGETS := $(addprefix tidy/,$(sort $(SOURCES) $(LOADABLE_SOURCES)) $(UNIT_SOURCES) $(RIG_SOURCES) $(wildcard t/bench/*.c t/engine/*.c))
TIDY_TARGETS += $(addprefix tidy/,$(filter-out $(SOURCES) %.h,$(PACKAGING_C_FILES)))
TIDY_TARGETS += $(addprefix tidy/,$(FUZZ_SOURCES) $(if $(MPI_LIBS),$(MPI_SOURCE)))
SHELL_SCRIPTS := configure .ci/run $(wildcard packaging/*.sh t/*.sh t/*/*.sh)

lint: check-reference lint-format lint-includes lint-shell lint-python lint-tidy

format:
	clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	$(PYTHON) -m unittest discover --quiet --start-directory t/lint
	@$(PYTHON) t/lint/includes.py $(filter-out t/% examples/% packaging/%,$(C_FILES))

lint-shell:
	shellcheck $(SHELL_SCRIPTS)

lint-python:
	flake8 t
	mypy --strict --cache-dir $(BUILD)/mypy t/bench t/lint

# The slow one, so it is parallel even without -j. `make tidy/lib/pool.c` checks one file. The analyzer
# follows 75,000 states of a function, a third of its default, which would take a quarter of CI's time.
lint-tidy:
	@$(MAKE) --no-print-directory --keep-going --output-sync \
		$(if $(filter -j%,$(MAKEFLAGS)),,-j$$(nproc)) $(TIDY_TARGETS)

.PHONY: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%:
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics $(CMOCKA_CFLAGS) \
		-Xclang -analyzer-config -Xclang max-nodes=75000 \
		$(patsubst -I%,-isystem %,$(FUSE_CFLAGS)) $(MPI_INCLUDES) $(LOADABLE_CFLAGS)
