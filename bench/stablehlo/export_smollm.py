"""Export a decoding step of a Llama-style model for cmd/examples/generate.c, and run it in JAX.

    export_smollm.py MODEL_DIRECTORY step.jaxexport "The capital of France is" [8 | 4]

The directory has config.json, tokenizer.json and model.safetensors, as SmolLM2-135M publishes them.
This prints the prompt's tokens, then the text that JAX generates. Needs flatbuffers, safetensors
and tokenizers. With a weight width, the matrices are quantized in groups of 32 with a float16 scale
each, and saved as step.safetensors.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray
from safetensors.flax import load_file, save_file
from tokenizers import Tokenizer

MAX_LENGTH = 256
GENERATED_COUNT = 40
GROUP_LENGTH = 32
ALL_ROWS = slice(None)


def build_text_table(vocabulary: dict[str, int]) -> NDArray[np.uint8]:
    """The bytes of each token, padded with zeros. A byte-level vocabulary escapes some bytes."""
    plain = [*range(33, 127), *range(161, 173), *range(174, 256)]
    escaped = [byte for byte in range(256) if byte not in plain]
    decode = {chr(b): b for b in plain} | {chr(256 + i): b for i, b in enumerate(escaped)}
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    table = np.zeros((len(tokens), max(map(len, tokens)) + 1), np.uint8)
    for row, token in zip(table, tokens, strict=True):
        row[: len(token)] = [decode.get(character, ord("?")) for character in token]
    return table


def quantize(params: dict[str, Array], bits: int) -> dict[str, Array]:
    """Each matrix becomes [row, group, byte]. A byte of 4-bit codes has one from each half."""
    quantized = dict(params)
    for name, matrix in params.items():
        if matrix.ndim < 2:
            continue
        groups = matrix.astype(jnp.float32).reshape(len(matrix), -1, GROUP_LENGTH)
        scales = jnp.abs(groups).max(-1, keepdims=True) / (2 ** (bits - 1) - 1)
        codes = jnp.rint(groups / scales).astype(jnp.int8)
        if bits == 4:
            low, high = jnp.split((codes + 8).astype(jnp.uint8), 2, -1)
            codes = low | high << 4
        quantized |= {name: codes, name + ".scales": scales.astype(jnp.float16)}
    return quantized


def dequantize(codes: Array, scales: Array | None) -> Array:
    if scales is None:
        return codes.astype(jnp.float32)
    if codes.dtype == jnp.uint8:
        codes = jnp.concatenate([codes & 15, codes >> 4], -1).astype(jnp.int8) - 8
    return (codes * scales.astype(jnp.float32)).reshape(*codes.shape[:-2], -1)


def build_step(
    config: dict[str, Any], texts: NDArray[np.uint8]
) -> Callable[..., tuple[Array, Array, Array]]:
    head_size = config["hidden_size"] // config["num_attention_heads"]
    group_count = config["num_key_value_heads"]
    frequencies = config["rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)

    def step(
        params: dict[str, Array], cache: Array, position: Array, token: Array
    ) -> tuple[Array, Array, Array]:
        def get_weight(name: str, row: Array | slice = ALL_ROWS) -> Array:
            scales = params.get(f"model.{name}.weight.scales")
            codes = params[f"model.{name}.weight"][row]
            return dequantize(codes, None if scales is None else scales[row])

        def normalize(x: Array, name: str) -> Array:
            return x * jax.lax.rsqrt(jnp.mean(x * x) + config["rms_norm_eps"]) * get_weight(name)

        def rotate(x: Array) -> Array:
            low, high = jnp.split(x, 2, axis=-1)
            cos, sin = jnp.cos(position * frequencies), jnp.sin(position * frequencies)
            return jnp.concatenate([low * cos - high * sin, high * cos + low * sin], axis=-1)

        x = get_weight("embed_tokens", token)
        for index in range(config["num_hidden_layers"]):
            layer = f"layers.{index}."
            h = normalize(x, layer + "input_layernorm")
            q, k, v = (
                (get_weight(f"{layer}self_attn.{name}_proj") @ h).reshape(
                    group_count, -1, head_size
                )
                for name in "qkv"
            )
            cache = cache.at[index, :, :, position].set(jnp.stack([rotate(k), v])[:, :, 0])
            scores = jnp.einsum("ghd,gtd->ght", rotate(q), cache[index, 0]) / head_size**0.5
            weights = jax.nn.softmax(scores, where=jnp.arange(MAX_LENGTH) <= position)
            attended = jnp.einsum("ght,gtd->ghd", weights, cache[index, 1])
            x += get_weight(layer + "self_attn.o_proj") @ attended.ravel()
            h = normalize(x, layer + "post_attention_layernorm")
            gate, up = (get_weight(f"{layer}mlp.{name}_proj") @ h for name in ("gate", "up"))
            x += get_weight(layer + "mlp.down_proj") @ (jax.nn.silu(gate) * up)
        following = jnp.argmax(get_weight("embed_tokens") @ normalize(x, "norm"))
        return cache, following, jnp.asarray(texts)[following]

    return step


def main() -> None:
    directory, output, prompt = Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3]
    config = json.loads((directory / "config.json").read_text())
    texts = build_text_table(
        json.loads((directory / "tokenizer.json").read_text())["model"]["vocab"]
    )
    params = load_file(directory / "model.safetensors")
    if len(sys.argv) > 4:
        params = quantize(params, int(sys.argv[4]))
        save_file(params, output.with_suffix(".safetensors"))
    head_size = config["hidden_size"] // config["num_attention_heads"]
    layer_count, group_count = config["num_hidden_layers"], config["num_key_value_heads"]
    cache = jnp.zeros((layer_count, 2, group_count, MAX_LENGTH, head_size))
    step = jax.jit(build_step(config, texts), donate_argnames="cache")
    exported = jax.export.export(step, platforms=["cpu"])(params, cache, np.int32(0), np.int32(0))
    output.write_bytes(exported.serialize())

    tokens = list(
        Tokenizer.from_file(str(directory / "tokenizer.json")).compile().encode(prompt).ids
    )
    prompt_length = len(tokens)
    print(*tokens)
    for position in range(prompt_length + GENERATED_COUNT - 1):
        cache, following, _ = step(params, cache, np.int32(position), np.int32(tokens[position]))
        if position + 1 >= prompt_length:
            tokens.append(int(following))
    print(texts[tokens[prompt_length:]].tobytes().replace(b"\0", b"").decode())


if __name__ == "__main__":
    main()
