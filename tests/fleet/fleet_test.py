"""fleet_test.py RUNNER Slurm|Ssh: `shakedown fleet` against the real engine."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import servers

RUNNER, ENGINE = sys.argv[1:]
TOOLS = {"Slurm": ["slurmctld", "slurmd", "srun", "munged"], "Ssh": ["sshd", "ssh", "clush"]}[ENGINE]

REMOTE = """#!/bin/sh
host=${{SLURMD_NODENAME:-$BOARD}}
echo "$SLURM_GPUS_ON_NODE" >{here}/$host.gpus
printf '%s\\0' "$@" >{here}/$host.arguments
[ -z "$SLURM_JOB_ID" ] ||
  echo "$(nproc) $(ulimit -v) $(squeue --noheader --jobs="$SLURM_JOB_ID" --format='%m %P %l')" >{here}/$host.job
export CUDA_VISIBLE_DEVICES=
case $host in
  hangs) echo $$ >{here}/hangs.pid; exec sleep 1000 ;;
  junk) echo 'Welcome to <Ubuntu>' ;;
  lies) {runner} run --json - vectorAdd; exit 3 ;;
  *) exec {runner} "$@" ;;
esac
"""


class Fleet(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.here = Path(tempfile.mkdtemp(prefix="shakedown-fleet-"))
        cls.addClassCleanup(shutil.rmtree, cls.here)
        running = servers.Servers(cls.here)
        cls.addClassCleanup(running.stop)
        slurm = ENGINE == "Slurm"
        cls.engine = servers.start_slurm(running) if slurm else servers.start_sshd(running, shutil.which("sshd"))
        cls.remote = cls.here / "the runner's stand-in"
        cls.remote.write_text(REMOTE.format(here=shlex.quote(str(cls.here)), runner=shlex.quote(RUNNER)))
        cls.remote.chmod(0o700)

    def fleet(self, hosts, *arguments, prefix=()):
        command = [RUNNER, "fleet", *self.engine, hosts, "--remote", self.remote, "--json", "table.json", *arguments]
        command = [*prefix, *command]
        completed = subprocess.run(command, cwd=self.here, capture_output=True, text=True)
        print(completed.stdout, completed.stderr)
        return completed

    def rows(self):
        groups = json.loads((self.here / "table.json").read_text())["groups"]
        return {host["host"]: group for group in groups for host in group["hosts"]}

    def test_identical_hosts_share_a_row(self):
        completed = self.fleet("good[1-2]", "--", "vectorAdd")
        self.assertEqual(completed.returncode, 0)
        self.assertIn("    2  w  good1, good2\n", completed.stdout)
        if ENGINE == "Slurm":
            self.assertEqual((self.here / "good1.gpus").read_text(), "2\n")
        self.assertEqual(self.fleet("good1", "--", "vectorAdd", "--require-gpu").returncode, 1)

    def test_require_gpu_reaches_the_hosts_of_every_list(self):
        self.fleet("good1", self.engine[-1], "good2", "--", "vectorAdd", prefix=["env", "SHAKEDOWN_REQUIRE_GPU=1"])
        causes = {host: row["samples"][0]["cause"] for host, row in self.rows().items()}
        self.assertEqual(causes, {"good1": "setup", "good2": "setup"})

    def job_on(self, host):
        """The CPUs, `ulimit -v`, memory, partition and time limit of the last job there."""
        return (self.here / f"{host}.job").read_text().split()

    @unittest.skipUnless(ENGINE == "Slurm", "only Slurm allocates")
    def test_a_job_gets_the_whole_node_for_as_long_as_it_needs(self):
        booking = ["scontrol", "create", "reservation=maintenance", "starttime=now+2days", "duration=60", "nodes=ALL"]
        subprocess.run([*booking, "flags=maint", f"users={os.getuid()}"], check=True)
        self.addCleanup(subprocess.run, ["scontrol", "delete", "reservation=maintenance"], check=True)
        limited = ["sh", "-c", 'ulimit -S -v 4000000; exec "$@"', "sh"]
        self.assertEqual(self.fleet("good1", "--", "vectorAdd", prefix=limited).returncode, 0)
        cpus, *rest = self.job_on("good1")
        self.assertGreaterEqual(int(cpus), len(os.sched_getaffinity(0)))
        self.assertEqual(rest, ["unlimited", "0", "gpus", "31:00"])  # To Slurm, a memory of 0 is all of it.

        completed = self.fleet("good1", "--pass=-p debug --mem-per-cpu=1", "--", "vectorAdd")
        self.assertIn("debug allows only 1 min", completed.stderr)
        self.assertEqual(self.job_on("good1")[3:], ["debug", "1:00"])

    @unittest.skipUnless(ENGINE == "Slurm", "only Slurm allocates")
    def test_inside_an_allocation_its_own_nodes_and_others_are_tested(self):
        salloc = ["salloc", "--partition=gpus", "--time=5", "--nodelist=good1", "--exclusive", "--gres=gpu:2"]
        self.assertEqual(self.fleet("good[1-2]", "--", "vectorAdd", prefix=salloc).returncode, 0)
        self.assertEqual([self.job_on(host)[-1] for host in ("good1", "good2")], ["5:00", "31:00"])
        self.assertGreaterEqual(int(self.job_on("good1")[0]), len(os.sched_getaffinity(0)))

    def test_every_bad_host_is_a_failed_row(self):
        completed = self.fleet("hangs,down,junk,lies,good1", "--timeout", "5s", "--save", "saved", "--", "vectorAdd")
        self.assertEqual(completed.returncode, 1)
        rows = self.rows()
        expected = dict.fromkeys(["hangs", "down", "junk", "lies"], "failed") | {"good1": "waived"}
        self.assertEqual({host: row["status"] for host, row in rows.items()}, expected)
        self.assertIn("still running at the timeout", rows["hangs"]["problem"])
        self.assertIn("no report to trust", rows["junk"]["problem"])
        self.assertFalse(Path("/proc", (self.here / "hangs.pid").read_text().strip()).exists())

        saved = self.here / "saved"
        self.assertLess((saved / "good1.json").stat().st_mtime, (saved / "hangs.json").stat().st_mtime)
        self.assertIn(b"4 failed", subprocess.run([RUNNER, "report", saved], capture_output=True).stdout)

    def test_arguments_and_names_stay_text(self):
        made = self.here / "made"
        words = [f"$(touch {made})", f"'; touch {made} #", "a  b\n%h %n \\", "", "*"]
        self.fleet("junk", "--", *words)
        self.assertEqual((self.here / "junk.arguments").read_text().split("\0")[3:-1], words)
        for name in ("good1;id", "$(id)", "-oBatchMode=no", "../x"):
            self.assertEqual(self.fleet(name).returncode, 64, name)
        self.assertFalse(made.exists())


os.environ["PATH"] += ":/usr/sbin"
for name in [name for name in os.environ if name.startswith(("SLURM", "SHAKEDOWN_AS", "SHAKEDOWN_REQUIRE_GPU"))]:
    del os.environ[name]
if absent := [tool for tool in TOOLS if not shutil.which(tool)]:
    print("Not installed:", *absent)
    sys.exit(1 if os.environ.get("SHAKEDOWN_REQUIRE_TOOLS") else 77)
unittest.main(argv=sys.argv[:1])
