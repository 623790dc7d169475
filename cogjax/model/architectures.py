"""For each architecture of language model: how its config sets up the decoder, and its weights' names."""

import dataclasses
import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

from cogjax.model.decoder import ACTIVATIONS, DecoderConfig
from cogjax.model.rotary import SCALINGS, Rotary
from cogjax_schemas.errors import CogjaxError

Settings = Mapping[str, Any]  # config.json, with the defaults that transformers fills in


class UnsupportedError(CogjaxError):
    def __init__(self, feature: str) -> None:
        super().__init__(
            f"The language model's config.json asks for {feature}, which cogjax does not run. "
            "Choose another --lm, or give your own surprisal in a table of words."
        )


@dataclasses.dataclass(frozen=True)
class Architecture:
    title: str
    configure: Callable[[Settings], DecoderConfig]
    prefix: str  # of every tensor's name but the output table's
    subword_table: str
    layers: str
    parts: Mapping[str, str]  # from the decoder's name for a part to the checkpoint's

    def decoder_config(self, settings: Settings) -> DecoderConfig:
        config = self.configure(settings)
        if config.activation not in ACTIVATIONS:
            raise UnsupportedError(f"the activation {config.activation!r}")
        return config

    def checkpoint_name(self, name: str) -> str:
        """From the name of one of the decoder's parameters."""
        part, _, kind = name.rpartition(".")
        if in_layer := re.fullmatch(r"stack\.layers\.(\d+)\.(.+)", part):
            return f"{self.layers}.{in_layer[1]}.{self.parts[in_layer[2]]}.{kind}"
        return f"{self.parts[part]}.{kind}"


def architecture_of(settings: Settings) -> Architecture:
    """From config.json as it is stored, so that a model is refused before anything else is downloaded."""
    if (kind := str(settings.get("model_type"))) not in ARCHITECTURES:
        raise UnsupportedError(f"the model_type {kind!r} (none of {', '.join(ARCHITECTURES)})")
    features = {
        "quantized weights": settings.get("quantization_config"),
        "the model's own code": any(key.startswith("AutoModel") for key in settings.get("auto_map") or ()),
        "cross-attention": settings.get("add_cross_attention"),
        "attention to later words": settings.get("is_causal") is False,
    }
    for feature, is_used in features.items():
        if is_used:
            raise UnsupportedError(feature)
    return ARCHITECTURES[kind]


