"""Blocks from elsewhere: from fio, to fio, and from the first version of brio's format."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

from .harness import DATA, KIB, VerifyCase, cases, flags, needs, settings

JOB = "rw=write bs=4k size=32k"
SAMPLES = Path(__file__).parent.parent / "samples"

# fio's sha1 and sha256 are not the standard digests, and nor is its sha512 under the old header.
COMMON = [f"verify={name}" for name in ("meta", "md5", "crc64", "crc32", "crc32c", "crc16", "crc7",
                                        "xxhash", "sha3-224", "sha3-256", "sha3-384", "sha3-512")]
COMMON += ["verify=crc32c verify_interval=512", "verify=crc32c verify_offset=200",
           "verify=crc32c verify_pattern=0xa1b2", "verify=pattern verify_pattern=0xa1b2c3",
           "verify=pattern verify_pattern=%o"]


@needs("fio")
class Fio(VerifyCase):
    def fio(self, line):
        run = subprocess.run([settings.fio, *shlex.split(line)], cwd=self.folder, text=True,
                             capture_output=True, timeout=settings.TIMEOUT_SEC)
        self.transcript.append(f"$ fio {line}\nexit status: {run.returncode}\n{run.stderr}")
        return run

    def has_new_header(self):
        version = re.match(r"fio-(\d+)\.(\d+)", self.fio("--version").stdout)
        return tuple(map(int, version.groups())) >= (3, 41)

    def fio_writes(self, options):
        self.assertEqual(self.fio(flags(f"{JOB} {options} do_verify=0")).returncode, 0)

    @cases(COMMON)
    def test_brio_checks_fios_blocks(self, options):
        self.fio_writes(options)
        checkers = [f"{JOB} {options} {checker}" for checker in ("rw=read", "verify_only")]
        for checker in checkers:
            self.assertEqual(self.passes(checker).verified, 32 * KIB)
        self.flip(4 * KIB + (20 if options == "verify=meta" else 300))
        for checker in checkers:
            self.assertTrue(self.fails(checker).blames(DATA, 4 * KIB))

    @cases(["sha1", "sha256", "sha512"])
    def test_a_digest_of_fios_own_is_not_called_corrupt(self, name):
        self.fio_writes(f"verify={name}")
        outcome = self.passes(f"{JOB} verify={name} rw=read")
        standard = name == "sha512" and self.has_new_header()
        self.assertEqual((outcome.verified, list(outcome.findings)),
                         (32 * KIB, []) if standard else (0, ["unverifiable-blocks"]))

    @cases([*COMMON, "verify=sha512"])
    def test_fio_checks_brios_blocks(self, options):
        if "verify=pattern" not in options and not self.has_new_header():
            self.skipTest("needs fio 3.41")
        self.passes(f"{JOB} {options}")
        checker = flags(f"{JOB} {options} rw=read verify_fatal=1")
        self.assertEqual(self.fio(checker).returncode, 0)
        self.flip(4 * KIB + (20 if options == "verify=meta" else 300))
        self.assertNotEqual(self.fio(checker).returncode, 0)


class Samples(VerifyCase):
    """Every release must still check these. Never write them again."""

    @cases({"random": 4 * KIB, "shaped": 4 * KIB, "pattern": 4 * KIB, "dedupe": 4 * KIB,
            "mixed": 2560})
    def test_version_1(self, name, written):
        shutil.copytree(SAMPLES / "verify-1", self.folder, dirs_exist_ok=True)
        self.assert_checked(name, written)

    @cases({"dedupe": 4 * KIB, "working-set": 4 * KIB, "ramp": 4 * KIB})
    def test_version_2(self, name, written):
        shutil.copytree(SAMPLES / "verify-2", self.folder, dirs_exist_ok=True)
        self.assert_checked(name, written)

    def test_version_3(self):
        shutil.copytree(SAMPLES / "verify-3", self.folder, dirs_exist_ok=True)
        self.assert_checked("holes", 2 * KIB)

    @cases({"normal": 4 * KIB, "holes": 1536, "files": 4 * KIB, "flushes": 4 * KIB})
    def test_generator_1(self, name, written):
        for options in "", "--verify_state_load=1":
            shutil.copytree(SAMPLES / "generator-1", self.folder, dirs_exist_ok=True)
            self.assert_checked(name, written, options)

    @cases(["generator-1", "generator-2"])
    def test_mixes_of_two_sizes(self, folder):
        shutil.copytree(SAMPLES / folder, self.folder, dirs_exist_ok=True)
        self.assert_checked("random-mix", 2 * KIB)
        self.assert_checked("sequential-mix", 2 * KIB)

    def test_a_run_of_generator_2_is_resumed_with_its_stream(self):
        shutil.copytree(SAMPLES / "generator-2", self.folder, dirs_exist_ok=True)
        self.succeed("--resume --section=interrupted jobs.fio", env={"CHECK": "0"})
        self.assert_checked("interrupted", 2 * KIB)

    def assert_checked(self, name, written, options=""):
        check = f"--output-format=json {options} --section={name} jobs.fio"
        env = {"CHECK": "1"}
        (verify,) = self.succeed(check, env=env).json["brio"]["verify"]
        self.assertEqual(verify["verified_bytes"], written)
        self.assertEqual((verify["unsequenced_bytes"], verify["bad_blocks"]), (0, 0))
        self.flip(re.search(b"\xca\xac\x81", self.read(f"{name}.bin")).start() + 300, f"{name}.bin")
        self.assertIn("corrupt", self.attempt(check, env=env).stderr)
