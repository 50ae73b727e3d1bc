# The fuzz targets, under libFuzzer and under the seeded driver. t/README.md says how to run them.

FUZZ_SECONDS := 600
FUZZ_NAMES := job_file values trace strace block state \
	$(if $(findstring JANSSON=1,$(DEP_CFLAGS)),saved replies)
FUZZ_SOURCES := $(sort $(wildcard t/fuzz/*.c))
FUZZ_OBJECTS := $(FUZZ_SOURCES:%.c=$(BUILD)/obj/%.o)
FUZZERS := $(FUZZ_NAMES:%=$(BUILD)/fuzzers/%)
PROPERTY_TESTS := $(FUZZ_NAMES:%=$(BUILD)/properties/%)

seeds_job_file := $(wildcard examples/*.fio t/samples/*/*.fio)
seeds_values := examples/database-mix.fio examples/paced-streams.fio
seeds_trace := t/samples/journal.iolog
seeds_block := $(wildcard t/samples/verify-*/*.bin)
seeds_state := $(wildcard t/samples/verify-*/*.state)
seeds_saved := $(wildcard t/samples/result-*/*.json t/samples/qualification-*/*.json)
seeds_replies := $(wildcard t/samples/protocol-*/*.jsonl)
seeds_of = $(sort $(seeds_$(1)) $(wildcard t/fuzz/seeds/$(1)/*))

longest_job_file := 4096
longest_values := 256
longest_trace := 4096
longest_strace := 4096
longest_block := 4096
longest_state := 2048
longest_saved := 65536
longest_replies := 65536

rounds_job_file := 4000
rounds_values := 1000
rounds_trace := 10000
rounds_strace := 5000
rounds_block := 10000
rounds_state := 10000
rounds_saved := 300
rounds_replies := 300

$(FUZZ_OBJECTS): $(BUILD)/obj/%.o: %.c $(BUILD)/compile.stamp
	$(call show,CC,$<) $(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

-include $(FUZZ_OBJECTS:.o=.d)

fuzz_parts = $(addprefix $(BUILD)/obj/t/fuzz/,%.o confine.o mutate.o $(1).o) $(CORE_OBJECTS) \
	$(BUILD)/link.stamp
fuzz_link = $(call show,LD,$@) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(LIBS) \
	-Wl,--wrap=fopen64,--wrap=open64,--wrap=stat64,--wrap=access,--wrap=fork,--wrap=getenv

$(PROPERTY_TESTS): $(BUILD)/properties/%: $(call fuzz_parts,driver)
	$(fuzz_link)

$(FUZZERS): $(BUILD)/fuzzers/%: $(call fuzz_parts,libfuzzer)
	$(fuzz_link) -fsanitize=fuzzer

# Each target's own words, and for the two that read options, every name and keyword in the table.
$(BUILD)/fuzzers/%.dict: t/fuzz/words/%.txt options.c
	@mkdir -p $(@D)
	@{ tr ' ' '\n' <$< | sed 's/.*/"&"/'; $(if $(filter job_file values,$*), \
		grep -oE '"[a-z0-9_-]+"' options.c | sed -E 'p; s/"(.*)"/"\\x0a\1="/';) } | sort -u >$@

.PHONY: fuzz check-properties $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=run-fuzzer-%) \
	$(FUZZ_NAMES:%=check-properties-%)

programs: $(PROPERTY_TESTS)
check: check-properties
check-properties: $(FUZZ_NAMES:%=check-properties-%)

$(FUZZ_NAMES:%=check-properties-%): check-properties-%: $(BUILD)/properties/%
	@$(TEST_ENV) $< $(or $(ROUNDS),$(rounds_$*)) $(call seeds_of,$*) >$<.failed

fuzz_make = $(MAKE) BUILD=$(BUILD)/fuzz CC=clang SANITIZE=address,undefined \
	CFLAGS=-fsanitize=fuzzer-no-link

fuzz:
	+$(fuzz_make) $(FUZZ_NAMES:%=run-fuzzer-%)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%:
	+$(fuzz_make) run-fuzzer-$*

$(FUZZ_NAMES:%=run-fuzzer-%): run-fuzzer-%: $(BUILD)/fuzzers/% $(BUILD)/fuzzers/%.dict
	@mkdir -p $<.corpus && cp $(call seeds_of,$*) $<.corpus
	$(TEST_ENV) $< -max_total_time=$(FUZZ_SECONDS) -max_len=$(longest_$*) -timeout=25 \
		-rss_limit_mb=2048 -print_final_stats=1 -dict=$<.dict -artifact_prefix=$<- $<.corpus
