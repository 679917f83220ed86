"""llamaDecode runs a sound model's folder, and says what is wrong with a damaged or unsupported one.

The first argument is the program.
"""

import json
import math
import random
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

PROGRAM = sys.argv.pop(1)
CONFIG = {
    "model_type": "llama",
    "num_hidden_layers": 1,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "vocab_size": 13,
    "max_position_embeddings": 16,
}
SHAPES = {
    "model.embed_tokens.weight": [13, 64],
    "model.layers.0.input_layernorm.weight": [64],
    "model.layers.0.self_attn.q_proj.weight": [64, 64],
    "model.layers.0.self_attn.k_proj.weight": [32, 64],
    "model.layers.0.self_attn.v_proj.weight": [32, 64],
    "model.layers.0.self_attn.o_proj.weight": [64, 64],
    "model.layers.0.post_attention_layernorm.weight": [64],
    "model.layers.0.mlp.gate_proj.weight": [96, 64],
    "model.layers.0.mlp.up_proj.weight": [96, 64],
    "model.layers.0.mlp.down_proj.weight": [64, 96],
    "model.norm.weight": [64],
    "lm_head.weight": [13, 64],
}


def safetensors(shapes: dict[str, list[int]], dtype: str = "F16") -> bytes:
    generator = random.Random(1)
    header, data = {}, b""
    for name, shape in shapes.items():
        values = b"".join(struct.pack("<e", generator.uniform(-0.5, 0.5)) for _ in range(math.prod(shape)))
        header[name] = {"dtype": dtype, "shape": shape, "data_offsets": [len(data), len(data) + len(values)]}
        data += values
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


WEIGHTS = safetensors(SHAPES)


def run(*options: str, config: Any = CONFIG, weights: bytes | None = WEIGHTS, prompt: str = "3,1,4") -> tuple[int, str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.json").write_text(config if isinstance(config, str) else json.dumps(config))
        if weights is not None:
            Path(folder, "model.safetensors").write_bytes(weights)
        command = [PROGRAM, "--model", folder, "--prompt", prompt, *options]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return result.returncode, result.stdout


class ModelFolder(unittest.TestCase):
    def tokens_of(self, result: tuple[int, str]) -> list[int]:
        self.assertEqual(result[0], 0, result[1])
        return [json.loads(line)["token"] for line in result[1].splitlines() if line.startswith("{")]

    def assert_refused(self, result: tuple[int, str], reason: str) -> None:
        self.assertEqual(result[0], 1, result[1])
        self.assertRegex(result[1], f"FAILED: .*{reason}")
        self.assertNotIn('"token"', result[1])

    def test_either_format_fills_the_context(self) -> None:
        for bits in ("16", "4"):
            self.assertEqual(len(self.tokens_of(run("--bits", bits, "--tokens", "14"))), 14)

    def test_a_chosen_token_counts_as_a_given_one(self) -> None:
        first, *rest = self.tokens_of(run("--tokens", "4", prompt="3"))
        self.assertEqual(self.tokens_of(run("--tokens", "3", prompt=f"3,{first}")), rest)

    def test_an_end_token_ends_the_answer(self) -> None:
        first = self.tokens_of(run())[0]
        for end in (first, [99, first]):
            self.assertEqual(self.tokens_of(run(config=CONFIG | {"eos_token_id": end})), [first])

    def test_unsupported_settings(self) -> None:
        cases: list[tuple[str, Any, str]] = [
            ("model_type", "gpt2", 'only "llama" is supported'),
            ("attention_bias", True, "attention_bias is true"),
            ("quantization_config", {"bits": 4}, "already quantized"),
            ("rope_scaling", {"rope_type": "yarn"}, '"yarn" is not supported'),
            ("head_dim", 96, "only a head_dim of"),
            ("hidden_size", 65, "must be a multiple of 32"),
            ("vocab_size", -1, "vocab_size is -1"),
            ("rms_norm_eps", "small", "config.json: it is damaged"),
            ("intermediate_size", 128, r"has the shape \[96,64\], but config.json calls for \[128,64\]"),
            ("num_hidden_layers", 2, "has no tensor model.layers.1"),
        ]
        for name, value, reason in cases:
            with self.subTest(name):
                self.assert_refused(run(config=CONFIG | {name: value}), reason)

    def test_damaged_files(self) -> None:
        self.assert_refused(run(config='{"model_type": '), "config.json: it is damaged")
        for weights, reason in [
            (None, "model.safetensors: it is missing"),
            (b"", "cut short"),
            (b"version https://git-lfs.github.com/spec/v1\n", "is not a safetensors file"),
            (WEIGHTS[:-1], "lm_head.weight lies past its end"),
            (WEIGHTS.replace(b"{", b"?", 1), "model.safetensors: it is damaged"),
            (WEIGHTS[:-2] + struct.pack("<e", math.nan), "lm_head.weight holds NaN"),
            (safetensors(SHAPES, "I16"), "has the type I16"),
            (safetensors(SHAPES, "F32"), "doesn't fit its shape"),
            (safetensors(SHAPES | {"lm_head.bias": [13]}), "no use for lm_head.bias"),
        ]:
            with self.subTest(reason):
                self.assert_refused(run(weights=weights), reason)

    def test_bad_options(self) -> None:
        for prompt in ("13", "1,", "1,,2", "-1", "hello"):
            self.assert_refused(run(prompt=prompt), "--prompt takes tokens from 0 to 12")
        self.assert_refused(run("--tokens", "15"), "take 17 positions, and the model has 16")
        self.assert_refused(run("--bits", "8"), "--bits must be 16 or 4")
        self.assert_refused(run("--layers", "1"), "are for the random model")


if __name__ == "__main__":
    unittest.main()
