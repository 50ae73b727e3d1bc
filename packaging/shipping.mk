# make install         into DESTDIR and PREFIX; `make uninstall` undoes it
# make install-fio     the same, and a link named fio
# make reference       rewrite doc/options.md from the tables of options
# make dist            BUILD/brio-RELEASE.tar.gz
# make deb             BUILD/brio_RELEASE_ARCH.deb, and brio-dev and brio-ENGINE beside it
# make static          BUILD/static/brio
# make check-shipping  test all of these; check-minimal and check-aarch64 test other machines' builds

.PHONY: install install-fio uninstall reference check-reference dist deb static check-shipping \
	check-minimal check-aarch64

RELEASE := $(shell sed -n 's/^.define BRIO_RELEASE "\(.*\)"/\1/p' lib/version.h)
TARBALL := $(BUILD)/brio-$(RELEASE).tar.gz

# The manual and the completions. The generator links brio's own tables, so a cross build needs an
# EMULATOR to run it, or GENERATE=PATH for the generator of a native build.

GENERATOR := $(BUILD)/generate
GENERATE := $(EMULATOR) $(abspath $(GENERATOR))
GENERATED := $(addprefix $(BUILD)/share/,brio.1 brio.bash _brio)
GENERATOR_OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard packaging/generate/*.c))
cannot_generate = $(and $(HOST),$(if $(EMULATOR),,yes),$(filter file,$(origin GENERATE)))

all: $(if $(cannot_generate),,$(GENERATED))

$(GENERATOR_OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/compile.stamp
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(GENERATOR_OBJECTS:.o=.d)

$(GENERATOR): $(GENERATOR_OBJECTS) $(CORE_OBJECTS) $(BUILD)/link.stamp
	$(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS)

$(GENERATED) $(BUILD)/share/options.md: $(BUILD)/share/%: packaging/templates/% $(GENERATOR)
	$(if $(cannot_generate),$(error a cross build needs EMULATOR or GENERATE to make $(@F): see doc/install.md))
	$(call show,GEN,$@) $(GENERATE) <$< >$@

reference: $(BUILD)/share/options.md
	cp $< doc/options.md

check-reference: $(BUILD)/share/options.md
	@diff -u doc/options.md $< || { echo 'doc/options.md is stale: run make reference' >&2; exit 1; }

# Installing

ZSH_DIR := share/zsh/site-functions
install install-fio uninstall: export PREFIX := $(PREFIX)
install install-fio uninstall: export ZSH_DIR := $(ZSH_DIR)

install: export ENGINES := $(LOADABLE)
install: $(BRIO) $(BRIO_MPI) $(LOADABLE) $(GENERATED)
	packaging/install.sh install $(BRIO) $(BUILD)/share $(BRIO_MPI)

install-fio: install
	packaging/install.sh link-fio

uninstall:
	packaging/install.sh uninstall

# Packages

dist:
	@mkdir -p $(BUILD)
	packaging/dist.sh brio-$(RELEASE) $(TARBALL)

deb: dist
	packaging/deb.sh $(TARBALL) $(RELEASE) $(BUILD)

static:
	./configure $(CONFIGURE_ARGS) --static --without-fuse --without-mpi --build-dir=$(BUILD)/static
	$(MAKE) BUILD=$(BUILD)/static BRIO=$(BUILD)/static/brio $(BUILD)/static/brio

check-shipping: all
	t/shipping/run.sh $(BUILD)

check-minimal:
	t/shipping/minimal.sh

check-aarch64:
	+t/shipping/aarch64.sh
