"""Compares llamaDecode with Hugging Face's transformers, which runs on the CPU in FP32.

By default it compares the logits of small random models that transformers saves in several ways, and needs no network.
With --model it compares a real model's logits and greedy tokens. PROGRAM may be the real or the simulated llamaDecode.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

# Of the largest logit. llamaDecode rounds its keys and values to FP16, by up to 2^-11 each, and transformers doesn't.
TOLERANCE = 2**-8

SHAPE = {"vocab_size": 517, "hidden_size": 128, "intermediate_size": 352, "num_hidden_layers": 3, "eos_token_id": None}
LLAMA3 = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
# The type of the weights, the largest file, and the settings.
RANDOM_MODELS: dict[str, tuple[torch.dtype, str, dict[str, Any]]] = {
    "FP16, tied": (torch.float16, "1GB", {"num_attention_heads": 4, "tie_word_embeddings": True}),
    "BF16, grouped queries, Llama 3's rotation": (
        torch.bfloat16,
        "1GB",
        {"num_attention_heads": 8, "num_key_value_heads": 2, "head_dim": 64, "rope_scaling": LLAMA3},
    ),
    "FP32, in several files": (
        torch.float32,
        "1MB",
        {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 128},
    ),
}


def compare(name: str, program: str, folder: str, prompt: list[int], count: int) -> tuple[list[int], list[int]]:
    """Checks the logits. Gives the tokens that llamaDecode chose, and those that transformers would have."""
    command = [program, "--model", folder, "--prompt", ",".join(map(str, prompt))]
    command += ["--tokens", str(count), "--print-logits", "1"]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    steps = [json.loads(line) for line in result.stdout.splitlines() if line.startswith("{")]
    if result.returncode != 0 or not steps:
        sys.exit(f"{name}: llamaDecode failed:\n{result.stdout[-1000:]}")
    tokens = [step["token"] for step in steps]

    model = LlamaForCausalLM.from_pretrained(folder).float()
    for parameter in model.parameters():
        parameter.copy_(parameter.half())  # as llamaDecode stores it
    expected = model(torch.tensor([prompt + tokens[:-1]])).logits[0, len(prompt) - 1 :]
    error = ((torch.tensor([step["logits"] for step in steps]) - expected).abs().max() / expected.abs().max()).item()
    print(f"{name}: the logits of {len(tokens)} tokens differ by at most {error:.1e} of the largest")
    if not error <= TOLERANCE:
        sys.exit(f"FAILED: that is more than {TOLERANCE:.1e}")
    return tokens, expected.argmax(dim=1).tolist()


def compare_random_models(program: str, count: int) -> None:
    torch.manual_seed(1)
    for name, (dtype, file_size, settings) in RANDOM_MODELS.items():
        # With the usual tiny weights, attention would be even and the norms' gains would all be 1.
        model = LlamaForCausalLM(LlamaConfig(**SHAPE, **settings, initializer_range=0.1))
        for parameter in model.parameters():
            if parameter.dim() == 1:
                parameter.uniform_(0.5, 1.5)
        with tempfile.TemporaryDirectory() as folder:
            model.to(dtype).save_pretrained(folder, max_shard_size=file_size)
            compare(name, program, folder, torch.randint(model.config.vocab_size, (11,)).tolist(), count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--model", help="a folder, or a name such as HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--prompt", default="The capital of France is")
    parser.add_argument("--tokens", type=int, default=6)
    arguments = parser.parse_args()
    torch.set_grad_enabled(False)
    if folder := arguments.model:
        if not Path(folder).is_dir():
            folder = snapshot_download(folder, allow_patterns=["*.json", "model*.safetensors"])
        tokenizer = AutoTokenizer.from_pretrained(folder)
        prompt = tokenizer.encode(arguments.prompt)
        ours, theirs = compare(arguments.model, arguments.program, folder, prompt, arguments.tokens)
        print(tokenizer.decode(prompt + ours))
        if ours != theirs:
            sys.exit(f"FAILED: llamaDecode chose {ours}, and transformers {theirs}")
    else:
        compare_random_models(arguments.program, arguments.tokens)
    print("PASSED")


if __name__ == "__main__":
    main()
