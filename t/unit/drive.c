/* A drive's figures and findings, from made-up log pages. */
#include "t/unit/support.h"

#include "report/additions.h"
#include "run/findings/drive.h"

static void set(uint8_t *page, size_t offset, uint64_t value)
{
	for (; value; value >>= 8)
		page[offset++] = (uint8_t)value;
}

/* It has had trouble in the past. */
static struct drive_logs old_drive(void)
{
	static const uint8_t guid[] = { 0xc5, 0xaf, 0x10, 0x28, 0xea, 0xbf, 0xf2, 0xa4,
					0x9c, 0x4f, 0x6f, 0x7c, 0xc9, 0x14, 0xd5, 0xaf };
	struct drive_logs logs = { 0 };

	memset(logs.controller + 24, ' ', 48);
	memcpy(logs.controller + 24, (uint8_t[]){ 'S', ' ', 0x1b, '9' }, 4);
	memset(logs.controller + 64, 'F', 9);
	set(logs.controller, 266, 343);
	set(logs.health, 1, 268);
	set(logs.health, 5, 3);
	set(logs.health, 32, 7);
	set(logs.health, 48, 1000);
	set(logs.health, 128, 900);
	set(logs.health, 160, 2);
	set(logs.health, 192, 4);
	set(logs.health, 202, 300);
	set(logs.health, 216, 5);
	set(logs.health, 220, 1);
	set(logs.ocp, 0, 1024000000);
	memcpy(logs.ocp + 496, guid, sizeof(guid));
	return logs;
}

struct verdict_on_drive {
	struct drive_result drive;
	finding_list findings;
};

static struct verdict_on_drive judge(struct pool *pool, const struct drive_logs *before,
				     const struct drive_logs *after)
{
	const struct drive_health start = drive_health_of(before), end = drive_health_of(after);
	struct drive_result drive = { .job = "j", .device = "nvme0n1" };
	struct finder finder = { .pool = pool };

	judge_drive(&finder, &start, &end, &drive);
	return (struct verdict_on_drive){ drive, finder.findings };
}

/* -1 if it is absent. */
static double figure(struct facts facts, const char *name)
{
	const struct evidence *fact = fact_named(&facts, name);

	return !fact ? -1 : fact->kind == EVIDENCE_RATIO ? fact->ratio : (double)fact->count;
}

static void a_healthy_run_has_figures_and_no_finding(void **state)
{
	static const char *const expected[] = {
		"nvme0n1 (j): S ?9, firmware FFFFFFFF",
		"start -5 C, end 41 C, warning 70 C, sensor 2 27 C",
		"read none, written 1000 KiB, media errors 0",
		"read 3.42 MiB, written 489 MiB, media errors 2, throttle events 6, minutes above the warning temperature 4, endurance used 3.0%, power-on hours 900",
	};
	struct drive_logs before = old_drive(), after = before;
	struct verdict_on_drive v;
	struct facts lines;

	set(after.health, 1, 314);
	set(after.health, 48, 1002);
	v = judge(*state, &before, &after);
	lines = drive_in_words(*state, &v.drive);
	assert_int_equal(v.findings.count, 0);
	assert_true(figure(v.drive.run, "written_bytes") == 1024000);
	assert_null(v.drive.media_log);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_string_equal(lines.items[i].text, expected[i]);
}

static void each_sign_of_trouble_is_a_finding(void **state)
{
	static const struct {
		bool in_ocp;
		size_t offset;
		const char *id, *evidence;
		double value;
	} signs[] = {
		{ false, 160, "media-errors", "media_errors", 3 },
		{ false, 192, "thermal-throttling", "warning_temperature_minutes", 3 },
		{ false, 196, "thermal-throttling", "critical_temperature_minutes", 3 },
		{ false, 216, "thermal-throttling", "throttle_events", 3 },
		{ false, 220, "thermal-throttling", "throttle_events", 3 },
		{ false, 224, "thermal-throttling", "throttled_seconds", 3 },
		{ false, 228, "thermal-throttling", "throttled_seconds", 3 },
		{ true, 96, "thermal-throttling", "throttle_events", 3 },
		{ true, 97, "thermal-throttling", "end_celsius", -5 },
	};
	struct drive_logs before = old_drive();

	before.has_ocp = true;
	for_each_row(sign, signs) {
		struct drive_logs after = before;
		finding_list findings;

		(sign->in_ocp ? after.ocp : after.health)[sign->offset] += 3;
		findings = judge(*state, &before, &after).findings;
		require(findings.count == 1, "byte %zu", sign->offset);
		assert_string_equal(findings.items->id, sign->id);
		assert_true(text_has_word(FINDING_IDS, sign->id));
		assert_string_equal(findings.items->job, "j");
		require(figure(findings.items->evidence, sign->evidence) == sign->value, "byte %zu",
			sign->offset);
	}
}

static void write_amplification_needs_a_log_and_enough_writes(void **state)
{
	struct drive_logs before = old_drive(), after;
	struct drive_result drive;

	before.has_ocp = true;
	after = before;
	set(after.health, 48, 1099);
	set(after.ocp, 0, 1024000000 + 3 * 200 * 512000);
	drive = judge(*state, &before, &after).drive;
	assert_true(figure(drive.run, "write_amplification") == -1);

	set(after.health, 48, 1200);
	drive = judge(*state, &before, &after).drive;
	assert_string_equal(drive.media_log, "ocp");
	assert_true(figure(drive.run, "write_amplification") == 3);
	assert_true(figure(drive.lifetime, "write_amplification") == 2600.0 / 1200);

	after.ocp[511] = 0; /* another vendor's log */
	drive = judge(*state, &before, &after).drive;
	assert_true(figure(drive.run, "media_written_bytes") == -1);
	assert_true(figure(drive.lifetime, "media_written_bytes") == -1);

	before.has_fdp = after.has_fdp = true;
	set(after.fdp, 0, 8192);
	set(after.fdp, 16, 12288);
	drive = judge(*state, &before, &after).drive;
	assert_string_equal(drive.media_log, "fdp");
	assert_true(figure(drive.run, "write_amplification") == 1.5);
}

static void counters_do_not_wrap(void **state)
{
	struct drive_logs before = old_drive(), after = before;
	struct verdict_on_drive v;

	set(after.health, 40, 1);
	set(after.health, 48, UINT64_C(1) << 60);
	after.health[160] = 0;
	v = judge(*state, &before, &after);
	assert_true(figure(v.drive.lifetime, "read_bytes") == 0x1p64);
	assert_true(figure(v.drive.lifetime, "written_bytes") == 0x1p64);
	assert_int_equal(v.findings.count, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pooled_test(a_healthy_run_has_figures_and_no_finding),
		pooled_test(each_sign_of_trouble_is_a_finding),
		pooled_test(write_amplification_needs_a_log_and_enough_writes),
		pooled_test(counters_do_not_wrap),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
