"""Command lines that a user of version 0.1 may have in a script, and what such a script can see of their outcome.

Between them they pass every flag of every command. Each writes its JSON, if it has any, to out.json.
"""

import re
from typing import Any
from xml.etree import ElementTree

from machine import Machine

RUN = "shakedown run --samples-dir fakes"
FORMATS = "--json out.json --junit out.xml --tap out.tap --lava out.lava --markdown out.md --html out.html"
RENAME_HOST = """sed -i 's/"host": "[^"]*"/"host": "unit1"/'"""
TWO_REPORTS = f"{RUN} passes --json a.json; {RUN} passes wrong --json b.json; {RENAME_HOST} a.json b.json"
TWO_GPUS = 'SCRIPTED_CUDA="$SCRIPTED_CUDA count=2"'
REMOTE_RUN = "-- --samples-dir fakes passes"

# The reports of these are also kept in tests/released, where every later version must open them.
SAVED_RUNS = {
    "failures": f"{RUN} --exclude stopsTheRun --exclude callsCuda --timeout 1 --jobs 2 {FORMATS}",
    "known-failures": f"{RUN} passes wrong --known-failures known.json {FORMATS}",
    "emulated": f"{RUN} callsCuda --as jetson-agx-orin@jetpack-7.2 {FORMATS}",
    "foreign": f"shakedown run --foreign suite --foreign-args arguments.json {FORMATS}",
    "two-gpus": f"{TWO_GPUS} {RUN} passes waives --device all --jobs 1 --repeat 2 --bench --launcher env {FORMATS}",
    "no-gpu": f"no_gpu shakedown run vectorAdd {FORMATS}",
    "interrupted": f"echo $$ >runner.pid; exec {RUN} passes stopsTheRun {FORMATS}",
    "audit": "shakedown audit --samples-dir fakes callsCuda passes --exclude passes --device 0 --jobs 1 --timeout 60 "
    f"--require-gpu --faults --exempt '*(fail cuMemPrefetch*' {FORMATS}",
}

SCENARIOS = SAVED_RUNS | {
    "version": "shakedown --version",
    "help": "shakedown --help && shakedown -h",
    "unknown flag": "shakedown run --no-such-flag",
    "unknown sample": "shakedown run noSuchSample",
    "run is the default": "shakedown --samples-dir fakes passes --device 0 --json - >out.json",
    "run --require-gpu": "no_gpu shakedown run vectorAdd --require-gpu --json out.json",
    "SHAKEDOWN_REQUIRE_GPU": "no_gpu SHAKEDOWN_REQUIRE_GPU=1 shakedown run vectorAdd --json out.json",
    "SHAKEDOWN_AS": "SHAKEDOWN_AS=jetson-agx-orin shakedown run managedPrefetch --json out.json",
    "run --require": f"{RUN} passes --require managed_memory --require second_gpu --json out.json",
    "run --duration": f"{RUN} passes --duration 1s --json out.json",
    "run --preflight": "no_gpu shakedown run vectorAdd --preflight --json out.json",
    "run --expect a board": f"{RUN} passes --expect jetson-orin-nano --json out.json",
    "run --expect a report": f"{TWO_GPUS} {RUN} passes --bench --json good.json; "
    f"{RUN} passes --bench --expect good.json --speed-tolerance 15% --json out.json",
    "list": "shakedown list 'vector*' reduction --exclude reduction --json out.json",
    "list --as": "shakedown list --samples-dir fakes callsCuda passes --as jetson-orin-nx --json - >out.json",
    "doctor with no GPU": "no_gpu shakedown doctor --json >out.json",
    "doctor --require-gpu": "no_gpu shakedown doctor --require-gpu --timeout 30 --json out.json",
    "doctor with a GPU that runs nothing": "shakedown doctor --json - >doctor.json; code=$?; "
    # Which fault that is depends on the toolkit and on the architectures that were built.
    """sed 's/"kind": "[^"]*"/"kind": "any"/' doctor.json >out.json; exit $code""",
    "boards": "shakedown boards && shakedown boards h100 jetson-thor",
    "boards --capture": "shakedown boards --capture out.json --device 0",
    "exec --as": "shakedown exec --as jetson-orin-nano --json out.json -- driver_user 9",
    "exec --fail": "shakedown exec --fail cuMemAlloc:2 --json out.json -- driver_user",
    "exec --drop of a call that is never made": "shakedown exec --drop cuLaunchKernel -- driver_user",
    "exec of a program without CUDA": "shakedown exec --as wsl2 --json out.json -- true",
    "exec of a file that is no program": "shakedown exec --as wsl2 -- ./known.json",
    "exec of a missing program": "shakedown exec --as wsl2 -- no-such-program",
    "report": f"{TWO_REPORTS}; shakedown report a.json {FORMATS}",
    "report of a missing file": "shakedown report no-such-file.json",
    "report of many": f"{TWO_REPORTS}; shakedown report a.json b.json {FORMATS}",
    "fleet --slurm": "shakedown fleet --slurm node1,node2 --remote shakedown --pass=--account=lab --timeout 1m "
    f"--jobs 1 --save saved {FORMATS} {REMOTE_RUN} && test -s saved/node2.json",
    "fleet --ssh": f"shakedown fleet --ssh board1 --json out.json {REMOTE_RUN} wrong",
    "a sample with no GPU": 'no_gpu "$SAMPLES/vectorAdd" --json out.json',
    "a sample --require-gpu": 'no_gpu "$SAMPLES/vectorAdd" --require-gpu --json out.json',
    "a sample --describe": '"$SAMPLES/managedPrefetch" --describe >out.json',
    "a sample with an unknown flag": '"$SAMPLES/vectorAdd" --no-such-flag',
}

