"""Answers a prompt with llamaDecode. This script only turns text into tokens, and tokens back into text.

It needs: pip install transformers jinja2
"""

# mypy: disable-error-code="import-not-found"
import argparse
import json
import subprocess
import sys
from pathlib import Path

from huggingface_hub import snapshot_download
from transformers import AutoTokenizer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("prompt", nargs="?", help="it is asked for if you leave it out")
    parser.add_argument(
        "--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a folder, or a name to download"
    )
    parser.add_argument("--program", default="build/bin/samples/llamaDecode")
    parser.add_argument("--tokens", default="200", help="the most to generate")
    parser.add_argument("--bits", default="16", choices=["16", "4"], help="for each weight")
    parser.add_argument("--plain", action="store_true", help="go on from the prompt, with no chat template around it")
    arguments = parser.parse_args()
    if not Path(arguments.program).is_file():
        parser.error(f"{arguments.program} is missing. Run ./quickstart build, or give --program")

    folder = arguments.model
    if not Path(folder).is_dir():
        folder = snapshot_download(folder, allow_patterns=["*.json", "*.jinja", "model*.safetensors"])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    text = arguments.prompt or input("> ")
    if tokenizer.chat_template and not arguments.plain:
        question = [{"role": "user", "content": text}]
        prompt = tokenizer.apply_chat_template(question, add_generation_prompt=True, return_dict=True)["input_ids"]
    else:
        prompt = tokenizer.encode(text)

    command = [arguments.program, "--model", folder, "--prompt", ",".join(map(str, prompt))]
    command += ["--tokens", arguments.tokens, "--bits", arguments.bits]
    answer: list[int] = []
    shown = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as program:
        for line in program.stdout or []:
            if line.startswith("{"):
                # A character may take several tokens, so an unfinished one is held back.
                answer.append(json.loads(line)["token"])
                so_far = tokenizer.decode(answer, skip_special_tokens=True).rstrip("\N{REPLACEMENT CHARACTER}")
                print(so_far[len(shown) :], end="", flush=True)
                shown = so_far
            else:
                if answer:
                    print(flush=True)
                    answer.clear()
                print(line, end="", file=sys.stderr)
    sys.exit(program.returncode)


if __name__ == "__main__":
    main()