def _gpt2(settings: Settings) -> DecoderConfig:
    size, heads, layers = settings["n_embd"], settings["n_head"], settings["n_layer"]
    scale = (size // heads) ** -0.5 if settings["scale_attn_weights"] else 1.0
    divisors = range(1, layers + 1) if settings["scale_attn_by_inverse_layer_idx"] else [1] * layers
    return DecoderConfig(
        subwords=settings["vocab_size"],
        positions=settings["n_positions"],
        size=size,
        inner_size=settings["n_inner"] or 4 * size,
        heads=heads,
        key_heads=heads,
        head_size=size // heads,
        attention_scales=tuple(scale / divisor for divisor in divisors),
        attention_spans=(settings["n_positions"],) * layers,
        activation=settings["activation_function"],
        epsilon=settings["layer_norm_epsilon"],
        projections="side by side",
        inputs_first=True,
    )


def _with_rotary_positions(settings: Settings, **differences: Any) -> DecoderConfig:
    heads, layers = settings["num_attention_heads"], settings["num_hidden_layers"]
    head_size = settings.get("head_dim") or settings["hidden_size"] // heads
    rope, positions = settings["rope_parameters"], settings["max_position_embeddings"]
    if rope.get("rope_type") not in SCALINGS:
        raise UnsupportedError(f"the rope_type {rope.get('rope_type')!r}")
    if rope["rope_type"] != "default" and not rope.get("factor"):
        raise UnsupportedError("a rope scaling without a factor")
    usual: dict[str, Any] = {
        "subwords": settings["vocab_size"],
        "positions": positions,
        "size": settings["hidden_size"],
        "inner_size": settings["intermediate_size"],
        "heads": heads,
        "key_heads": heads,
        "head_size": head_size,
        "attention_scales": (head_size**-0.5,) * layers,
        "attention_spans": (positions,) * layers,
        "activation": settings["hidden_act"],
        "rotary": Rotary.of(rope, head_size),
    }
    return DecoderConfig(**usual | differences)


def _gpt_neox(settings: Settings) -> DecoderConfig:
    return _with_rotary_positions(
        settings,
        epsilon=settings["layer_norm_eps"],
        projections="by head",
        parallel_residual=settings["use_parallel_residual"],
        projection_bias=settings["attention_bias"],
        output_bias=settings["attention_bias"],
    )


def _like_llama(settings: Settings, **differences: Any) -> DecoderConfig:
    if settings["rope_parameters"].get("partial_rotary_factor", 1) != 1:
        raise UnsupportedError("a partial_rotary_factor")
    usual = {
        "key_heads": settings["num_key_value_heads"],
        "epsilon": settings["rms_norm_eps"],
        "projections": "separate",
        "rms_norm": True,
        "gated": True,
        "projection_bias": settings.get("attention_bias", False),
        "output_bias": settings.get("attention_bias", False),
        "feed_forward_bias": settings.get("mlp_bias", False),
    }
    return _with_rotary_positions(settings, **usual | differences)


def _mistral(settings: Settings) -> DecoderConfig:
    span = settings["sliding_window"] or settings["max_position_embeddings"]
    return _like_llama(settings, attention_spans=(span,) * settings["num_hidden_layers"])


def _qwen(settings: Settings, **differences: Any) -> DecoderConfig:
    spans = {
        "full_attention": settings["max_position_embeddings"],
        "sliding_attention": settings["sliding_window"],
    }
    for kind in settings["layer_types"]:
        if not spans.get(kind):
            raise UnsupportedError(f"layers of {kind}")
    return _like_llama(
        settings, attention_spans=tuple(spans[kind] for kind in settings["layer_types"]), **differences
    )


_GPT2_PARTS = {
    "positions": "wpe",
    "attention_norm": "ln_1",
    "attention.query_key_value": "attn.c_attn",
    "attention.output": "attn.c_proj",
    "feed_forward_norm": "ln_2",
    "feed_forward.expand": "mlp.c_fc",
    "feed_forward.contract": "mlp.c_proj",
    "final_norm": "ln_f",
}
_GPT_NEOX_PARTS = {
    "attention_norm": "input_layernorm",
    "attention.query_key_value": "attention.query_key_value",
    "attention.output": "attention.dense",
    "feed_forward_norm": "post_attention_layernorm",
    "feed_forward.expand": "mlp.dense_h_to_4h",
    "feed_forward.contract": "mlp.dense_4h_to_h",
    "final_norm": "final_layer_norm",
}
_LLAMA_PARTS = {
    "attention_norm": "input_layernorm",
    "attention.query": "self_attn.q_proj",
    "attention.key": "self_attn.k_proj",
    "attention.value": "self_attn.v_proj",
    "attention.query_norm": "self_attn.q_norm",
    "attention.key_norm": "self_attn.k_norm",
    "attention.output": "self_attn.o_proj",
    "feed_forward_norm": "post_attention_layernorm",
    "feed_forward.gate": "mlp.gate_proj",
    "feed_forward.expand": "mlp.up_proj",
    "feed_forward.contract": "mlp.down_proj",
    "final_norm": "norm",
}
_stored_like_llama = functools.partial(
    Architecture, prefix="model.", subword_table="embed_tokens.weight", layers="layers", parts=_LLAMA_PARTS
)
# By the config's model_type.
ARCHITECTURES = {
    "gpt2": Architecture(
        "GPT-2", _gpt2, prefix="transformer.", subword_table="wte.weight", layers="h", parts=_GPT2_PARTS
    ),
    "gpt_neox": Architecture(
        "GPT-NeoX",
        _gpt_neox,
        prefix="gpt_neox.",
        subword_table="embed_in.weight",
        layers="layers",
        parts=_GPT_NEOX_PARTS,
    ),
    "llama": _stored_like_llama("Llama", _like_llama),
    "mistral": _stored_like_llama("Mistral", _mistral),
    "qwen2": _stored_like_llama("Qwen2", functools.partial(_qwen, projection_bias=True, output_bias=False)),
    "qwen3": _stored_like_llama("Qwen3", functools.partial(_qwen, query_key_norm=True)),
}