# Scripts compare these fields with fixed words. All other fields are checked for their type alone.
NAMES = {"format", "status", "cause", "missing", "sample", "kind", "capability", "complete", "attached", "command"}
JSON_TYPES = {str: "string", bool: "boolean", int: "number", float: "number", list: "list", dict: "object"}


def json_facts(value: Any, path: str = "", name: str = "") -> set[str]:
    """Each field as a line such as '.results[].seconds: number' or '.results[].status = passed'."""
    if value is None:
        return {path}  # A field that was null must stay, and may gain a value.
    facts = {path, f"{path}: {JSON_TYPES[type(value)]}"}
    if isinstance(value, dict):
        return facts.union(*(json_facts(inner, f"{path}.{key}", key) for key, inner in value.items()))
    if isinstance(value, list):
        return facts.union(*(json_facts(inner, f"{path}[]", name) for inner in value))
    is_name = name in NAMES and not (name == "cause" and " " in value)  # The doctor's causes are sentences.
    return facts | {f"{path} = {value}"} if is_name else facts


def observe(machine: Machine, line: str) -> tuple[set[str], str]:
    """Runs a scenario. Returns the facts that a script could rely on, and what was printed."""
    completed = machine.shell(line)
    facts = {f"exit code {completed.returncode}"}
    written = {path.name for path in machine.folder.glob("out.*") if path.stat().st_size > 0}
    facts |= {f"writes {name}" for name in written}
    if "out.json" in written:
        facts |= json_facts(machine.read_json("out.json"))
    if "out.lava" in written:
        facts |= set(re.findall(r"TEST_CASE_ID=\S+ RESULT=\w+", machine.read("out.lava")))
    if "out.xml" in written:
        for case in ElementTree.fromstring(machine.read("out.xml")).iter("testcase"):
            facts.add(f"JUnit class {case.get('classname')}")
            facts |= {f"JUnit {part.tag} of type {part.get('type')}" for part in case if part.get("type")}
    return facts - {""}, completed.stdout + completed.stderr
