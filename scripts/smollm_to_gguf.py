"""Converts a SmolLM model to a GGUF file that can call tools, for the real-model tests and the task suite.

    pip install gguf numpy huggingface_hub
    python scripts/smollm_to_gguf.py smollm2.gguf

The weights are unchanged but for their precision. The smallest model's own chat template
has no place for tools, so the file gets the one beside this script. Ollama uses a Modelfile's.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

TEMPLATE = Path(__file__).with_name("smollm2_tools.jinja")


@dataclass(frozen=True)
class Model:
    repository: str
    architecture: str
    pretokenizer: str
    # The sampling that the model's card advises.
    temperature: float
    top_p: float


MODELS = {
    "135M": Model("HuggingFaceTB/SmolLM2-135M-Instruct", "llama", "smollm", 0.2, 0.9),
    "3B": Model("HuggingFaceTB/SmolLM3-3B", "smollm3", "llama-bpe", 0.6, 0.95),
}


def read_tensors(path: Path) -> Iterator[tuple[str, NDArray[np.float32]]]:
    """Reads bfloat16 safetensors, which NumPy has no type for: each is the upper half of a float32."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            halves = np.frombuffer(data[start + first : start + last], dtype="<u2")
            yield name, (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def pair_rotary_rows(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates a head's first half against its second; llama.cpp rotates neighbours."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def add_network(writer: gguf.GGUFWriter, folder: Path) -> None:
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in chain.from_iterable(map(read_tensors, sorted(folder.glob("*.safetensors")))):
        if "q_proj" in name:
            weights = pair_rotary_rows(weights, config["num_attention_heads"])
        if "k_proj" in name:
            weights = pair_rotary_rows(weights, config["num_key_value_heads"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(weights, kind), raw_dtype=kind)


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    ids: dict[str, int] = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(ids["<|im_start|>"])
    writer.add_eos_token_id(ids["<|im_end|>"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(TEMPLATE.read_text(encoding="utf-8"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output", type=Path)
    parser.add_argument("--size", choices=MODELS, default="135M")
    arguments = parser.parse_args()
    model = MODELS[arguments.size]
    folder = Path(snapshot_download(model.repository, allow_patterns=["config.json", "tokenizer.json", "*.safetensors"]))
    writer = gguf.GGUFWriter(arguments.output, model.architecture)
    writer.add_name(model.repository)
    writer.add_sampling_temp(model.temperature)
    writer.add_sampling_top_p(model.top_p)
    writer.add_tokenizer_pre(model.pretokenizer)
    add_network(writer, folder)
    add_tokenizer(writer, folder)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
