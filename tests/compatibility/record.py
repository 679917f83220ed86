"""Records what a released version does, for compatibility_test.py to hold every later version to.

Run it once for each release, on that release's own programs. Never record over a folder that is already committed.
"""

import argparse
import json
import re
import shutil
import socket
from pathlib import Path
from typing import Any

from machine import Machine, add_program_options
from scenarios import SAVED_RUNS, SCENARIOS, observe


def flags_in(help_text: str) -> list[str]:
    return re.findall(r"^ +(?:-h, )?(--[a-z-]+)", help_text, re.MULTILINE)


def record_names(machine: Machine) -> dict[str, Any]:
    commands = re.findall(r"^  ([a-z]+)  ", machine.shell("shakedown --help").stdout, re.MULTILINE)
    samples = {}
    for sample in sorted(machine.samples.iterdir()):
        description = json.loads(machine.shell(f'"{sample}" --describe').stdout)
        samples[sample.name] = {option["name"]: [option["quick"], option["limit"]] for option in description["options"]}
    machine.shell("shakedown run --samples-dir fakes passes --json out.json")
    return {
        "commands": {name: flags_in(machine.shell(f"shakedown {name} --help").stdout) for name in commands},
        "samples": samples,
        "capabilities": list(machine.read_json("out.json")["machine"]["devices"][0]["capabilities"]),
        "boards": re.findall(r"^(\S+@\S+)", machine.shell("shakedown boards").stdout, re.MULTILINE),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_program_options(parser)
    parser.add_argument("folder", type=Path, help="a new folder in tests/released, named after the version")
    arguments = parser.parse_args()
    (arguments.folder / "reports").mkdir(parents=True)
    shutil.copytree(arguments.runner.resolve().parent / "boards", arguments.folder / "boards")

    outcomes = {}
    for name, line in SCENARIOS.items():
        with Machine(arguments) as machine:
            facts, _ = observe(machine, line)
            # A field whose type is recorded needs no line that only says that it exists.
            outcomes[name] = sorted(facts - {fact.partition(": ")[0] for fact in facts if ": " in fact})
            if name in SAVED_RUNS:
                text = machine.read("out.json").replace(f'"{socket.gethostname()}"', '"unit1"')
                text = text.replace(str(machine.folder), "/home/user").replace(str(machine.samples), "/opt/samples")
                (arguments.folder / "reports" / f"{name}.json").write_text(text)
    with Machine(arguments) as machine:
        (arguments.folder / "names.json").write_text(json.dumps(record_names(machine), indent=1) + "\n")
    (arguments.folder / "outcomes.json").write_text(json.dumps(outcomes, indent=1) + "\n")


if __name__ == "__main__":
    main()
